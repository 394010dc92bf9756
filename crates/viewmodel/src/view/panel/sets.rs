//! The cards of StatefulSets and DaemonSets. Their slots are drawn among the pods, so the cards add
//! little.

use setpoint_cluster::words::counted;
use setpoint_insight::facts::controllers::worker_count;
use setpoint_insight::index::WorkloadInfo;
use setpoint_insight::tone::Tone;

use super::{Control, Panel, PanelRow, resize_controls};
use crate::view::{ViewIndex, slots};

const MAX_CLAIMS: usize = 6;

pub fn of_stateful_set(view_index: &ViewIndex, workload: &WorkloadInfo) -> Panel {
    let is_parallel = workload.object["spec"]["podManagementPolicy"] == "Parallel";
    let order = if is_parallel { "all at once" } else { "one by one" };
    let mut claims = Vec::new();
    for slot in slots::of(view_index, workload) {
        for claim in slot.claims {
            let (tone, word) = match claim["status"]["phase"].str() {
                _ if claim.is_deleting() => (Tone::Idle, "going"),
                "Bound" if slot.pods.is_empty() => (Tone::Idle, "kept"),
                "Bound" => (Tone::Good, "in use"),
                phase => (Tone::Wait, phase),
            };
            claims
                .push(PanelRow::new(Some(tone), format!("`{}`", claim.name()), word).about(claim));
        }
    }
    let claims = PanelRow::first_few(claims.into_iter(), MAX_CLAIMS, "claim");
    let mut rows = vec![PanelRow::new(None, "Slots fill".into(), order)];
    rows.extend((!claims.is_empty()).then(|| PanelRow::new(None, "Claims on storage".into(), "")));
    rows.extend(claims);
    Panel { rows, ..Panel::default() }
}

/// A DaemonSet has no replica count, so its controls change the number of nodes.
pub fn of_daemon_set(view_index: &ViewIndex) -> Panel {
    let workers = worker_count(view_index.cluster);
    let [fewer, more] = resize_controls(workers);
    Panel {
        gauges: Vec::new(),
        rows: vec![
            PanelRow::new(None, "One pod on each node that suits it".into(), ""),
            PanelRow::new(None, "The cluster has".into(), &counted(workers, "worker")),
        ],
        controls: vec![
            Control { label: "Add node", ..more },
            Control { label: "Remove node", ..fewer },
        ],
    }
}
