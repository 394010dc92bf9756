//! The invariant that a file on a persistent volume lasts as long as the volume, and appears on no
//! other.

use setpoint::Run;
use setpoint_api::kinds::POD;
use setpoint_api::{Object, Text, pod, storage};
use setpoint_cluster::Store;
use setpoint_run::RunInternals;

use crate::{CheckResult, ensure};

#[derive(Default)]
pub struct CreatedFiles {
    /// The name of each file that a command has made, and the UID of its volume.
    created: Vec<(String, Text)>,
    latest_command: String,
}

impl CreatedFiles {
    /// Records the file that the previous command created, if any. That command has ended, since
    /// the next is starting. The theme's command creates a file under `/data`, and prints the pod's
    /// name.
    pub fn record_command(&mut self, next: &str, run: &Run) {
        let command = std::mem::replace(&mut self.latest_command, next.into());
        let Some((_, rest)) = command.split_once("touch /data/") else { return };
        let store = run.cluster().stored();
        let entry = run.transcript().rfind(|entry| entry.command == command);
        let pod =
            entry.and_then(|entry| store.list(POD).find(|pod| pod.name() == entry.stdout.trim()));
        if let Some((name, volume)) =
            rest.split(' ').next().zip(pod.and_then(|pod| volume(store, pod)))
        {
            self.created.push((name.into(), volume.uid().clone()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.created.is_empty()
    }

    pub fn check(&self, run: &Run) -> CheckResult {
        let store = run.cluster().stored();
        for pod in store.list(POD).filter(|pod| !self.is_empty() && pod::is_ready(pod)) {
            let Some(volume) = volume(store, pod) else { continue };
            let command = format!("kubectl exec -n {} {} -- ls /data", pod.namespace(), pod.name());
            let listing = run.clone().execute(&command).remove(0);
            for (name, volume_uid) in self.created.iter().filter(|_| listing.status == 0) {
                let is_there = listing.stdout.lines().any(|line| line == name);
                let is_right = is_there == (volume_uid == volume.uid());
                ensure!("volume-files", is_right, "{} has {name}: {is_there}", pod.key());
            }
        }
        Ok(())
    }
}

fn volume<'a>(store: &'a Store, pod: &Object) -> Option<&'a Object> {
    let name = pod["spec"]["volumes"].find("name", "data")["persistentVolumeClaim"]["claimName"]
        .as_str()?;
    let claim = store.get(&pod.key().sibling("PersistentVolumeClaim", name))?;
    store.get(&storage::volume_of(claim)?)
}
