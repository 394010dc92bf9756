//! Changing the run for another, and keeping those that were set aside.
//!
//! Nothing here knows the page's address or storage. Whoever mounts the simulator does.

mod dialog;
mod embed;
pub mod files;
mod snapshot;
mod snippet;

use leptos::prelude::*;
use setpoint::{Opened, Run, SavedRun};

use crate::player::Player;
use crate::session::{Feedback, Session};
use crate::text::clock;
pub use dialog::ShareForm;
pub use embed::EmbedForm;
use snapshot::Snapshot;

const EARLIER_RUNS_KEPT: usize = 5;
/// A longer run is kept as a link, which is compressed, since storage holds only some megabytes.
const MOST_UNPACKED_BYTES: usize = 50_000;

#[derive(Clone, Copy)]
pub struct Runs {
    session: Session,
    player: Player,
    /// Newest first. Each is a line: its title, a tab, and the saved run.
    earlier: RwSignal<Vec<String>>,
    /// The sandbox's run and whether it was playing, while a lesson has the screen.
    parked: StoredValue<Option<(Run, bool)>, LocalStorage>,
    /// What comes before the `#` of a link. Without it there are no links.
    pub address: StoredValue<Option<String>>,
    /// The address of the folder that holds setpoint.js, if there is one.
    pub site: StoredValue<Option<String>>,
}

impl Runs {
    pub fn new(session: Session, player: Player) -> Runs {
        let (parked, address) = (StoredValue::new_local(None), StoredValue::new(None));
        let site = StoredValue::new(None);
        Runs { session, player, earlier: RwSignal::default(), parked, address, site }
    }

    /// Keeps the sandbox's run safe, so that a lesson may put its own on the screen.
    pub fn park(self) {
        let sandbox = (self.with_sandbox(Run::clone), self.is_sandbox_playing());
        self.parked.set_value(Some(sandbox));
    }

    pub fn unpark(self) {
        if let Some((run, is_playing)) = self.parked.try_update_value(Option::take).flatten() {
            self.put_in_sandbox(run, is_playing);
        }
    }

    pub fn with_sandbox<T>(self, look: impl FnOnce(&Run) -> T) -> T {
        match &*self.parked.read_value() {
            Some((run, _)) => look(run),
            None => self.session.with_run(look),
        }
    }

    pub fn is_sandbox_playing(self) -> bool {
        let parked = self.parked.with_value(|parked| parked.as_ref().map(|(_, it)| *it));
        parked.unwrap_or_else(|| untrack(|| self.player.is_playing()))
    }

    fn put_in_sandbox(self, run: Run, is_playing: bool) {
        if self.parked.read_value().is_some() {
            return self.parked.set_value(Some((run, is_playing)));
        }
        self.session.chores.stop();
        self.session.replace(run);
        if is_playing { self.player.play() } else { self.player.pause() }
    }

    pub fn reset(self) {
        self.player.errands.cancel_opening();
        let was_kept = self.set_aside() == Ok(true);
        self.session.reset();
        if was_kept {
            self.session.tell(Feedback::Note("Reset. ", "Your earlier run is under Share.".into()));
        }
    }

    /// As [`reset`](Self::reset), with another scene.
    pub fn start(self, script: &str) {
        self.reset();
        self.session.start(script);
    }

    /// Opens a link or a file's text. If it cannot be opened, the present run stays.
    pub fn open(self, text: &str) -> Result<(), String> {
        let arrive = move |Opened { run, departure, .. }| {
            let was_kept = self.set_aside().map_err(|reason| {
                format!("The present run would be lost, so press Reset first. {reason}")
            })?;
            self.put_in_sandbox(run, false);
            let earlier = if was_kept { " Your earlier run is under Share." } else { "" };
            self.session.tell(match departure {
                Some(departure) => {
                    Feedback::Note("Opened, with a difference. ", format!("{departure}{earlier}"))
                }
                None => Feedback::Note(
                    "Opened. ",
                    format!(
                        "Press Play, or drag the timeline to see how it came to this.{earlier}"
                    ),
                ),
            });
            Ok(())
        };
        self.player.errands.open(
            SavedRun::parse(text)?,
            Box::new(move |outcome| {
                if let Err(reason) = outcome.and_then(|opened| opened.map_or(Ok(()), arrive)) {
                    self.session.tell(Feedback::Refused(reason));
                }
            }),
        );
        Ok(())
    }

    /// All that a reload must not lose.
    pub fn snapshot(self) -> Result<String, String> {
        let runs = [self.with_sandbox(line_of)?].into_iter().chain(self.earlier.get_untracked());
        Ok(Snapshot { is_playing: self.is_sandbox_playing(), runs: runs.collect() }.write())
    }

    /// Carries on from a snapshot. Its run counts as an earlier one until it is on screen.
    pub fn restore(self, snapshot: &str) {
        let fail = move |reason| {
            self.session.tell(Feedback::Refused(format!("Your run was not restored. {reason}")));
        };
        let Snapshot { is_playing: was_playing, runs } = match Snapshot::read(snapshot) {
            Ok(snapshot) => snapshot,
            Err(reason) => return fail(reason),
        };
        self.earlier.set(runs);
        let Some(line) = self.earlier.read_untracked().first().cloned() else { return };
        let saved = match SavedRun::parse(parts_of(&line).1) {
            Ok(saved) => saved,
            Err(reason) => return fail(reason),
        };
        let arrival = move |outcome| match outcome {
            Ok(Some(Opened { run, departure, .. })) => {
                self.earlier.update(|earlier| earlier.retain(|other| *other != line));
                _ = self.set_aside();
                // What has been said meanwhile, as of a damaged link, still holds.
                let said = self.session.feedback.get_untracked();
                self.put_in_sandbox(run, was_playing);
                let changed = |it| Feedback::Note("Restored, with a difference. ", format!("{it}"));
                self.session.feedback.set(said.or(departure.map(changed)));
            }
            Ok(None) => {}
            Err(reason) => fail(reason),
        };
        self.player.errands.open(saved, Box::new(arrival));
    }

    /// Whether the learner has done anything that could be lost.
    pub fn has_work(self) -> bool {
        self.with_sandbox(|run| !run.timeline(None).marks.is_empty())
    }

    /// Tells whether there was anything to keep.
    fn set_aside(self) -> Result<bool, String> {
        if !self.has_work() {
            return Ok(false);
        }
        let line = self.with_sandbox(line_of)?;
        self.earlier.update(|earlier| {
            earlier.retain(|other| *other != line);
            earlier.insert(0, line);
            earlier.truncate(EARLIER_RUNS_KEPT);
        });
        Ok(true)
    }
}

fn line_of(run: &Run) -> Result<String, String> {
    let saved = run.save();
    let text = match saved.to_json()? {
        json if json.len() > MOST_UNPACKED_BYTES => saved.to_fragment().unwrap_or(json),
        json => json,
    };
    let last = run.timeline(None).marks.pop().map_or("the scene".into(), |mark| mark.command);
    let title = format!("{}, after {last}", clock(run.end_ms()));
    Ok(format!("{}\t{}", title.replace('\t', " "), text.replace('\n', " ")))
}

/// The title and the saved run.
fn parts_of(line: &str) -> (&str, &str) {
    line.split_once('\t').unwrap_or_default()
}
