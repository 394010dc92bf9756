//! A moment of a run, in terms that another version of the engine can find again.

use setpoint_api::{Value, map};

use super::HistoryTrack;
use crate::state::{Moment, RunState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunPosition {
    pub ms: u64,
    /// `None` if everything in that millisecond has happened.
    pub within: Option<SubMillisecond>,
}

/// How far into its millisecond a run has got, as it may be after Step. An engine that takes
/// different steps still reaches the same millisecond, and applies no later input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubMillisecond {
    /// How many inputs have been given.
    pub inputs: usize,
    /// How many steps have been taken since the last of them.
    pub steps: u64,
}

impl RunPosition {
    /// The position of a state on this track.
    pub fn of(state: &RunState, track: &HistoryTrack) -> RunPosition {
        let Moment { ms, steps } = state.moment();
        let inputs = state.inputs;
        let has_input_due = track.inputs.get(inputs).is_some_and(|next| next.applied_at.ms == ms);
        let is_midway = has_input_due || state.next_due_ms().is_some_and(|due_ms| due_ms <= ms);
        let within = SubMillisecond { inputs, steps: steps - steps_through(inputs, track) };
        RunPosition { ms, within: is_midway.then_some(within) }
    }

    /// Adds the field `NAMEMs` and, if the position is inside a millisecond, `NAMEWithin`.
    pub fn write(self, name: &str, fields: Value) -> Value {
        let within = self.within.map(|SubMillisecond { inputs, steps }| {
            map! { "inputs" => inputs as i64, "steps" => steps.cast_signed() }
        });
        fields
            .with(&format!("{name}Ms"), self.ms.cast_signed())
            .with(&format!("{name}Within"), within)
    }

    pub fn read(name: &str, fields: &Value) -> Option<RunPosition> {
        let number = |value: &Value| u64::try_from(value.as_int()?).ok();
        let within = &fields[format!("{name}Within").as_str()];
        let inputs = number(&within["inputs"]).and_then(|inputs| inputs.try_into().ok());
        Some(RunPosition {
            ms: number(&fields[format!("{name}Ms").as_str()])?,
            within: inputs
                .zip(number(&within["steps"]))
                .map(|(inputs, steps)| SubMillisecond { inputs, steps }),
        })
    }

    pub fn to_moment(self, track: &HistoryTrack) -> Moment {
        let end = Moment::end_of(self.ms);
        let Some(SubMillisecond { inputs, steps }) = self.within else { return end };
        let next_input = track.inputs.get(inputs).map_or(u64::MAX, |next| next.applied_at.steps);
        Moment { steps: steps_through(inputs, track).saturating_add(steps).min(next_input), ..end }
    }
}

/// How many steps had been taken when this many inputs had been given.
fn steps_through(inputs: usize, track: &HistoryTrack) -> u64 {
    let last = inputs.checked_sub(1).and_then(|index| track.inputs.get(index));
    last.map_or(0, |last| last.applied_at.steps + 1)
}
