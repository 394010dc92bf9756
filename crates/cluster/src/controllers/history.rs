//! Manages the ControllerRevisions that record a StatefulSet's or a DaemonSet's templates.
//!
//! Models pkg/controller/history.

use setpoint_api::kinds::CONTROLLER_REVISION;
use setpoint_api::revision;
use setpoint_api::typed::{
    ControllerRevisionManifest, ObjectMeta, PodTemplateSpec, Workload, WorkloadManifest,
    WorkloadSpec,
};
use setpoint_api::{DeleteOptions, Object, Patch, Request, StatusReason, Value, build};

use super::claim;
use super::template_hash::template_hash;
use crate::runtime::{ApiCall, Halt, Reconcile};

pub struct RevisionHistory {
    /// The revision that has the owner's current template.
    pub latest: Object,
    /// The other revisions, oldest first.
    pub earlier: Vec<Object>,
    /// The number of hash collisions so far, for `status.collisionCount`.
    pub collision_count: i64,
}

impl RevisionHistory {
    /// Makes sure that the owner's template is its newest revision.
    pub fn sync(
        reconcile: &mut Reconcile,
        owner: &Object,
        hash_label: &str,
    ) -> Result<RevisionHistory, Halt> {
        let owner = Workload::of(owner);
        let mut earlier = claim::claim(reconcile, owner, CONTROLLER_REVISION, |_| true)?;
        earlier.sort_by_key(revision::number);
        let next = earlier.last().map_or(0, revision::number).saturating_add(1);
        let has_template = |candidate: &Object| {
            PodTemplateSpec::of(&revision::template(candidate)) == owner.spec().template()
        };
        let mut collisions = owner.status().collision_count().unwrap_or(0);

        if let Some(position) = earlier.iter().rposition(has_template) {
            let mut latest = earlier.remove(position);
            if position < earlier.len() {
                let patch =
                    Patch::Merge(build!(ControllerRevisionManifest { revision: next }).into());
                let call = ApiCall::new("Renumber", Request::patch(latest.key().clone(), patch));
                latest = reconcile.require(call.because("its template is in use again"))?;
            }
            return Ok(RevisionHistory { latest, earlier, collision_count: collisions });
        }
        loop {
            let creation = Request::create(manifest(owner, next, collisions, hash_label).into());
            let key = creation.key();
            let latest =
                match reconcile.send(ApiCall::from(creation).because("the template is new"))? {
                    Err(error) if error.reason == StatusReason::AlreadyExists => {
                        reconcile.require(Request::get(key))?
                    }
                    reply => reply.clone()?,
                };
            if has_template(&latest) {
                return Ok(RevisionHistory { latest, earlier, collision_count: collisions });
            }
            collisions += 1;
        }
    }

    /// Deletes the oldest revisions that nothing uses, down to `revisionHistoryLimit`.
    pub fn prune(
        &self,
        reconcile: &mut Reconcile,
        owner: &Object,
        is_used: &dyn Fn(&Object) -> bool,
    ) -> Result<(), Halt> {
        // Kubernetes lets a StatefulSet have a negative limit, and then keeps everything.
        let limit = usize::try_from(Workload::of(owner).spec().revision_history_limit());
        let limit = limit.unwrap_or(usize::MAX);
        if self.earlier.len() <= limit {
            return Ok(());
        }
        let unused = Vec::from_iter(self.earlier.iter().filter(|candidate| !is_used(candidate)));
        let surplus = unused.iter().take(unused.len().saturating_sub(limit));
        reconcile.require_unless_gone(surplus.map(|old| prune_call(old)))
    }
}

pub fn prune_call(revision: &Object) -> ApiCall {
    ApiCall::from(Request::delete(revision.key().clone(), DeleteOptions::default()))
        .because("it is past the history limit")
}

fn manifest(
    owner: &Workload,
    number: i64,
    collisions: i64,
    hash_label: &str,
) -> ControllerRevisionManifest {
    let template = owner.spec().template();
    let hash = template_hash(template, Some(collisions));
    // The data is a strategic merge patch that puts this template back.
    let template_patch = template.clone().with_patch_directive("replace");
    let data = build!(WorkloadManifest { spec: build!(WorkloadSpec { template: template_patch }) });
    let metadata = build!(ObjectMeta {
        namespace: owner.namespace(),
        name: format!("{}-{hash}", owner.name()),
        labels: template.metadata().labels().clone().with(hash_label, hash),
        annotations: owner.metadata().annotations(),
        owner_references: [owner.controller_reference()],
    });
    build!(ControllerRevisionManifest {
        api_version: "apps/v1",
        kind: CONTROLLER_REVISION,
        metadata,
        data: Value::from(data),
        revision: number,
    })
}
