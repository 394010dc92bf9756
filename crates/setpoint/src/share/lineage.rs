//! Names for generated objects that depend on no random draw, hash or time.
//!
//! `default/Deployment/web/ReplicaSet#1/Pod#3` is the third pod of the first ReplicaSet of the
//! Deployment `web`, whatever an engine calls it.

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, POD, REPLICA_SET};
use setpoint_api::{Object, OrdMap, Series, Text, Value};
use setpoint_cluster::{Cause, Change, What};

/// A command may still name an object that is gone, as `sim why` does.
const GONE_OBJECTS_KEPT: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct Lineages {
    by_name: OrdMap<Text, Text>,
    /// How many objects each owner has had of each kind.
    births: OrdMap<Text, u64>,
    /// Names with their lineages, oldest first.
    gone: Series<(Text, Text)>,
}

impl Lineages {
    pub fn observe(&mut self, entry: &Cause) {
        match &entry.what {
            What::Write { change: Change::Added(object), .. } if is_generated(object) => {
                self.add(object);
            }
            What::Write { change: Change::Deleted(object), .. } if is_generated(object) => {
                self.retire(&object.key().name);
            }
            // A CronJob's Jobs come without end, and never twice under one name.
            What::Write { change: Change::Deleted(job), .. }
                if job.kind() == JOB
                    && job.controller().is_some_and(|it| it.kind() == CRON_JOB) =>
            {
                self.births
                    .remove(format!("{}/{JOB}/{}/{POD}", job.namespace(), job.name()).as_str());
            }
            _ => {}
        }
    }

    /// The generated names that are words of the text, in order of name, with their lineages.
    pub fn named_in(&self, text: &str) -> Vec<(String, String)> {
        // Nothing would read so much.
        if text.len() > setpoint_script::limits::TEXT_BYTES {
            return Vec::new();
        }
        let known = text.split(ends_word).filter_map(|word| Some((word, self.by_name.get(word)?)));
        let distinct: Value =
            known.map(|(name, lineage)| (Text::from(name), lineage.into())).collect();
        Vec::from_iter(distinct.entries().map(|(name, it)| (name.to_string(), it.str().into())))
    }

    /// What the object that had this name and lineage in another run is called in this one.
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
        let ordinal = self.births.get(&series).map_or(1, |births| births + 1);
        self.by_name.insert(object.name().into(), format!("{series}#{ordinal}").into());
        self.births.insert(series, ordinal);
    }

    fn retire(&mut self, name: &Text) {
        let Some(lineage) = self.by_name.get(name) else { return };
        self.gone.push((name.clone(), lineage.clone()));
        if self.gone.len() > GONE_OBJECTS_KEPT {
            // The name may since have passed to a new object.
            if let Some((name, lineage)) = self.gone.first()
                && self.by_name.get(name) == Some(lineage)
            {
                self.by_name.remove(name);
            }
            self.gone.pop_first();
        }
    }
}

/// Replaces whole words, all at once.
pub(super) fn rename(text: &str, new_name: &dyn Fn(&str) -> Option<String>) -> String {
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

/// A Deployment names its ReplicaSets itself, after the hash of a template.
fn is_generated(object: &Object) -> bool {
    let prefix = object["metadata"]["generateName"].str();
    let is_drawn = !prefix.is_empty() && object.kind() != EVENT;
    is_drawn || object.kind() == REPLICA_SET && object.controller().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_renamed_and_each_once() {
        let swaps = [("web-a", "web-b"), ("web-b", "web-a"), ("web", "ünused")];
        let names = |word: &str| swaps.iter().find(|(old, _)| *old == word).map(|it| it.1.into());
        assert_eq!(
            rename("delete pod/web-a 'web-b' web-ab é web-a", &names),
            "delete pod/web-b 'web-a' web-ab é web-b"
        );
    }
}
