//! Each slot's claims. The controller makes them and never deletes one: under a retention policy
//! of Delete it gives them an owner, and the garbage collector does the rest.

use setpoint_api::kinds::{PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::{Key, Object, Reason, Request, Value};

use crate::apiserver::Event;
use crate::runtime::{Call, Halt, Reconcile};
use crate::store::Store;

pub fn templates(set: &Object) -> &[Value] {
    set["spec"]["volumeClaimTemplates"].items()
}

pub fn claim_key(set: &Object, template: &Value, pod: &str) -> Key {
    let name = format!("{}-{pod}", template["metadata"]["name"].str());
    set.key().sibling(PERSISTENT_VOLUME_CLAIM, &name)
}

fn claims<'a>(cache: &'a Store, set: &Object, pod: &str) -> Vec<&'a Object> {
    templates(set).iter().filter_map(|each| cache.get(&claim_key(set, each, pod))).collect()
}

/// A claim of this empty slot that is going, or that its last pod is about to take along.
pub fn doomed_claim<'a>(cache: &'a Store, set: &Object, pod: &str) -> Option<&'a Object> {
    claims(cache, set, pod).into_iter().find(|claim| {
        claim.is_deleting() || claim.owners().any(|it| it.kind() == POD && it.name() == pod)
    })
}

pub fn create_missing(run: &mut Reconcile, set: &Object, pods: &[String]) -> Result<(), Halt> {
    let mut missing = Vec::new();
    for pod in pods {
        let each = templates(set).iter().map(|it| (pod, claim_key(set, it, pod), it));
        missing.extend(each.filter(|(_, key, _)| run.cache().get(key).is_none()));
    }
    let replies = run.send_all(missing.iter().map(|(pod, key, template)| {
        Call::from(Request::Create(new_claim(set, key, template)))
            .because(format!("`{pod}` needs storage of its own"))
    }))?;
    for ((pod, key, _), reply) in missing.iter().zip(replies) {
        let deed = format!("create Claim {}", key.name);
        let place = format!("Pod {pod} in StatefulSet {}", set.name());
        match reply {
            Ok(_) => {
                run.emit(Event::normal(set, "SuccessfulCreate", format!("{deed} {place} success")));
            }
            Err(error) if error.reason == Reason::AlreadyExists => {}
            Err(error) => {
                let message = format!("{deed} for {place} failed error: {error}");
                run.emit(Event::warning(set, "FailedCreate", message));
                return Err(error.clone().into());
            }
        }
    }
    Ok(())
}

fn new_claim(set: &Object, key: &Key, template: &Value) -> Value {
    let mut claim = template.clone();
    let metadata = &mut claim["metadata"];
    metadata.set("name", &key.name);
    metadata.set("namespace", &key.namespace);
    metadata
        .set("ownerReferences", Vec::from_iter(owner(set, None).map(Object::controller_reference)));
    for (label, value) in set["spec"]["selector"]["matchLabels"].entries() {
        metadata["labels"].set(label, value);
    }
    claim
}

/// What a claim is to be deleted with. `surplus` is its pod, if that is being scaled away.
fn owner<'a>(set: &'a Object, surplus: Option<&'a Object>) -> Option<&'a Object> {
    let deletes =
        |when: &str| set["spec"]["persistentVolumeClaimRetentionPolicy"][when] == "Delete";
    surplus.filter(|_| deletes("whenScaled")).or(deletes("whenDeleted").then_some(set))
}

/// The writes that bring the owners of a pod's claims in line with the retention policy.
pub fn retention(cache: &Store, set: &Object, pod: &Object, is_surplus: bool) -> Vec<Call> {
    let owner = owner(set, is_surplus.then_some(pod));
    let correction = |claim: &Object| {
        let is_ours = |reference: &Value| {
            [set, pod]
                .iter()
                .any(|it| reference["kind"] == it.kind() && reference["name"] == it.name())
        };
        let standing = claim["metadata"]["ownerReferences"].items();
        let mut wanted = Vec::from_iter(standing.iter().filter(|it| !is_ours(it)).cloned());
        if !wanted.iter().any(|other| other["controller"].is_true()) {
            wanted.extend(owner.map(Object::controller_reference));
        }
        if wanted == standing {
            return None;
        }
        let reason = match owner {
            None => "the retention policy is to keep it",
            Some(owner) if owner == set => "it is to be deleted with the StatefulSet",
            Some(_) => "it is to be deleted with its pod, which is being scaled away",
        };
        let mut corrected = claim.to_value();
        corrected["metadata"].set("ownerReferences", wanted);
        Some(Call::new("Set the owner of", Request::Update(corrected)).because(reason))
    };
    claims(cache, set, pod.name()).into_iter().filter_map(correction).collect()
}
