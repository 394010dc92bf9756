//! What a sweep has reached, so that a pass means something.

use std::collections::BTreeMap;
use std::fmt;

use setpoint::diagnosis::Diagnosis;
use setpoint_cluster::{Cause, Fault, Outcome, What};

use crate::trial::started;

#[derive(Default)]
pub struct Coverage {
    /// By controller, the reconciles that had a write accepted or changed the proxy's rules.
    acts: Counts,
    /// By sort of fault, the reconciles that ran under it.
    faults: Counts,
    verdicts: Counts,
    causes: Counts,
    /// The histories that wrote to a persistent volume.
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
        let run = started(0);
        let controllers =
            run.unstable_cluster().controllers().map(|it| sort_of(&it.profile().name).to_owned());
        let idle = controllers.filter(|name| !self.acts.has(name));
        let unmet = FAULTS.into_iter().filter(|name| !self.faults.has(name));
        let verdicts =
            ["Converged", "Converging", "Stuck"].into_iter().filter(|it| !self.verdicts.has(it));
        let files = (self.with_files == 0).then_some("files");
        idle.chain(unmet.chain(verdicts).chain(files).map(String::from)).collect()
    }

    pub(crate) fn note(&mut self, entry: &Cause) {
        let name = entry.actor.name();
        match &entry.what {
            What::Reconcile(record) if record.outcome != Outcome::Running => {
                let has_written = record
                    .steps
                    .iter()
                    .any(|it| it.refusal.is_none() && !it.verb.starts_with("Fetch"));
                if has_written {
                    self.acts.add(sort_of(name));
                }
                if name.starts_with("deposed/") {
                    self.faults.add("two leaders");
                }
                for active in record.faults.iter().chain(&record.delayed_by) {
                    self.faults.add(word(active.fault));
                }
            }
            What::Happening { .. } if name == "proxy" => self.acts.add(name),
            What::Write { change, .. } if change.object().name() == "kube-controller-manager" => {
                let holder = |it: &setpoint_api::Object| it["spec"]["holderIdentity"].text();
                if change
                    .before()
                    .zip(change.after())
                    .is_some_and(|(old, new)| holder(old) != holder(new))
                {
                    self.faults.add("takeover");
                }
            }
            What::Command(command) if command.starts_with("sim apiserver down") => {
                self.faults.add("outage")
            }
            _ => {}
        }
    }

    pub(crate) fn note_files(&mut self, has_files: bool) {
        self.with_files += u64::from(has_files);
    }

    pub(crate) fn note_verdicts(&mut self, diagnoses: &[Diagnosis]) {
        for diagnosis in diagnoses {
            self.verdicts.add(diagnosis.verdict.word());
            diagnosis.causes.iter().for_each(|cause| self.causes.add(&cause.code));
        }
    }
}

/// All kubelets count as one, and a deposed leader's loop as the loop.
fn sort_of(controller: &str) -> &str {
    let name = controller.strip_prefix("deposed/").unwrap_or(controller);
    name.split('/').next().unwrap_or(name)
}

fn word(fault: Fault) -> &'static str {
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
            ("Reconciles that acted", &self.acts),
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
