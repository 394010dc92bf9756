//! Lineages: stable identities for objects with generated names. A lineage depends on no random
//! number, hash or time.
//!
//! `default/Deployment/web/ReplicaSet#1/Pod#3` is the third pod of the first ReplicaSet of the
//! Deployment `web`, whatever an engine calls it.

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, POD, REPLICA_SET};
use setpoint_api::{Object, OrdMap, Series, Text, Value};
use setpoint_cluster::{Change, EntryKind, EntryRef};

/// How many deleted objects to remember. A command may still name one, as `sim why` does.
const DELETED_OBJECTS_KEPT: usize = 200;

#[derive(Clone, Default)]
pub struct Lineages {
    by_name: OrdMap<Text, Text>,
    /// How many objects each owner has had of each kind.
    created_counts: OrdMap<Text, u64>,
    /// The names and lineages of deleted objects, oldest first.
    deleted: Series<(Text, Text)>,
}

impl Lineages {
    pub fn observe(&mut self, entry: &EntryRef) {
        match &entry.kind {
            EntryKind::Write { change: Change::Added(object), .. } if is_generated(object) => {
                self.add(object);
            }
            EntryKind::Write { change: Change::Deleted(object), .. } if is_generated(object) => {
                self.mark_deleted(&object.key().name);
            }
            // A CronJob creates Jobs for ever and never reuses a name, so drop the Job's counter.
            EntryKind::Write { change: Change::Deleted(job), .. }
                if job.kind() == JOB
                    && job.controller().is_some_and(|owner| owner.kind() == CRON_JOB) =>
            {
                self.created_counts
                    .remove(format!("{}/{JOB}/{}/{POD}", job.namespace(), job.name()).as_str());
            }
            _ => {}
        }
    }

    /// Returns the generated names that appear as words in the text, sorted, with their lineages.
    pub fn named_in(&self, text: &str) -> Vec<(String, String)> {
        // The shell would reject a text this long.
        if text.len() > setpoint_shell::limits::TEXT_BYTES {
            return Vec::new();
        }
        let known = text.split(ends_word).filter_map(|word| Some((word, self.by_name.get(word)?)));
        let distinct: Value =
            known.map(|(name, lineage)| (Text::from(name), lineage.into())).collect();
        Vec::from_iter(
            distinct.entries().map(|(name, lineage)| (name.to_string(), lineage.str().into())),
        )
    }

    /// Returns this run's name for the object that had this name and lineage in another run.
    pub fn find<'a>(&'a self, name: &'a str, lineage: &str) -> Option<&'a str> {
        if self.by_name.get(name).is_some_and(|known| known == lineage) {
            return Some(name);
        }
        self.by_name.iter().find(|(_, known)| *known == lineage).map(|(name, _)| name.as_str())
    }

    fn add(&mut self, object: &Object) {
        let namespace = object.namespace();
        let parent = match object.controller() {
            Some(owner) => self.by_name.get(owner.name()).map_or_else(
                || format!("{namespace}/{}/{}", owner.kind(), owner.name()),
                Text::to_string,
            ),
            None => format!("{namespace}/{}", object["metadata"]["generateName"].str()),
        };
        let series = Text::from(format!("{parent}/{}", object.kind()));
        let ordinal = self.created_counts.get(&series).map_or(1, |count| count + 1);
        self.by_name.insert(object.name().into(), format!("{series}#{ordinal}").into());
        self.created_counts.insert(series, ordinal);
    }

    fn mark_deleted(&mut self, name: &Text) {
        let Some(lineage) = self.by_name.get(name) else { return };
        self.deleted.push((name.clone(), lineage.clone()));
        if self.deleted.len() > DELETED_OBJECTS_KEPT {
            // A new object may have taken the name since.
            if let Some((name, lineage)) = self.deleted.first()
                && self.by_name.get(name) == Some(lineage)
            {
                self.by_name.remove(name);
            }
            self.deleted.pop_first();
        }
    }
}

/// Replaces whole words in one pass, so that two names can be swapped.
pub fn rename(text: &str, new_name: &dyn Fn(&str) -> Option<String>) -> String {
    let mut renamed = String::new();
    for piece in text.split_inclusive(ends_word) {
        let word = piece.strip_suffix(ends_word).unwrap_or(piece);
        renamed.extend([new_name(word).as_deref().unwrap_or(word), &piece[word.len()..]]);
    }
    renamed
}

fn ends_word(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"-.".contains(character)
}

/// Whether the object's name is generated. A Deployment does not use `generateName`: it names its
/// ReplicaSets after the hash of the pod template.
fn is_generated(object: &Object) -> bool {
    let prefix = object["metadata"]["generateName"].str();
    let has_random_suffix = !prefix.is_empty() && object.kind() != EVENT;
    has_random_suffix || object.kind() == REPLICA_SET && object.controller().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_renamed_and_each_once() {
        let swaps = [("web-a", "web-b"), ("web-b", "web-a"), ("web", "ünused")];
        let names =
            |word: &str| swaps.iter().find(|(old, _)| *old == word).map(|swap| swap.1.into());
        assert_eq!(
            rename("delete pod/web-a 'web-b' web-ab é web-a", &names),
            "delete pod/web-b 'web-a' web-ab é web-b"
        );
    }
}
