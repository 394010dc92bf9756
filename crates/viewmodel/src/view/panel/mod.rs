//! The building blocks of every card: gauges, rows and controls. Each submodule builds them for
//! some kinds.

mod autoscaler;
mod batch;
mod rollout;
mod sets;

use serde::Serialize;
use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, STATEFUL_SET};
use setpoint_api::{Object, Time};
use setpoint_cluster::MAX_WORKERS;
use setpoint_cluster::words::counted;
use setpoint_insight::command_line::namespace_flag;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_insight::facts::workloads::custom_kind_of;
use setpoint_insight::index::WorkloadInfo;
use setpoint_insight::tone::Tone;
use setpoint_insight::units::unsigned;
use setpoint_shell::quote;

use super::{ViewIndex, custom};

/// With more pods than this, a gauge has a segment for each state instead of each pod.
const MAX_CELLS: u64 = 12;

/// The kind-specific content of a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Panel {
    /// The gauges, from the top.
    pub gauges: Vec<Gauge>,
    /// The rows, which go below the gauges.
    pub rows: Vec<PanelRow>,
    /// The buttons. Each keeps its position when its label changes.
    pub controls: Vec<Control>,
}

/// A bar that fills from the left.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Gauge {
    /// The gauge's reading, in words.
    pub text: String,
    /// The amount that fills the gauge. It is large enough for all the segments and bounds.
    pub scale: u64,
    /// The segments, from the left.
    pub segments: Vec<GaugeSegment>,
    /// At most two bounds, lowest first.
    pub bounds: Vec<GaugeBound>,
}

/// A filled part of a [`Gauge`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GaugeSegment {
    /// The segment's length, in the gauge's unit.
    pub amount: u64,
    pub tone: Tone,
    /// A character or two to write in the segment.
    pub text: String,
}

/// A line across a [`Gauge`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GaugeBound {
    /// The line's position, in the gauge's unit.
    pub at: u64,
    /// The line's label, such as `floor 3`.
    pub text: String,
}

/// One line of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PanelRow {
    /// A badge that begins the line, in place of the tone's shape.
    pub badge: Option<Badge>,
    /// The row's health, if it has one.
    pub tone: Option<Tone>,
    /// The row's label.
    pub text: String,
    /// A word or a figure for the end of the line.
    pub value: String,
    /// The object that the row stands for, if any.
    #[serde(skip)]
    pub subject: Option<InspectTarget>,
    /// The id of that object if it is a pod, so that a lesson can point at the row.
    #[serde(skip)]
    pub pod_id: Option<String>,
}

/// A version or a slot, in a few characters: `v2`, `0`, `node-1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Badge {
    pub text: String,
    /// Whether the badge is for an old version.
    pub is_former: bool,
}

/// A button, and the command that it stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Control {
    /// The button's text, such as `Suspend`.
    pub label: &'static str,
    /// The command, or `None` while the button is disabled.
    pub command: Option<String>,
}

pub(super) fn of_workload(view_index: &ViewIndex, workload: &WorkloadInfo) -> Panel {
    if let Some(kind) = custom_kind_of(view_index.cluster, workload.object) {
        return custom::panel(view_index.cluster, kind, workload.object);
    }
    let mut panel = match workload.object.kind() {
        DEPLOYMENT => rollout::panel(view_index, workload),
        STATEFUL_SET => sets::of_stateful_set(view_index, workload),
        DAEMON_SET => sets::of_daemon_set(view_index),
        JOB => batch::of_job(view_index.cluster, workload.object),
        CRON_JOB => batch::of_cron_job(view_index.cluster, workload),
        _ => Panel::default(),
    };
    autoscaler::add(view_index.cluster, workload.object, &mut panel);
    panel
}

impl Gauge {
    pub(crate) fn new(text: String, min_scale: u64, segments: Vec<GaugeSegment>) -> Gauge {
        let filled = segments.iter().fold(0u64, |sum, segment| sum.saturating_add(segment.amount));
        Gauge { text, scale: filled.max(min_scale).max(1), segments, bounds: Vec::new() }
    }

    /// A gauge with a single, unlabelled segment.
    pub(crate) fn level(text: String, amount: u64, min_scale: u64, tone: Tone) -> Gauge {
        let segment = (amount > 0).then(|| GaugeSegment { amount, tone, text: String::new() });
        Gauge::new(text, min_scale, Vec::from_iter(segment))
    }

    /// A gauge of pods. Each entry of `counts` is a number of pods, with their tone and their text.
    fn of_pod_counts(text: String, min_scale: u64, counts: &[(u64, Tone, &str)]) -> Gauge {
        let is_small = counts.iter().map(|entry| entry.0).sum::<u64>().max(min_scale) <= MAX_CELLS;
        let mut segments = Vec::new();
        for &(count, tone, text) in counts {
            let (cells, amount) = if is_small { (count, 1) } else { (count.min(1), count) };
            segments.extend((0..cells).map(|_| GaugeSegment { amount, tone, text: text.into() }));
        }
        Gauge::new(text, min_scale, segments)
    }

    fn with_bound(mut self, at: u64, text: String) -> Gauge {
        self.scale = self.scale.max(at);
        self.bounds.push(GaugeBound { at, text });
        self
    }
}

impl PanelRow {
    /// Keeps at most `max` rows, and adds one that counts the rest.
    pub(crate) fn first_few(
        mut rows: impl Iterator<Item = PanelRow>,
        max: usize,
        noun: &str,
    ) -> Vec<PanelRow> {
        let mut shown = Vec::from_iter(rows.by_ref().take(max));
        if let rest @ 1.. = rows.count() {
            let rest = counted(rest, &format!("more {noun}"));
            shown.push(PanelRow::new(None, format!("and {rest}"), ""));
        }
        shown
    }

    pub(crate) fn new(tone: Option<Tone>, text: String, value: &str) -> PanelRow {
        PanelRow { badge: None, tone, text, value: value.into(), subject: None, pod_id: None }
    }

    pub(crate) fn about(self, object: &Object) -> PanelRow {
        PanelRow {
            subject: Some(InspectTarget::new(object.kind(), object.namespace(), object.name())),
            pod_id: (object.kind() == POD).then(|| object.uid().to_string()),
            ..self
        }
    }
}

impl Control {
    pub(crate) fn new(label: &'static str, is_possible: bool, command: String) -> Control {
        Control { label, command: is_possible.then_some(command) }
    }
}

/// The object as kubectl's arguments, such as `deployment/web -n shop`.
fn resource_args(object: &Object) -> String {
    let name = format!("{}/{}", object.kind().to_ascii_lowercase(), object.name());
    quote(&name) + &namespace_flag(object.namespace())
}

fn seconds_until(time: Time, now: Time) -> u64 {
    unsigned(time.millis() - now.millis()).div_ceil(1000)
}

/// Formats seconds as `42 s`, `4 min 2 s`, `3 h 4 min` or `5 days`.
fn countdown(seconds: u64) -> String {
    match seconds {
        ..=60 => format!("{seconds} s"),
        61..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        3600..172_800 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// The buttons that change the number of worker nodes.
pub(crate) fn resize_controls(workers: usize) -> [Control; 2] {
    [
        Control::new("Remove a worker", workers > 0, format!("sim nodes {}", workers.max(1) - 1)),
        Control::new(
            "Add a worker",
            workers < MAX_WORKERS.into(),
            format!("sim nodes {}", workers + 1),
        ),
    ]
}
