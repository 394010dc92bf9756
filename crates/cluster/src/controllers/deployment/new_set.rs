//! Creates and updates the new ReplicaSet, which is the one that has the current template.

use setpoint_api::kinds::REPLICA_SET;
use setpoint_api::revision::{
    self, REVISION_ANNOTATION, REVISION_HISTORY_ANNOTATION, TEMPLATE_HASH,
};
use setpoint_api::typed::{
    ConditionStatus, ObjectMeta, ReplicaSet, ReplicaSetManifest, ReplicaSetSpec,
};
use setpoint_api::{Request, StatusReason, Text, build};

use super::rollout::Rollout;
use crate::controllers::template_hash::template_hash;
use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};

impl Rollout {
    /// Updates the new ReplicaSet's annotations and `minReadySeconds`. An old ReplicaSet whose
    /// template is in use again gets the next revision.
    pub fn update_new_set(&mut self, reconcile: &mut Reconcile) -> Result<(), Halt> {
        let Some(index) = self.new_index else { return Ok(()) };
        let refreshed = self.inherit_from_deployment(self.sets[index].to_manifest());
        if refreshed != *self.sets[index].manifest() {
            let call = ApiCall::new("Annotate", Request::update(refreshed.into()));
            self.sets[index] = ReplicaSet::new(reconcile.require(call)?);
        }
        let name = self.sets[index].name();
        let is_unreported = self.progressing().is_null();
        let found = is_unreported
            .then(|| ("FoundNewReplicaSet", format!("Found new replica set {name:?}")));
        self.write_revision(reconcile, index, found)
    }

    /// Returns the index of the new ReplicaSet, and creates it with `replicas` if it is missing.
    pub fn ensure_new_set(
        &mut self,
        reconcile: &mut Reconcile,
        replicas: i64,
    ) -> Result<usize, Halt> {
        if let Some(index) = self.new_index {
            return Ok(index);
        }
        let manifest = self.manifest(replicas);
        let name = Text::from(manifest.metadata().name());
        let call = ApiCall::from(Request::create(manifest.into()))
            .because(format!("for the current template, at size {replicas}"));
        let set = match reconcile.send(call)? {
            Ok(set) => ReplicaSet::new(set.clone()),
            Err(error) if error.reason == StatusReason::AlreadyExists => {
                self.count_collision(reconcile, &name)?;
                return Err(error.clone().into());
            }
            Err(error) => {
                let message = format!("Failed to create new replica set {name:?}: {error}");
                reconcile.emit(Event::warning(
                    &self.deployment,
                    "ReplicaSetCreateError",
                    message.clone(),
                ));
                self.write_progressing(
                    reconcile,
                    ConditionStatus::False,
                    "ReplicaSetCreateError",
                    &message,
                )?;
                return Err(error.clone().into());
            }
        };
        self.emit_scaling_event(reconcile, &name, 0, replicas);
        let index = self.sets.len();
        self.sets.push(set);
        self.new_index = Some(index);
        self.write_revision(
            reconcile,
            index,
            Some(("NewReplicaSetCreated", format!("Created new replica set {name:?}"))),
        )?;
        Ok(index)
    }

    fn manifest(&self, replicas: i64) -> ReplicaSetManifest {
        let deployment = &self.deployment;
        let mut template = deployment.spec().template().clone();
        let mut selector = deployment.spec().selector().clone();
        let hash = template_hash(&template, deployment.status().collision_count());
        template.metadata_mut().labels_mut().set(TEMPLATE_HASH, hash.as_str());
        selector.match_labels_mut().set(TEMPLATE_HASH, hash.as_str());
        let metadata = build!(ObjectMeta {
            namespace: deployment.namespace(),
            name: format!("{}-{hash}", deployment.name()),
            labels: template.metadata().labels(),
            owner_references: [deployment.controller_reference()],
        });
        let spec = build!(ReplicaSetSpec { replicas, selector, template });
        let mut set = build!(ReplicaSetManifest {
            api_version: "apps/v1",
            kind: REPLICA_SET,
            metadata,
            spec,
        });
        self.set_replicas_annotations(&mut set);
        self.inherit_from_deployment(set)
    }

    /// Copies the Deployment's annotations and `minReadySeconds` to the set, and gives it the next
    /// revision if it needs one.
    fn inherit_from_deployment(&self, mut set: ReplicaSetManifest) -> ReplicaSetManifest {
        set.spec_mut().set_min_ready_seconds(self.deployment.spec().min_ready_seconds());
        let annotations = set.metadata_mut().annotations_mut();
        for (name, value) in self.deployment.metadata().annotations().entries() {
            if revision::is_shared_annotation(name) {
                annotations.set(name, value);
            }
        }
        let next =
            self.old_indexes().map(|index| revision::number(&self.sets[index])).max().unwrap_or(0)
                + 1;
        if self.new_set().map_or(0, |set| revision::number(set)) < next {
            let former = [REVISION_HISTORY_ANNOTATION, REVISION_ANNOTATION]
                .map(|name| annotations[name].as_str())
                .into_iter()
                .flatten();
            let history = Vec::from_iter(former).join(",");
            annotations.set(REVISION_HISTORY_ANNOTATION, (!history.is_empty()).then_some(history));
            annotations.set(REVISION_ANNOTATION, next.to_string());
        }
        set
    }

    fn write_revision(
        &mut self,
        reconcile: &mut Reconcile,
        index: usize,
        progress: Option<(&str, String)>,
    ) -> Result<(), Halt> {
        let mut deployment = self.deployment.to_manifest();
        deployment
            .metadata_mut()
            .annotations_mut()
            .set(REVISION_ANNOTATION, self.sets[index].annotation(REVISION_ANNOTATION));
        if let Some((reason, message)) = progress {
            self.set_progressing(
                deployment.status_mut(),
                ConditionStatus::True,
                reason,
                &message,
                reconcile.now(),
            );
        }
        self.update_status(reconcile, deployment)
    }

    /// Increments `collisionCount` if another object has the name, so that the next attempt uses a
    /// different hash.
    fn count_collision(&mut self, reconcile: &mut Reconcile, name: &Text) -> Result<(), Halt> {
        // If the cache lacks the ReplicaSet, this controller has most likely just created it.
        if reconcile.cache().get(&self.deployment.key().sibling(REPLICA_SET, name)).is_none() {
            return Ok(());
        }
        let mut deployment = self.deployment.to_manifest();
        let collisions = deployment.status().collision_count().unwrap_or(0);
        deployment.status_mut().set_collision_count(collisions + 1);
        self.update_status(reconcile, deployment)
    }
}
