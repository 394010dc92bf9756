//! Waiting for the terminal's commands to end, on the premise that no further input will come.

use setpoint_api::kinds::POD;

use crate::Draft;
use crate::history::History;
use crate::session::{MORE_STEPS_PER_POD, MOST_STEPS_WAITED, Outside};
use crate::state::{Input, Moment};

/// Gives the input with which to answer `kubectl edit`.
pub(crate) type Answer<'a> = &'a mut dyn FnMut(&Draft) -> Input;

/// How long one command may be waited for, and how long this one has been.
pub(crate) struct Patience {
    least_steps: u64,
    steps_per_pod: u64,
    commands: u64,
    steps: u64,
    most_pods: u64,
}

impl Default for Patience {
    fn default() -> Patience {
        let (least_steps, steps_per_pod) = (MOST_STEPS_WAITED, MORE_STEPS_PER_POD);
        Patience { least_steps, steps_per_pod, commands: 0, steps: 0, most_pods: 0 }
    }
}

impl Patience {
    /// Takes one step, unless the terminal is idle. Tells whether it did.
    pub fn step(&mut self, history: &mut History, outside: &mut Outside, answer: Answer) -> bool {
        let state = history.state();
        if !state.terminal.is_busy() && !state.is_working() {
            return false;
        }
        let started = state.transcript.started();
        let is_same_command = std::mem::replace(&mut self.commands, started) == started;
        self.steps = if is_same_command { self.steps + 1 } else { 0 };
        self.most_pods = self.most_pods.max(state.world.cluster.stored().count(POD) as u64);
        if state.is_working() {
            history.step(Moment::end_of(u64::MAX), outside);
        } else if let Some(draft) = state.terminal.draft().map(Draft::of) {
            _ = history.apply(answer(&draft), outside);
        } else if self.steps >= self.least_steps + self.most_pods * self.steps_per_pod
            || state.is_terminal_stuck()
            || !history.step(Moment::end_of(u64::MAX), outside)
        {
            _ = history.apply(Input::GiveUp, outside);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Origin, Run};

    #[test]
    fn a_script_gives_up_waiting_on_a_cluster_that_never_rests_and_goes_on() {
        for cause in [
            "kubectl create cronjob a --image=busybox --schedule='* * * * *' -- sleep infinity",
            "kubectl run a --image=busybox -- sh -c 'while true; do echo hi; sleep 0.001; done'",
        ] {
            let mut run = Run::new(1);
            run.submit(&format!("{cause}\nsleep 24h\nsleep 0.01"), Origin::Typed);
            let mut patience =
                Patience { least_steps: 300, steps_per_pod: 1, ..Patience::default() };
            while run
                .drive(|history, outside| patience.step(history, outside, &mut |_| Input::GiveUp))
            {
            }
            let entries = Vec::from_iter(run.transcript());
            assert_eq!([entries[1].status, entries[2].status], [Some(124), Some(0)]);
            assert!(
                entries[1].stderr.contains("the cluster is still busy"),
                "{}",
                entries[1].stderr
            );
            assert_eq!(run.save().replay().finish().unwrap().departure, None);
        }
    }
}
