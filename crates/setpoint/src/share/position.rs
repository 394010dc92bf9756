//! A moment of a run, in terms that another engine can find again.

use setpoint_api::{Value, map};

use crate::history::Track;
use crate::state::{Moment, State};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    pub ms: u64,
    /// `None` once all that happens in that millisecond has happened.
    pub within: Option<Within>,
}

/// How far into its millisecond a run has got, as after Step. An engine that takes other steps
/// still comes to the same millisecond, and gives no later input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Within {
    /// How many inputs have been given.
    pub inputs: usize,
    /// How many steps have been taken since the last of them.
    pub steps: u64,
}

impl Position {
    /// Of a state that lies on the track.
    pub fn of(state: &State, track: &Track) -> Position {
        let Moment { ms, steps } = state.moment();
        let inputs = state.inputs;
        let has_input_due = track.inputs.get(inputs).is_some_and(|next| next.given.ms == ms);
        let is_midway = has_input_due || state.next_due_ms().is_some_and(|due_ms| due_ms <= ms);
        let within = Within { inputs, steps: steps - steps_through(inputs, track) };
        Position { ms, within: is_midway.then_some(within) }
    }

    /// The fields `NAMEMs` and, if it is midway, `NAMEWithin`.
    pub fn write(self, name: &str, fields: Value) -> Value {
        let within = self.within.map(|Within { inputs, steps }| {
            map! { "inputs" => inputs as i64, "steps" => steps.cast_signed() }
        });
        fields
            .with(&format!("{name}Ms"), self.ms.cast_signed())
            .with(&format!("{name}Within"), within)
    }

    pub fn read(name: &str, fields: &Value) -> Option<Position> {
        let number = |value: &Value| u64::try_from(value.as_int()?).ok();
        let within = &fields[format!("{name}Within").as_str()];
        let inputs = number(&within["inputs"]).and_then(|inputs| inputs.try_into().ok());
        Some(Position {
            ms: number(&fields[format!("{name}Ms").as_str()])?,
            within: inputs
                .zip(number(&within["steps"]))
                .map(|(inputs, steps)| Within { inputs, steps }),
        })
    }

    pub fn moment_on(self, track: &Track) -> Moment {
        let end = Moment::end_of(self.ms);
        let Some(Within { inputs, steps }) = self.within else { return end };
        let next_input = track.inputs.get(inputs).map_or(u64::MAX, |next| next.given.steps);
        Moment { steps: steps_through(inputs, track).saturating_add(steps).min(next_input), ..end }
    }
}

/// How many steps had been taken when this many inputs had been given.
fn steps_through(inputs: usize, track: &Track) -> u64 {
    let last = inputs.checked_sub(1).and_then(|place| track.inputs.get(place));
    last.map_or(0, |last| last.given.steps + 1)
}
