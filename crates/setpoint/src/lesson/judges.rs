//! The goals and checks of one step, and the order in which they are judged.
//!
//! Goals about the cluster itself come first. At an instant when all of those hold, the goals of the
//! form `after "SCRIPT" …` are tried on copies. If they hold too, the checks are judged, and that is
//! the end.

use super::Goal;
use crate::goal::{Judge, Tryout};
use crate::state::State;

/// A try costs minutes of simulation, so a goal that keeps failing is tried less and less often.
const FIRST_RETRY_MS: u64 = 1000;
const LONGEST_RETRY_MS: u64 = 64_000;

#[derive(Clone)]
pub(super) struct Judges {
    pub goals: Vec<Judge>,
    pub checks: Vec<Judge>,
    stage: Stage,
    retry: Option<Retry>,
}

#[derive(Clone)]
enum Stage {
    Observing,
    /// `at` counts through the goals, and then on through the checks.
    Trying {
        at: usize,
        tryout: Box<Tryout>,
    },
    Concluded,
}

/// What must have changed before a goal that failed on a copy is tried again.
#[derive(Clone, Copy)]
struct Retry {
    failed_at_ms: u64,
    pause_ms: u64,
    journal_length: u64,
}

impl Judges {
    pub fn new(goals: &[Goal], checks: &[Goal]) -> Judges {
        let judges = |all: &[Goal]| all.iter().filter_map(Goal::judge).collect();
        Judges {
            goals: judges(goals),
            checks: judges(checks),
            stage: Stage::Observing,
            retry: None,
        }
    }

    /// Whether all goals have held at one instant. The checks then stand as they did at that instant.
    pub fn have_concluded(&self) -> bool {
        matches!(self.stage, Stage::Concluded)
    }

    pub fn is_lost(&self) -> bool {
        self.goals.iter().any(|goal| goal.truth.is_lost())
    }

    /// The learner has acted, so what failed on a copy is worth trying at once.
    pub fn expect_change(&mut self) {
        self.retry = None;
    }

    pub fn observe(&mut self, state: &State) {
        let checks = self.checks.iter_mut().filter(|check| check.needs_history());
        for judge in self.goals.iter_mut().chain(checks).filter(|judge| !judge.needs_copy()) {
            judge.observe(&state.world.cluster, &|command| state.try_aside(command));
        }
        if !self.are_direct_goals_met() {
            // What a copy showed was about a cluster that has changed since.
            for goal in self.goals.iter_mut().filter(|goal| goal.needs_copy() && goal.has_looked())
            {
                *goal = goal.anew();
            }
            self.retry = None;
        }
    }

    /// Call [`Judges::work_on_copy`] after this, until it has no more to do.
    pub fn conclude_if_met(&mut self, state: &State) {
        if !self.are_direct_goals_met() || self.retry.is_some_and(|retry| !retry.is_due(state)) {
            return;
        }
        // Slow measures may be a second old, and the verdict must be about this instant.
        observe_afresh(&mut self.goals, state);
        if self.are_direct_goals_met() {
            self.go_on_from(0, state);
        }
    }

    /// Takes the copy that is being tried one event further. Tells whether there is one.
    pub fn work_on_copy(&mut self, state: &State) -> bool {
        let Stage::Trying { at, tryout } = &mut self.stage else { return false };
        let at = *at;
        let Some(tried) = tryout.step() else { return true };
        let is_unmet_goal = at < self.goals.len() && !tried.truth.holds;
        if let Some(judge) = self.goals.iter_mut().chain(&mut self.checks).nth(at) {
            *judge = tried;
        }
        if is_unmet_goal {
            self.retry = Some(Retry::after(self.retry, state));
            self.stage = Stage::Observing;
        } else {
            self.go_on_from(at + 1, state);
        }
        true
    }

    fn go_on_from(&mut self, first: usize, state: &State) {
        let mut rest = self.goals.iter().chain(&self.checks).enumerate().skip(first);
        let next = rest.find_map(|(at, judge)| Some((at, Tryout::begin(judge, state)?)));
        self.stage = match next {
            Some((at, tryout)) => Stage::Trying { at, tryout: Box::new(tryout) },
            None => {
                observe_afresh(&mut self.checks, state);
                Stage::Concluded
            }
        };
    }

    fn are_direct_goals_met(&self) -> bool {
        self.goals.iter().all(|goal| goal.needs_copy() || goal.truth.holds)
    }
}

impl Retry {
    fn after(earlier: Option<Retry>, state: &State) -> Retry {
        Retry {
            failed_at_ms: state.world.now_ms(),
            pause_ms: earlier
                .map_or(FIRST_RETRY_MS, |retry| LONGEST_RETRY_MS.min(2 * retry.pause_ms)),
            journal_length: state.world.cluster.journal().len(),
        }
    }

    fn is_due(self, state: &State) -> bool {
        state.world.now_ms() >= self.failed_at_ms + self.pause_ms
            && state.world.cluster.journal().len() != self.journal_length
    }
}

fn observe_afresh(judges: &mut [Judge], state: &State) {
    for judge in judges.iter_mut().filter(|judge| !judge.needs_copy()) {
        judge.observe_afresh(&state.world.cluster, &|command| state.try_aside(command));
    }
}
