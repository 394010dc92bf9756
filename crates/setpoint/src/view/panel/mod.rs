//! One small vocabulary for every card: gauges, rows and controls. Each kind speaks it in a module.

mod autoscaler;
mod batch;
mod rollout;
mod sets;

use serde::Serialize;
use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, STATEFUL_SET};
use setpoint_api::{Object, Time};

use super::commands::within;
use super::survey::{Survey, WorkloadFacts};
use super::{Subject, Tone, custom};
use crate::quote;
pub(super) use batch::pods_wanted;

/// With more pods than this, a gauge has a segment for each state and not for each pod.
const MOST_CELLS: u64 = 12;

/// What a card shows of its kind's one idea.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Panel {
    /// From the top.
    pub gauges: Vec<Gauge>,
    /// They go below the gauges.
    pub rows: Vec<Row>,
    /// Each keeps its position as its label changes.
    pub controls: Vec<Control>,
}

/// A bar that fills from the left.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gauge {
    /// Its reading, in words.
    pub text: String,
    /// The amount that would fill it. No less than its segments and bounds need.
    pub scale: u64,
    /// From the left.
    pub segments: Vec<Segment>,
    /// Lowest first, and two at most.
    pub bounds: Vec<Bound>,
}

/// A stretch of a [`Gauge`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Segment {
    /// In the gauge's unit.
    pub amount: u64,
    /// How it stands.
    pub tone: Tone,
    /// A character or two to write in it.
    pub text: String,
}

/// A line across a [`Gauge`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bound {
    /// In the gauge's unit.
    pub at: u64,
    /// `floor 3`
    pub text: String,
}

/// One line of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// It leads the line, in place of the tone's shape.
    pub badge: Option<Badge>,
    /// How it stands, if it is something that can stand well or badly.
    pub tone: Option<Tone>,
    /// What it is about.
    pub text: String,
    /// A word or a figure for the end of the line.
    pub value: String,
    /// The object that it stands for, if it does.
    #[serde(skip)]
    pub subject: Option<Subject>,
}

/// A version or a slot, in a few characters: `v2`, `0`, `node-1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Badge {
    /// What it says.
    pub text: String,
    /// It is an old version.
    pub is_former: bool,
}

/// A button, and the command that it stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Control {
    /// `Suspend`
    pub label: &'static str,
    /// `None` while it would do nothing.
    pub command: Option<String>,
}

pub(super) fn of_workload(survey: &Survey, workload: &WorkloadFacts) -> Panel {
    if let Some(kind) = custom::kind_of(survey.cluster, workload.object) {
        return custom::panel(survey.cluster, kind, workload.object);
    }
    let mut panel = match workload.object.kind() {
        DEPLOYMENT => rollout::panel(survey, workload),
        STATEFUL_SET => sets::of_stateful_set(survey, workload),
        DAEMON_SET => sets::of_daemon_set(survey),
        JOB => batch::of_job(survey.cluster, workload.object),
        CRON_JOB => batch::of_cron_job(survey.cluster, workload),
        _ => Panel::default(),
    };
    autoscaler::add(survey.cluster, workload.object, &mut panel);
    panel
}

impl Gauge {
    pub(super) fn new(text: String, least: u64, segments: Vec<Segment>) -> Gauge {
        let filled = segments.iter().fold(0u64, |sum, it| sum.saturating_add(it.amount));
        Gauge { text, scale: filled.max(least).max(1), segments, bounds: Vec::new() }
    }

    /// One segment, with nothing written in it.
    pub(super) fn level(text: String, amount: u64, least: u64, tone: Tone) -> Gauge {
        let segment = (amount > 0).then(|| Segment { amount, tone, text: String::new() });
        Gauge::new(text, least, Vec::from_iter(segment))
    }

    /// Of pods: so many in this tone with this text, then so many in that.
    fn of_counts(text: String, least: u64, counts: &[(u64, Tone, &str)]) -> Gauge {
        let is_small = counts.iter().map(|it| it.0).sum::<u64>().max(least) <= MOST_CELLS;
        let mut segments = Vec::new();
        for &(count, tone, text) in counts {
            let (cells, amount) = if is_small { (count, 1) } else { (count.min(1), count) };
            segments.extend((0..cells).map(|_| Segment { amount, tone, text: text.into() }));
        }
        Gauge::new(text, least, segments)
    }

    fn with_bound(mut self, at: u64, text: String) -> Gauge {
        self.scale = self.scale.max(at);
        self.bounds.push(Bound { at, text });
        self
    }
}

impl Row {
    /// So many of the rows at most, and then one that counts the rest.
    pub(super) fn first_few(
        mut rows: impl Iterator<Item = Row>,
        most: usize,
        noun: &str,
    ) -> Vec<Row> {
        let mut shown = Vec::from_iter(rows.by_ref().take(most));
        if let rest @ 1.. = rows.count() {
            let rest = super::counted(rest, &format!("more {noun}"));
            shown.push(Row::new(None, format!("and {rest}"), ""));
        }
        shown
    }

    pub(super) fn new(tone: Option<Tone>, text: String, value: &str) -> Row {
        Row { badge: None, tone, text, value: value.into(), subject: None }
    }

    pub(super) fn about(self, object: &Object) -> Row {
        Row {
            subject: Some(Subject::new(object.kind(), object.namespace(), object.name())),
            ..self
        }
    }
}

impl Control {
    pub(super) fn new(label: &'static str, is_possible: bool, command: String) -> Control {
        Control { label, command: is_possible.then_some(command) }
    }
}

/// `deployment/web -n shop`
fn reference(object: &Object) -> String {
    let name = format!("{}/{}", object.kind().to_ascii_lowercase(), object.name());
    quote(&name) + &within(object.namespace())
}

fn seconds_until(time: Time, now: Time) -> u64 {
    super::unsigned(time.millis() - now.millis()).div_ceil(1000)
}

/// `42 s`, `4 min 2 s`, `3 h 4 min`, `5 days`
fn countdown(seconds: u64) -> String {
    match seconds {
        ..=60 => format!("{seconds} s"),
        61..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        3600..172_800 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        _ => format!("{} days", seconds / 86_400),
    }
}
