//! Runs that outlive the program: as a file, a link or a script. docs/sharing.md has the format.

mod census;
mod format;
mod lineage;
mod link;
mod replay;
mod script;

use crate::Run;
use crate::state::{Input, State};
pub(crate) use census::Census;
pub(crate) use lineage::Lineages;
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
    inputs: Vec<SavedInput>,
    end_ms: u64,
    /// Short of the end, if the run had been rewound.
    now_ms: u64,
    /// The cluster at the end.
    census: Census,
    /// Of each command in the order in which they started, unless it was still running.
    statuses: Vec<Option<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedInput {
    pub at_ms: u64,
    pub input: Input,
    /// The generated names in its text, in order of name, each with its object's lineage.
    names: Vec<(String, String)>,
    /// The cluster just before it.
    census: Census,
}

impl SavedInput {
    pub fn new(mut input: Input, state: &State) -> SavedInput {
        let names = input.text_mut().map(|text| state.lineages.named_in(text)).unwrap_or_default();
        SavedInput { at_ms: state.world.now_ms(), input, names, census: Census::of(state) }
    }
}

impl Run {
    /// The whole run, with any future that a rewind has kept. Files on a mounted disk are not in it.
    pub fn save(&self) -> SavedRun {
        let (track, end) = (self.history.track(), self.history.end());
        let mut statuses = vec![None; end.transcript.started() as usize];
        for command in track.commands.iter() {
            if let Some(status) = statuses.get_mut(command.id as usize) {
                *status = Some(command.status);
            }
        }
        SavedRun {
            seed: self.history.seed(),
            inputs: track.inputs.iter().map(|logged| logged.saved.clone()).collect(),
            end_ms: self.end_ms(),
            now_ms: self.now_ms(),
            census: Census::of(end),
            statuses,
        }
    }
}

impl SavedRun {
    /// Reads a saved file's text, a link, or a link's fragment.
    ///
    /// # Errors
    /// A sentence for the user, if it is damaged, too large, or from a newer Setpoint.
    pub fn parse(text: &str) -> Result<SavedRun, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        match link::payload(text).filter(|_| !text.starts_with('{')) {
            Some(payload) => format::read(&link::unpack(payload)?),
            None => format::read(text),
        }
    }

    /// Whether an address or its fragment claims to hold a run.
    pub fn is_link(address: &str) -> bool {
        link::payload(address).is_some()
    }

    /// Whether the [interpreter](crate::interpreter) should be installed before it is replayed.
    #[doc(hidden)]
    pub fn needs_interpreter(&self) -> bool {
        self.inputs.iter().any(|saved| match &saved.input {
            Input::Submit { text, .. } | Input::AddFile { name: text, .. } => {
                crate::interpreter::is_needed_by(text)
            }
            _ => false,
        })
    }

    /// The text of a file.
    ///
    /// # Errors
    /// If the run is too large or too long to be opened again.
    pub fn to_json(&self) -> Result<String, String> {
        format::write(self, setpoint_api::json::pretty).map(|json| json + "\n")
    }

    /// What follows the `#` of a link.
    ///
    /// # Errors
    /// As [`SavedRun::to_json`], or if it would be longer than browsers accept.
    pub fn to_fragment(&self) -> Result<String, String> {
        link::pack(&format::write(self, setpoint_api::json::compact)?)
    }
}
