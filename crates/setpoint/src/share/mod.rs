//! Runs that outlive the program: as a file, a link or a script. docs/sharing.md has the format.

mod census;
mod format;
mod input;
mod lineage;
mod link;
mod playback;
mod position;
mod replay;
mod script;

use std::sync::Arc;

use crate::Run;
use crate::history::Futures;
use crate::state::Input;
use census::Census;
pub(crate) use input::SavedInput;
pub(crate) use lineage::Lineages;
pub(crate) use playback::Playback;
pub(crate) use position::Position;
pub use replay::{Departure, Opened, Replay};

/// All that it takes to play a run again: its seed, and its inputs with their times.
///
/// ```
/// use setpoint::{Run, SavedRun};
///
/// let mut run = Run::new(7);
/// run.execute("kubectl create deployment web --image=nginx; sleep 10");
/// let link = format!("https://example.com/#{}", run.save().to_fragment()?);
///
/// let opened = SavedRun::parse(&link)?.replay().finish()?;
/// assert_eq!(opened.run.export(), run.export());
/// assert_eq!(opened.departure, None);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SavedRun {
    seed: u32,
    inputs: Vec<Arc<SavedInput>>,
    end: Position,
    /// Short of the end, if the run had been rewound.
    now: Position,
    /// The cluster at the end.
    census: Census,
    /// Of each command in the order in which they started, unless it was still running.
    statuses: Vec<Option<u8>>,
    futures: Futures,
}

impl Run {
    /// The whole run, with any future that a rewind has kept and those that [`Run::undo`] would
    /// bring back. Files on a mounted disk are not in it.
    ///
    /// To give someone only what has happened so far, save [`Run::until_now`].
    pub fn save(&self) -> SavedRun {
        let track = self.history.track();
        let end = self.history.end();
        let mut statuses = vec![None; end.transcript.started() as usize];
        for command in track.commands.iter() {
            if let Some(status) = statuses.get_mut(command.id as usize) {
                *status = Some(command.status);
            }
        }
        SavedRun {
            seed: self.history.seed(),
            inputs: track.inputs.iter().map(|logged| logged.saved.clone()).collect(),
            end: Position::of(end, track),
            now: Position::of(self.state(), track),
            census: Census::of(end),
            statuses,
            futures: self.history.futures.clone(),
        }
    }
}

impl SavedRun {
    /// Reads a saved file's text, a link, or a link's fragment.
    ///
    /// # Errors
    /// A sentence for the user, if it is damaged or from a newer Setpoint.
    pub fn parse(text: &str) -> Result<SavedRun, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        match link::payload(text).filter(|_| !text.starts_with('{')) {
            Some(payload) => format::read(&link::unpack(payload)?),
            None => format::read(text),
        }
    }

    /// How many inputs it has, and how far it has been played.
    pub(crate) fn extent(&self) -> (usize, u64) {
        (self.inputs.len(), self.end.ms)
    }

    /// Whether an address or its fragment claims to hold a run.
    pub fn is_link(address: &str) -> bool {
        link::payload(address).is_some()
    }

    /// Whether a file that begins with this text claims to be a saved run. Those have no limit of
    /// size, so a reader asks this before it takes in all of a large file.
    #[doc(hidden)]
    pub fn is_file(beginning: &str) -> bool {
        format::is_marked(beginning)
    }

    /// The same run, with all its inputs counted as the scene. Whoever opens it has done no
    /// [work](Run::has_work) yet, and has nothing to undo.
    #[doc(hidden)]
    #[must_use]
    pub fn into_scene(mut self) -> SavedRun {
        for saved in &mut self.inputs {
            *saved = Arc::new(SavedInput { is_scene: true, ..SavedInput::clone(saved) });
        }
        SavedRun { futures: Futures::default(), ..self }
    }

    /// Whether the [interpreter](crate::interpreter) should be installed before it is replayed.
    #[doc(hidden)]
    pub fn needs_interpreter(&self) -> bool {
        let replaced = self.futures.iter().flat_map(|future| &future.inputs);
        self.inputs.iter().chain(replaced).any(|saved| match &saved.input {
            Input::Submit { text, .. } | Input::AddFile { name: text, .. } => {
                crate::interpreter::is_needed_by(text)
            }
            _ => false,
        })
    }

    /// The text of a file.
    ///
    /// # Errors
    /// None at present: any run can be written, and read again.
    pub fn to_json(&self) -> Result<String, String> {
        Ok(format::write(self))
    }

    /// What follows the `#` of a link.
    ///
    /// # Errors
    /// If the run is too large for a link, and must be saved as a file.
    pub fn to_fragment(&self) -> Result<String, String> {
        link::pack(&format::write(self))
    }

    /// JSON, or the shorter [`to_fragment`](Self::to_fragment) if that JSON is over the limit.
    #[doc(hidden)]
    pub fn to_stored_text(&self, most_unpacked_bytes: usize) -> String {
        match format::write(self) {
            json if json.len() > most_unpacked_bytes => link::pack(&json).unwrap_or(json),
            json => json,
        }
    }
}
