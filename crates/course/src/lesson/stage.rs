//! The parts of the screen that a lesson can reveal or link to.

use setpoint_api::Object;
use setpoint_api::kinds::POD;
use setpoint_cluster::Cluster;
use setpoint_insight::goal::{ObjectSet, suggestion};
use setpoint_run::{Run, RunInternals};

/// The areas of the screen that can be revealed.
pub const PANELS: &[&str] = &[
    "stage",
    "map",
    "inspector",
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
    "loops",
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

/// The rungs of the ladder, which shows a workload's counts from desired pods to answered requests.
pub const RUNGS: &[&str] = &["desired", "counted", "running", "ready", "endpoints", "requests"];

/// The parts of the stage that are not Kubernetes objects.
pub const PARTS: &[&str] = &["pods", "fence", "clients", "endpoints"];

/// What the screen shows during a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageConfig {
    /// The visible panels, from [`PANELS`].
    pub panels: Vec<String>,
    /// The visible controls, from [`CONTROLS`].
    pub controls: Vec<String>,
    /// The workload to select.
    pub focus: Option<ObjectQuery>,
    /// The controller to show in the `inside` panel.
    pub inside: Option<String>,
    /// Whether the stage is arranged by node, and not by owner.
    pub is_by_node: bool,
}

impl Default for StageConfig {
    fn default() -> StageConfig {
        StageConfig {
            panels: ["stage", "ladder", "terminal"].map(String::from).into(),
            controls: ["clock", "inspect"].map(String::from).into(),
            focus: None,
            inside: None,
            is_by_node: false,
        }
    }
}

impl StageConfig {
    pub(super) const KEYS: [&str; 6] = ["panels", "controls", "hide", "focus", "inside", "arrange"];

    /// Applies one setting. Panels and controls are added to those that are already visible.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "panels" => reveal(&mut self.panels, parse_names(value, "panel", PANELS)?),
            "controls" => reveal(&mut self.controls, parse_names(value, "control", CONTROLS)?),
            "hide" => {
                let hidden = parse_names(value, "panel or control", &[PANELS, CONTROLS].concat())?;
                self.panels.retain(|name| !hidden.contains(name));
                self.controls.retain(|name| !hidden.contains(name));
            }
            "focus" => self.focus = Some(ObjectQuery::parse(value)?),
            "inside" => self.inside = Some(value.to_owned()).filter(|name| !name.is_empty()),
            "arrange" => {
                self.is_by_node = one_of(value, "arrangement", &["owners", "nodes"])? == "nodes"
            }
            _ => _ = one_of(key, "setting", &StageConfig::KEYS)?,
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

fn parse_names(list: &str, noun: &str, known: &[&str]) -> Result<Vec<String>, String> {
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

/// A query for objects, such as `deployment/web`. Which objects match depends on the run.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectQuery(pub(super) String);

impl ObjectQuery {
    pub(super) fn parse(set: &str) -> Result<ObjectQuery, String> {
        ObjectSet::parse(set).map(|_| ObjectQuery(set.into()))
    }

    /// The ids of the matching objects in the run's [`View`](setpoint_viewmodel::view::View).
    pub fn ids(&self, run: &Run) -> Vec<String> {
        let id = |object: &Object| match object.kind() {
            POD => object.uid().to_string(),
            _ => setpoint_insight::facts::objects::id_of(object),
        };
        self.matching(run.cluster()).into_iter().map(id).collect()
    }

    pub(super) fn matching<'a>(&self, cluster: &'a Cluster) -> Vec<&'a Object> {
        ObjectSet::parse(&self.0).map(|set| set.members(cluster)).unwrap_or_default()
    }
}
