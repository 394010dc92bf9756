//! Undoes an input, and restores the future that it replaced.

use setpoint_insight::command_line::headline;

use super::playback::Playback;
use super::{Run, RunInternals};
use crate::history::RunHistory;
use crate::state::{Moment, RunInput, RunState};

/// An undo in progress.
pub(super) enum Undo {
    /// Goes back to before the input at this index.
    Rewinding { input_index: usize, target: Moment },
    /// Replays the future that the input replaced, and then returns to where that future begins.
    Restoring { playback: Box<Playback>, start: Box<RunState> },
}

impl Undo {
    /// Starts an undo, and returns it with a description. Returns `None` if there is nothing to
    /// undo.
    pub fn begin(history: &RunHistory) -> Option<(Undo, String)> {
        let (input_index, input) = history.last_undoable()?;
        let inputs = &history.track().inputs;
        let mut target = inputs[input_index].applied_at;
        let mut description = describe_undone(input);
        if let Some(future) = history.futures.replaced_by(input_index) {
            // A script waits for the terminal before it starts, so the future may begin earlier.
            let first_ms = future.inputs.first().map_or(future.end_ms, |first| first.at_ms);
            let previous_ms =
                inputs[..input_index].last().map_or(0, |previous| previous.applied_at.ms);
            target = target.min(Moment::end_of(first_ms.max(previous_ms)));
            if !future.inputs.is_empty() {
                description += ". What it had replaced lies ahead again.";
            }
        }
        Some((Undo::Rewinding { input_index, target }, description))
    }

    /// Takes one step, and returns what is left to do.
    pub fn step(self, run: &mut Run) -> Option<Undo> {
        match self {
            Undo::Rewinding { input_index, target } => {
                if !run.with_history(|history, outside| history.seek(target, outside, &mut || true))
                {
                    return Some(self);
                }
                let future = run.history.discard_from(input_index)?;
                let playback = Box::new(Playback::of_future(&future));
                Some(Undo::Restoring { playback, start: Box::new(run.state().clone()) })
            }
            Undo::Restoring { mut playback, start } => {
                if !playback.step(run) {
                    return Some(Undo::Restoring { playback, start });
                }
                run.history.return_to(&start);
                None
            }
        }
    }
}

/// Describes an input, in words that can follow "Undone:".
pub(super) fn describe_undone(input: &RunInput) -> String {
    match input {
        RunInput::Submit { text, .. } => format!("`{}`", headline(text)),
        RunInput::AddFile { name, .. } => format!("saving the file `{}`", headline(name)),
        RunInput::Interrupt => "Ctrl-C".into(),
        RunInput::GiveUp => "stopping the terminal's command".into(),
        RunInput::CloseEditor { saved: Some(_) } => "saving in the editor".into(),
        RunInput::CloseEditor { saved: None } => "closing the editor".into(),
    }
}
