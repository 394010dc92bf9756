//! Tracks which controllers, faults and verdicts a sweep has exercised, to show what a pass covers.

use std::collections::BTreeMap;
use std::fmt;

use setpoint::diagnosis::Diagnosis;
use setpoint_cluster::{EntryKind, EntryRef, Fault, ReconcileOutcome};
use setpoint_run::RunInternals;

use crate::observed_run::new_run;

#[derive(Default)]
pub struct Coverage {
    /// For each controller, the number of reconciles that had a write accepted or changed the
    /// proxy's rules.
    active_reconciles: Counts,
    /// For each type of fault, the number of reconciles that ran under it.
    faults: Counts,
    verdicts: Counts,
    causes: Counts,
    /// The number of histories that wrote to a persistent volume.
    with_files: u64,
}

#[derive(Default)]
struct Counts(BTreeMap<String, u64>);

const FAULTS: [&str; 12] = [
    "lag",
    "one-by-one",
    "slow",
    "pause",
    "restart",
    "fail",
    "lose",
    "expectations",
    "cloud",
    "takeover",
    "two leaders",
    "outage",
];

impl Coverage {
    /// The controllers, faults and verdicts that no history has reached.
    pub fn gaps(&self) -> Vec<String> {
        let run = new_run(0);
        let controllers = run
            .cluster()
            .controllers()
            .map(|controller| controller_type(&controller.config().name).to_owned());
        let idle = controllers.filter(|name| !self.active_reconciles.has(name));
        let unused_faults = FAULTS.into_iter().filter(|name| !self.faults.has(name));
        let verdicts = ["Converged", "Converging", "Stuck"]
            .into_iter()
            .filter(|verdict| !self.verdicts.has(verdict));
        let files = (self.with_files == 0).then_some("files");
        idle.chain(unused_faults.chain(verdicts).chain(files).map(String::from)).collect()
    }

    pub(crate) fn record_entry(&mut self, entry: &EntryRef) {
        let name = entry.actor.name();
        match &entry.kind {
            EntryKind::Reconcile(record) if record.outcome != ReconcileOutcome::Running => {
                let has_written =
                    record.requests.iter().any(|step| step.error.is_none() && !step.is_read);
                if has_written {
                    self.active_reconciles.add(controller_type(name));
                }
                if name.starts_with("deposed/") {
                    self.faults.add("two leaders");
                }
                for active in record.faults.iter().chain(&record.delayed_by) {
                    self.faults.add(fault_name(active.fault));
                }
            }
            EntryKind::Note { .. } if name == "proxy" => self.active_reconciles.add(name),
            EntryKind::Write { change, .. }
                if change.object().name() == "kube-controller-manager" =>
            {
                let holder = |lease: &setpoint_api::Object| lease["spec"]["holderIdentity"].text();
                if change
                    .before()
                    .zip(change.after())
                    .is_some_and(|(old, new)| holder(old) != holder(new))
                {
                    self.faults.add("takeover");
                }
            }
            EntryKind::Command(command) if command.starts_with("sim apiserver down") => {
                self.faults.add("outage")
            }
            _ => {}
        }
    }

    pub(crate) fn record_files(&mut self, has_files: bool) {
        self.with_files += u64::from(has_files);
    }

    pub(crate) fn record_verdicts(&mut self, diagnoses: &[Diagnosis]) {
        for diagnosis in diagnoses {
            self.verdicts.add(diagnosis.verdict.word());
            diagnosis.causes.iter().for_each(|cause| self.causes.add(&cause.code));
        }
    }
}

/// Returns the name to count a controller under. All kubelets share one name, and a deposed
/// leader's controller counts as the normal one.
fn controller_type(controller: &str) -> &str {
    let name = controller.strip_prefix("deposed/").unwrap_or(controller);
    name.split('/').next().unwrap_or(name)
}

fn fault_name(fault: Fault) -> &'static str {
    match fault {
        Fault::Lag { one_by_one: false, .. } => "lag",
        Fault::Lag { .. } => "one-by-one",
        Fault::Pause => "pause",
        Fault::Slow { .. } => "slow",
        Fault::Restart { .. } => "restart",
        Fault::FailRequests { .. } => "fail",
        Fault::LoseReplies { .. } => "lose",
        Fault::NoExpectations => "expectations",
        Fault::CloudDown => "cloud",
    }
}

impl Counts {
    fn add(&mut self, name: &str) {
        match self.0.get_mut(name) {
            Some(count) => *count += 1,
            None => _ = self.0.insert(name.into(), 1),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            ("Reconciles that acted", &self.active_reconciles),
            ("Faults met", &self.faults),
            ("Verdicts", &self.verdicts),
            ("Causes named", &self.causes),
        ];
        for (title, Counts(counts)) in parts {
            let counts =
                Vec::from_iter(counts.iter().map(|(name, count)| format!("{name} {count}")));
            writeln!(f, "{title}: {}", counts.join(", "))?;
        }
        writeln!(f, "Histories with files on volumes: {}", self.with_files)
    }
}
