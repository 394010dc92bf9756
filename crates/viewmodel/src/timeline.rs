//! The timeline: one workload's counts over the whole of a run, with the commands that were run.

use setpoint_insight::command_line::headline;
use setpoint_run::history::{ALL_PODS, TimelinePoint};
use setpoint_run::state::RunInput;
use setpoint_run::{Origin, Run, RunInternals};

const MAX_MARKS: u64 = 200;

/// A run from its start to the furthest time that it has reached. Its size is bounded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    /// The points in order of time. Each holds until the next.
    pub points: Vec<TimelinePoint>,
    /// The commands in order of time. In a long run, only the first of several close commands is
    /// kept.
    pub marks: Vec<TimelineMark>,
    /// How many commands are still to come, after a rewind.
    pub commands_ahead: usize,
}

/// A command that was typed or clicked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimelineMark {
    /// When the command was submitted, in simulated milliseconds.
    pub at_ms: u64,
    /// The command's first line.
    pub command: String,
    /// One word for the command, such as `scale`.
    pub verb: String,
}

impl Timeline {
    /// The timeline of the workload with this id, or of all pods together for `None`.
    pub fn of(run: &Run, workload: Option<&str>) -> Timeline {
        let track = run.history().track();
        let mut chart = track.timeline.clone();
        chart.sample(run.history().end());
        let mut timeline = Timeline {
            points: chart.points(workload.unwrap_or(ALL_PODS)).to_vec(),
            ..Timeline::default()
        };
        let is_crowded = track.inputs.len() as u64 > MAX_MARKS;
        let span = |at_ms: u64| at_ms / (run.end_ms() / MAX_MARKS + 1);
        for (index, logged) in track.inputs.iter().enumerate() {
            let RunInput::Submit { text, origin: Origin::Typed | Origin::Click, .. } =
                &logged.saved.input
            else {
                continue;
            };
            timeline.commands_ahead += usize::from(index >= run.state().inputs);
            let at_ms = logged.applied_at.ms;
            let last = timeline.marks.last();
            if !is_crowded || last.is_none_or(|last| span(last.at_ms) < span(at_ms)) {
                let command = headline(text);
                timeline.marks.push(TimelineMark {
                    at_ms,
                    verb: verb_of(&command).into(),
                    command,
                });
            }
        }
        timeline
    }
}

fn verb_of(command: &str) -> &str {
    let is_verb = |word: &&str| {
        !["kubectl", "k", "sim"].contains(word)
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    command.split_whitespace().find(is_verb).unwrap_or_default()
}
