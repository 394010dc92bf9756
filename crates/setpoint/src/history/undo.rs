//! Taking an input back, and bringing back the future that it replaced.

use std::sync::Arc;

use super::History;
use crate::Run;
use crate::share::Playback;
use crate::state::{Input, Moment, State, headline};

/// An undo that is under way.
pub(super) enum Undo {
    /// Goes back to before the input at this index.
    Rewinding { place: usize, target: Moment },
    /// Plays the future that it replaced, and then returns to where that begins.
    Restoring { playback: Box<Playback>, start: Box<State> },
}

impl Undo {
    /// Gives it with the words for what it does, unless there is nothing to take back.
    pub fn begin(history: &History) -> Option<(Undo, String)> {
        let (place, input) = history.last_undoable()?;
        let inputs = &history.track.inputs;
        let mut target = inputs[place].given;
        let mut news = name_of(input);
        if let Some(future) = history.futures.replaced_by(place) {
            // A script waits for the terminal before it starts, so the future may begin earlier.
            let first_ms = future.inputs.first().map_or(future.end_ms, |first| first.at_ms);
            let previous_ms = inputs[..place].last().map_or(0, |previous| previous.given.ms);
            target = target.min(Moment::end_of(first_ms.max(previous_ms)));
            if !future.inputs.is_empty() {
                news += ". What it had replaced lies ahead again.";
            }
        }
        Some((Undo::Rewinding { place, target }, news))
    }

    /// Takes one step, and gives what is left to do.
    pub fn step(self, run: &mut Run) -> Option<Undo> {
        match self {
            Undo::Rewinding { place, target } => {
                if !run.drive(|history, outside| history.seek(target, outside, &mut || true)) {
                    return Some(self);
                }
                let playback = Box::new(run.history.forget_from(place)?);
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

impl History {
    /// The user's latest command, file, or other input that replaced a future, with its index.
    ///
    /// Any other Ctrl-C or answer to an editor is taken back together with its command.
    pub(super) fn last_undoable(&self) -> Option<(usize, &Input)> {
        let given = self.track.inputs.iter().take(self.state.inputs);
        given.enumerate().rev().find_map(|(place, logged)| {
            let input = &logged.saved.input;
            let stands_alone = matches!(input, Input::Submit { .. } | Input::AddFile { .. })
                || self.futures.replaced_by(place).is_some();
            (stands_alone && !logged.saved.is_scene).then_some((place, input))
        })
    }

    /// Forgets all that lies ahead, which begins with the input at `place`. Gives the future that
    /// this had replaced, if that has to be played again.
    fn forget_from(&mut self, place: usize) -> Option<Playback> {
        self.cut();
        let future = self.futures.take_from(place)?;
        let cached = self.last_replaced.take_if(|(cached, _)| Arc::ptr_eq(cached, &future));
        let Some((_, track)) = cached else { return Some(Playback::of_future(&future)) };
        if track.end.as_ref().is_some_and(|end| end.moment() > self.state.moment()) {
            self.track = track;
        }
        None
    }
}

/// To follow "Undone:".
pub(super) fn name_of(input: &Input) -> String {
    match input {
        Input::Submit { text, .. } => format!("`{}`", headline(text)),
        Input::AddFile { name, .. } => format!("saving the file `{}`", headline(name)),
        Input::Interrupt => "Ctrl-C".into(),
        Input::GiveUp => "stopping the terminal's command".into(),
        Input::CloseEditor { saved: Some(_) } => "saving in the editor".into(),
        Input::CloseEditor { saved: None } => "closing the editor".into(),
    }
}
