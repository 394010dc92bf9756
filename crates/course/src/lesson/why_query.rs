//! One line of a `why` block: a chain of causes that a debrief asks the engine for.

use setpoint_insight::why::{self, Answer, Question};
use setpoint_run::{Run, RunInternals};

use super::ObjectQuery;
use super::attempt::StepAttempt;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct WhyQuery {
    pub line: u32,
    objects: ObjectQuery,
    is_about_failed_request: bool,
    /// Whether to ask about the cluster at the end of the step, and not at its start.
    is_after: bool,
}

impl WhyQuery {
    pub fn parse(line: u32, text: &str) -> Result<WhyQuery, String> {
        let after = text.strip_prefix("after ");
        let failed = after.unwrap_or(text).strip_prefix("failed ");
        Ok(WhyQuery {
            line,
            objects: ObjectQuery::parse(failed.or(after).unwrap_or(text))?,
            is_about_failed_request: failed.is_some(),
            is_after: after.is_some(),
        })
    }

    pub fn answer(&self, initial_run: &Run, attempt: &StepAttempt) -> Result<Vec<Answer>, String> {
        if !attempt.are_goals_met() {
            return Err("the step is not done".into());
        }
        let end = &attempt.latest().state.world.cluster;
        let cluster = if self.is_after { end } else { initial_run.cluster() };
        let members = self.objects.matching(cluster);
        let object = members.first().ok_or("there is no such object at that time")?;
        let question = match self.is_about_failed_request {
            true => Question::FailedRequest {
                namespace: object.namespace().into(),
                service: object.name().into(),
            },
            false => Question::object(object.kind(), object.namespace(), object.name()),
        };
        why::answer(cluster, &question)
    }
}
