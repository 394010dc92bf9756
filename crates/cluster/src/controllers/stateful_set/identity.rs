//! The stable identity of a StatefulSet's pod: its name, hostname and volumes.

use setpoint_api::revision::{self, REVISION_HASH};
use setpoint_api::typed::{
    List, PersistentVolumeClaimVolumeSource, PodManifest, PodTemplateSpec, StatefulSet, Volume,
};
use setpoint_api::{Object, build};

use super::storage;
use crate::controllers::pod_control;

pub const NAME_LABEL: &str = "statefulset.kubernetes.io/pod-name";
const INDEX_LABEL: &str = "apps.kubernetes.io/pod-index";

pub fn pod_name(set: &Object, ordinal: i64) -> String {
    format!("{}-{ordinal}", set.name())
}

/// Returns `None` unless the pod's name is the set's name followed by an ordinal.
pub fn ordinal(set: &Object, pod: &Object) -> Option<i64> {
    let digits = pod.name().strip_prefix(set.name())?.strip_prefix('-')?;
    let is_padded = digits.len() > 1 && digits.starts_with('0');
    digits.parse::<u32>().ok().filter(|_| !is_padded).map(i64::from)
}

pub fn new_pod(set: &StatefulSet, ordinal: i64, revision: &Object) -> PodManifest {
    let name = pod_name(set, ordinal);
    let mut pod =
        pod_control::from_template(set, PodTemplateSpec::of(&revision::template(revision)));
    pod.metadata_mut().set_name(name.as_str());
    let labels = pod.metadata_mut().labels_mut();
    labels.set(NAME_LABEL, name.as_str());
    labels.set(INDEX_LABEL, ordinal.to_string());
    labels.set(REVISION_HASH, revision.name());

    let spec = pod.spec_mut();
    spec.set_hostname(name.as_str());
    spec.set_subdomain(set.spec().service_name());
    let claimed = set.spec().volume_claim_templates().iter().map(|template| {
        let claim_name = storage::claim_key(set, template, &name).name;
        build!(Volume {
            name: template.metadata().name(),
            persistent_volume_claim: build!(PersistentVolumeClaimVolumeSource { claim_name }),
        })
    });
    let mut volumes = List::<Volume>::from_iter(claimed);
    for own in spec.volumes() {
        if volumes.iter().all(|volume| volume.name() != own.name()) {
            volumes.push(own);
        }
    }
    spec.set_volumes(volumes);
    pod
}
