//! StatefulSets and DaemonSets. Their slots are drawn among the pods, so their cards add little.

use super::{Control, Panel, Row};
use crate::view::survey::{Survey, WorkloadFacts};
use crate::view::{Tone, counted, nodes, slots};

const MOST_CLAIMS: usize = 6;

pub fn of_stateful_set(survey: &Survey, workload: &WorkloadFacts) -> Panel {
    let is_parallel = workload.object["spec"]["podManagementPolicy"] == "Parallel";
    let order = if is_parallel { "all at once" } else { "one by one" };
    let mut claims = Vec::new();
    for slot in slots::of(survey, workload) {
        for claim in slot.claims {
            let (tone, word) = match claim["status"]["phase"].str() {
                _ if claim.is_deleting() => (Tone::Idle, "going"),
                "Bound" if slot.pods.is_empty() => (Tone::Idle, "kept"),
                "Bound" => (Tone::Good, "in use"),
                phase => (Tone::Wait, phase),
            };
            claims.push(Row::new(Some(tone), format!("`{}`", claim.name()), word).about(claim));
        }
    }
    let claims = Row::first_few(claims.into_iter(), MOST_CLAIMS, "claim");
    let mut rows = vec![Row::new(None, "Slots fill".into(), order)];
    rows.extend((!claims.is_empty()).then(|| Row::new(None, "Claims on storage".into(), "")));
    rows.extend(claims);
    Panel { rows, ..Panel::default() }
}

/// It has no count to set, so its controls change the number of nodes.
pub fn of_daemon_set(survey: &Survey) -> Panel {
    let workers = nodes::workers(survey.cluster);
    let [fewer, more] = nodes::steps(workers);
    Panel {
        gauges: Vec::new(),
        rows: vec![
            Row::new(None, "One pod on each node that suits it".into(), ""),
            Row::new(None, "The cluster has".into(), &counted(workers, "worker")),
        ],
        controls: vec![
            Control { label: "Add node", ..more },
            Control { label: "Remove node", ..fewer },
        ],
    }
}
