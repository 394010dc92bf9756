//! Saves a run as a file, a link or a script, and replays it. docs/learners/sharing.md describes
//! the format.

mod fingerprint;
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
use crate::history::FutureStack;
use crate::state::RunInput;
use fingerprint::Fingerprint;
pub(crate) use input::SavedInput;
pub(crate) use lineage::Lineages;
pub(crate) use playback::Playback;
pub(crate) use position::RunPosition;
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
    end: RunPosition,
    /// Where the run stood. It is before `end` if the run had been rewound.
    now: RunPosition,
    /// The fingerprint of the cluster at the end.
    fingerprint: Fingerprint,
    /// The exit status of each command, in the order in which they started. It is `None` for a
    /// command that was still running.
    statuses: Vec<Option<u8>>,
    futures: FutureStack,
}

impl Run {
    /// Saves the whole run, including any future that a rewind has kept and those that
    /// [`Run::undo`] would restore. Files on a mounted disk are not included.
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
            end: RunPosition::of(end, track),
            now: RunPosition::of(self.state(), track),
            fingerprint: Fingerprint::of(end),
            statuses,
            futures: self.history.futures.clone(),
        }
    }
}

impl SavedRun {
    /// Reads a saved file's text, a link, or a link's fragment.
    ///
    /// # Errors
    /// Returns a sentence for the user if the text is damaged or comes from a newer Setpoint.
    pub fn parse(text: &str) -> Result<SavedRun, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        match link::payload(text).filter(|_| !text.starts_with('{')) {
            Some(payload) => format::read(&link::unpack(payload)?),
            None => format::read(text),
        }
    }

    /// The number of inputs, and the time at which the run ends.
    pub(crate) fn extent(&self) -> (usize, u64) {
        (self.inputs.len(), self.end.ms)
    }

    /// Whether a URL or its fragment claims to hold a run.
    pub fn is_link(address: &str) -> bool {
        link::payload(address).is_some()
    }

    /// Whether a file that begins with this text claims to be a saved run. Saved runs have no size
    /// limit, so callers ask this before they read all of a large file.
    #[doc(hidden)]
    pub fn is_file(beginning: &str) -> bool {
        format::is_marked(beginning)
    }

    /// Marks all the inputs as part of the scene's set-up. Whoever opens the run has then done no
    /// [work](Run::has_work) yet, and has nothing to undo.
    #[doc(hidden)]
    #[must_use]
    pub fn into_scene(mut self) -> SavedRun {
        for saved in &mut self.inputs {
            *saved = Arc::new(SavedInput { is_scene: true, ..SavedInput::clone(saved) });
        }
        SavedRun { futures: FutureStack::default(), ..self }
    }

    /// Whether the [interpreter](crate::interpreter) should be installed before it is replayed.
    #[doc(hidden)]
    pub fn needs_interpreter(&self) -> bool {
        let replaced = self.futures.iter().flat_map(|future| &future.inputs);
        self.inputs.iter().chain(replaced).any(|saved| match &saved.input {
            RunInput::Submit { text, .. } | RunInput::AddFile { name: text, .. } => {
                crate::interpreter::is_needed_by(text)
            }
            _ => false,
        })
    }

    /// Returns the run as JSON, to be saved in a file.
    ///
    /// # Errors
    /// None at present: any run can be written, and read again.
    pub fn to_json(&self) -> Result<String, String> {
        Ok(format::write(self))
    }

    /// Returns the run as the fragment of a URL, without the `#`.
    ///
    /// # Errors
    /// If the run is too large for a link, and must be saved as a file.
    pub fn to_fragment(&self) -> Result<String, String> {
        link::pack(&format::write(self))
    }

    /// Returns JSON, or the shorter [`to_fragment`](Self::to_fragment) if the JSON is over the
    /// limit.
    #[doc(hidden)]
    pub fn to_stored_text(&self, max_unpacked_bytes: usize) -> String {
        match format::write(self) {
            json if json.len() > max_unpacked_bytes => link::pack(&json).unwrap_or(json),
            json => json,
        }
    }
}
