//! What a lesson reveals of the screen, and points at.

use setpoint_api::Object;
use setpoint_api::kinds::POD;
use setpoint_cluster::Cluster;

use crate::Run;
use crate::goal::{Set, suggestion};

/// The areas of the screen that can be revealed.
pub const PANELS: &[&str] = &[
    "stage",
    "ladder",
    "verdict",
    "timeline",
    "terminal",
    "inside",
    "why",
    "nodes",
    "editor",
    "control-plane",
    "metrics",
    "namespaces",
    "owners",
    "controller-script",
];

/// The controls that can be revealed.
pub const CONTROLS: &[&str] = &[
    "scale",
    "kill",
    "ready",
    "relabel",
    "selector",
    "traffic",
    "add-pod",
    "inspect",
    "rollout",
    "suspend",
    "nodes",
    "faults",
    "clock",
    "rewind",
    "namespaces",
];

/// The figures of the ladder.
pub const RUNGS: &[&str] = &["desired", "counted", "running", "ready", "endpoints", "requests"];

/// The parts of the stage that are no objects.
pub const PARTS: &[&str] = &["pods", "fence", "clients", "endpoints"];

/// What the screen shows during a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// Some of [`PANELS`].
    pub panels: Vec<String>,
    /// Some of [`CONTROLS`].
    pub controls: Vec<String>,
    /// The workload to choose.
    pub focus: Option<Objects>,
    /// The controller to look into.
    pub inside: Option<String>,
    /// Whether the stage is arranged by node, and not by owner.
    pub is_by_node: bool,
}

impl Default for Stage {
    fn default() -> Stage {
        Stage {
            panels: ["stage", "ladder", "terminal"].map(String::from).into(),
            controls: ["clock", "inspect"].map(String::from).into(),
            focus: None,
            inside: None,
            is_by_node: false,
        }
    }
}

impl Stage {
    pub(super) const KEYS: [&str; 6] = ["panels", "controls", "hide", "focus", "inside", "arrange"];

    /// Takes one setting. Panels and controls add to those that are there.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "panels" => reveal(&mut self.panels, names(value, "panel", PANELS)?),
            "controls" => reveal(&mut self.controls, names(value, "control", CONTROLS)?),
            "hide" => {
                let hidden = names(value, "panel or control", &[PANELS, CONTROLS].concat())?;
                self.panels.retain(|name| !hidden.contains(name));
                self.controls.retain(|name| !hidden.contains(name));
            }
            "focus" => self.focus = Some(Objects::parse(value)?),
            "inside" => self.inside = Some(value.to_owned()).filter(|name| !name.is_empty()),
            "arrange" => {
                self.is_by_node = one_of(value, "arrangement", &["owners", "nodes"])? == "nodes"
            }
            _ => _ = one_of(key, "setting", &Stage::KEYS)?,
        }
        Ok(())
    }
}

fn reveal(shown: &mut Vec<String>, names: Vec<String>) {
    for name in names {
        if !shown.contains(&name) {
            shown.push(name);
        }
    }
}

fn names(list: &str, noun: &str, known: &[&str]) -> Result<Vec<String>, String> {
    if list == "all" {
        return Ok(known.iter().map(|name| (*name).into()).collect());
    }
    let words = list.split([' ', ',', '[', ']']).filter(|word| !word.is_empty());
    words.map(|word| one_of(word, noun, known)).collect()
}

pub(super) fn one_of(word: &str, noun: &str, known: &[&str]) -> Result<String, String> {
    match known.contains(&word) {
        true => Ok(word.into()),
        false => Err(format!("there is no {noun} `{word}`. {}", suggestion(word, known))),
    }
}

/// Objects that a lesson names, such as `deployment/web`. Which there are depends on the run.
#[derive(Clone, Debug, PartialEq)]
pub struct Objects(pub(super) String);

impl Objects {
    pub(super) fn parse(set: &str) -> Result<Objects, String> {
        Set::parse(set).map(|_| Objects(set.into()))
    }

    /// The ids that they have in the run's [`View`](crate::view::View).
    pub fn ids(&self, run: &Run) -> Vec<String> {
        let id = |object: &Object| match object.kind() {
            POD => object.uid().to_string(),
            _ => crate::view::id_of(object),
        };
        self.members(run.cluster()).into_iter().map(id).collect()
    }

    pub(super) fn members<'a>(&self, cluster: &'a Cluster) -> Vec<&'a Object> {
        Set::parse(&self.0).map(|set| set.members(cluster)).unwrap_or_default()
    }
}
