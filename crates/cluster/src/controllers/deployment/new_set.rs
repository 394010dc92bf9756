//! The ReplicaSet for the current template: its name, its revision, and making it.

use setpoint_api::kinds::REPLICA_SET;
use setpoint_api::revision::{self, FORMER_NUMBERS, NUMBER, TEMPLATE_HASH};
use setpoint_api::{Reason, Request, Text, Value, list, map};

use super::rollout::Rollout;
use crate::apiserver::Event;
use crate::controllers::history::template_hash;
use crate::runtime::{Call, Halt, Reconcile};

impl Rollout {
    /// A set whose template has come back into use gets the next revision.
    pub fn refresh_new_set(&mut self, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(index) = self.new else { return Ok(()) };
        let refreshed = self.inherit(self.sets[index].to_value());
        if refreshed != *self.sets[index] {
            self.sets[index] = run.require(Call::new("Annotate", Request::Update(refreshed)))?;
        }
        let name = self.sets[index].name();
        let is_unreported = self.deployment.condition("Progressing").is_null();
        let found = is_unreported
            .then(|| ("FoundNewReplicaSet", format!("Found new replica set {name:?}")));
        self.report_revision(run, index, found)
    }

    /// Gives its position, making it at this size if there is none.
    pub fn ensure_new_set(&mut self, run: &mut Reconcile, replicas: i64) -> Result<usize, Halt> {
        if let Some(index) = self.new {
            return Ok(index);
        }
        let manifest = self.manifest(replicas);
        let name = manifest["metadata"]["name"].text();
        let call = Call::from(Request::Create(manifest))
            .because(format!("for the current template, at size {replicas}"));
        let set = match run.send(call)? {
            Ok(set) => set.clone(),
            Err(error) if error.reason == Reason::AlreadyExists => {
                self.count_collision(run, &name)?;
                return Err(error.clone().into());
            }
            Err(error) => {
                let message = format!("Failed to create new replica set {name:?}: {error}");
                run.emit(Event::warning(
                    &self.deployment,
                    "ReplicaSetCreateError",
                    message.clone(),
                ));
                self.write_progressing(run, "False", "ReplicaSetCreateError", &message)?;
                return Err(error.clone().into());
            }
        };
        self.announce_scaling(run, &name, 0, replicas);
        let index = self.sets.len();
        self.sets.push(set);
        self.new = Some(index);
        self.report_revision(
            run,
            index,
            Some(("NewReplicaSetCreated", format!("Created new replica set {name:?}"))),
        )?;
        Ok(index)
    }

    fn manifest(&self, replicas: i64) -> Value {
        let deployment = &self.deployment;
        let hash =
            template_hash(&deployment["spec"]["template"], &deployment["status"]["collisionCount"]);
        let (mut template, mut selector) =
            (deployment["spec"]["template"].clone(), deployment["spec"]["selector"].clone());
        template["metadata"]["labels"].set(TEMPLATE_HASH, hash.as_str());
        selector["matchLabels"].set(TEMPLATE_HASH, hash.as_str());
        let mut set = map! {
            "apiVersion" => "apps/v1",
            "kind" => REPLICA_SET,
            "metadata" => map! {
                "namespace" => deployment.namespace(),
                "name" => format!("{}-{hash}", deployment.name()),
                "labels" => &template["metadata"]["labels"],
                "ownerReferences" => list![deployment.controller_reference()],
            },
            "spec" => map! { "replicas" => replicas, "selector" => selector, "template" => template },
        };
        self.stamp_counts(&mut set);
        self.inherit(set)
    }

    /// Passes down the Deployment's annotations and `minReadySeconds`, and the next revision.
    fn inherit(&self, mut set: Value) -> Value {
        set["spec"].set("minReadySeconds", &self.deployment["spec"]["minReadySeconds"]);
        let annotations = &mut set["metadata"]["annotations"];
        for (name, value) in self.deployment["metadata"]["annotations"].entries() {
            if revision::is_shared_annotation(name) {
                annotations.set(name, value);
            }
        }
        let next =
            self.old().map(|index| revision::number(&self.sets[index])).max().unwrap_or(0) + 1;
        if self.new_set().map_or(0, revision::number) < next {
            let former = [FORMER_NUMBERS, NUMBER]
                .map(|name| annotations[name].as_str())
                .into_iter()
                .flatten();
            let history = Vec::from_iter(former).join(",");
            annotations.set(FORMER_NUMBERS, (!history.is_empty()).then_some(history));
            annotations.set(NUMBER, next.to_string());
        }
        set
    }

    fn report_revision(
        &mut self,
        run: &mut Reconcile,
        index: usize,
        progress: Option<(&str, String)>,
    ) -> Result<(), Halt> {
        let mut deployment = self.deployment.to_value();
        deployment["metadata"]["annotations"].set(NUMBER, self.sets[index].annotation(NUMBER));
        if let Some((reason, message)) = progress {
            self.set_progressing(&mut deployment["status"], "True", reason, &message, run.now());
        }
        self.save(run, deployment)
    }

    /// If the name is taken by something else, a higher count gives the next attempt another hash.
    fn count_collision(&mut self, run: &mut Reconcile, name: &Text) -> Result<(), Halt> {
        // A holder that the cache lacks is most likely our own last write.
        if run.cache().get(&self.deployment.key().sibling(REPLICA_SET, name)).is_none() {
            return Ok(());
        }
        let mut deployment = self.deployment.to_value();
        deployment["status"]["collisionCount"] =
            (deployment["status"]["collisionCount"].int() + 1).into();
        self.save(run, deployment)
    }
}
