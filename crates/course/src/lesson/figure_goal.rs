//! The one goal of a figure. It is judged as a lesson's goals are, with no lesson around it.

use setpoint_insight::goal::GoalEvaluator;
use setpoint_run::{Run, RunInternals};

use super::attempt::StepAttempt;
use super::{GoalStanding, LessonStep, StepGoal};

pub struct FigureGoal {
    step: LessonStep,
    /// When the reader could first act, which is when the goal's history begins.
    start_ms: u64,
    attempt: StepAttempt,
}

impl FigureGoal {
    /// `opening` is the run as the reader first sees it.
    ///
    /// # Errors
    /// If the goal cannot be parsed, or names something that the cluster lacks.
    pub fn new(source: &str, opening: &Run) -> Result<FigureGoal, String> {
        if let Some(error) = GoalEvaluator::parse(source, "default")?.find_error(opening.cluster())
        {
            return Err(error);
        }
        let goal = StepGoal { line: 1, description: Vec::new(), source: source.into() };
        let step = LessonStep { goals: vec![goal], ..LessonStep::default() };
        let attempt = StepAttempt::resume(&step, opening, true);
        Ok(FigureGoal { step, start_ms: opening.now_ms(), attempt })
    }

    /// Judges the run up to its present. Returns whether it caught up before `must_yield` returned
    /// true.
    pub fn follow(&mut self, run: &Run, must_yield: &mut dyn FnMut() -> bool) -> bool {
        // A run that was restored after a reload has a history of its own.
        if !self.attempt.began_on(run) {
            let mut start = run.clone();
            start.seek(self.start_ms.min(run.now_ms()));
            self.attempt = StepAttempt::resume(&self.step, &start, true);
        }
        self.attempt.follow(&self.step, run, must_yield)
    }

    pub fn standing(&self) -> GoalStanding {
        GoalStanding::of(self.attempt.latest().judges.goals.first())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::GoalState;

    fn scene() -> Run {
        let mut run = Run::new(1);
        run.execute("kubectl create deployment web --image=nginx; sleep 5");
        run
    }

    fn state(goal: &mut FigureGoal, run: &Run) -> GoalState {
        assert!(goal.follow(run, &mut || false));
        goal.standing().state
    }

    #[test]
    fn a_goal_ticks_and_survives_a_reload_but_not_a_reset() {
        let mut run = scene();
        let mut goal = FigureGoal::new("count(pods where new and ready) >= 1", &run).unwrap();
        assert_eq!(state(&mut goal, &run), GoalState::Open);
        let replace = "sleep 1; kubectl delete pods --all; sleep 5";
        run.execute(replace);
        assert_eq!(state(&mut goal, &run), GoalState::Met);

        let mut reloaded = scene();
        reloaded.execute(replace);
        assert_eq!(state(&mut goal, &reloaded), GoalState::Met);
        assert_eq!(state(&mut goal, &scene()), GoalState::Open);
    }

    #[test]
    fn a_goal_that_makes_no_sense_is_refused() {
        let error = FigureGoal::new("cont(pods) == 1", &scene()).err().unwrap();
        assert!(error.contains("count"), "{error}");
    }
}
