//! Turns an act into the commands that a person would give, in the cluster as it is then.

use setpoint_api::{Key, Object, Value, json, map};

use super::history::Act;
use super::subject::Subject;
use crate::host::World;
use crate::quote;

const REPLICAS: &str = "replicas";

pub(super) struct Meddler<'a> {
    pub subject: &'a Subject,
    pub world: &'a World,
    /// What the script has created, and still exists.
    pub made: Vec<&'a Object>,
}

impl Meddler<'_> {
    /// None, if there is nothing to do it to.
    pub fn commands(&self, act: Act) -> Vec<String> {
        let (cluster, name) = (&self.world.cluster, &self.subject.name);
        let is_running = cluster.copies_of(name).any(|it| it.is_running());
        let is_off = cluster.copies_of(name).any(|it| it.switched_off_by().is_some());
        Vec::from_iter(match act {
            Act::Lag { seconds, one_by_one } => Some(format!(
                "sim lag {name} {seconds}s{}",
                if one_by_one { " --one-by-one" } else { "" }
            )),
            Act::Fail { percent } => Some(format!("sim fail {name} {percent}")),
            Act::Lose { percent } => Some(format!("sim lose {name} {percent}")),
            Act::Restart { after_writes: 0 } => is_running.then(|| format!("sim restart {name}")),
            Act::Restart { after_writes } => {
                Some(format!("sim restart {name} --after {after_writes}"))
            }
            Act::Stop => (!is_off).then(|| format!("sim stop {name}")),
            Act::Heal => {
                let heal = (!cluster.faults().is_empty()).then(|| "sim heal".to_owned());
                return heal
                    .into_iter()
                    .chain(is_off.then(|| format!("sim start {name}")))
                    .collect();
            }
            Act::Respecify { pick, number } => self.respecify(pick, number),
            Act::Delete { pick } => picked(self.reconciled(), pick).map(|(_, it)| self.delete(it)),
            Act::Recreate { pick } => self.recreate(pick),
            Act::DeleteChild { pick } => picked(self.children(), pick).map(|it| self.delete(it)),
            Act::RescaleChild { pick } => {
                let counted =
                    self.children().filter_map(|it| Some((it, it["spec"][REPLICAS].as_int()?)));
                picked(counted, pick)
                    .map(|(it, count)| self.set(it.key(), REPLICAS, i64::from(count == 0)))
            }
        })
    }

    /// Each as it was set up, and as it is.
    fn reconciled(&self) -> impl Iterator<Item = (&Object, &Object)> {
        let stored = self.world.cluster.stored();
        let pairs = self.subject.objects.iter().filter_map(|it| Some((it, stored.get(it.key())?)));
        pairs.filter(|(_, now)| !now.is_deleting())
    }

    fn children(&self) -> impl Iterator<Item = &Object> {
        let stored = self.world.cluster.stored();
        let owned = self.reconciled().flat_map(|(_, it)| stored.dependents_of_any_kind(it.uid()));
        let unowned = self.made.iter().copied().filter(|it| it.controller().is_none());
        owned.chain(unowned).filter(|it| !it.is_deleting())
    }

    /// A number is never set higher than it was set up, so that a goal can name a limit.
    fn respecify(&self, pick: u64, number: u64) -> Option<String> {
        let fields = self.reconciled().flat_map(|(original, now)| {
            let entries = original["spec"].entries();
            entries.filter_map(move |(field, most)| {
                Some((now, field, most.as_int().filter(|it| *it > 0)?))
            })
        });
        let (object, field, most) = picked(fields, pick)?;
        let choices = (0..4).map(|less| most - less).chain([0]);
        let choices = choices.filter(|it| *it >= 0 && *it != object["spec"][field.as_str()].int());
        Some(self.set(object.key(), field, picked(choices, number)?))
    }

    fn recreate(&self, pick: u64) -> Option<String> {
        let is_gone = |it: &&Object| self.world.cluster.stored().get(it.key()).is_none();
        let gone =
            self.subject.objects.iter().filter(is_gone).filter(|it| it.controller().is_none());
        let mut manifest = picked(gone, pick)?.to_value();
        let old = manifest.remove("metadata");
        let kept = ["name", "namespace", "labels"].map(|field| (field.into(), old[field].clone()));
        manifest.set(
            "metadata",
            Value::from_iter(
                kept.into_iter().filter(|(_, it): &(setpoint_api::Text, Value)| !it.is_null()),
            ),
        );
        manifest.remove("status");
        Some(format!("echo {} | kubectl create -f -", quote(&json::compact(&manifest))))
    }

    fn set(&self, key: &Key, field: &str, number: i64) -> String {
        let patch = json::compact(&map! { "spec" => map! { field => number } });
        format!("kubectl patch {} --type=merge -p {}", self.address(key), quote(&patch))
    }

    fn delete(&self, object: &Object) -> String {
        format!("kubectl delete {} --wait=false", self.address(object.key()))
    }

    fn address(&self, key: &Key) -> String {
        let address = quote(&format!("{}/{}", key.kind.to_ascii_lowercase(), key.name));
        let current = self.world.config.namespace.as_deref().unwrap_or("default");
        match key.namespace.as_str() {
            namespace if namespace.is_empty() || namespace == current => address,
            namespace => format!("{address} -n {namespace}"),
        }
    }
}

fn picked<T>(choices: impl Iterator<Item = T>, pick: u64) -> Option<T> {
    let mut choices = Vec::from_iter(choices);
    let place = pick.checked_rem(choices.len() as u64)?;
    Some(choices.swap_remove(place as usize))
}
