//! Describes a set in plain words. The methods return `None` if a filter has no plain wording.

use setpoint_api::Key;
use setpoint_api::kinds::{NODE, POD};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::{counted, named};

use super::{ObjectSet, SetFilter};

impl ObjectSet {
    /// Describes a set that names a single object, such as ``ReplicaSet `web` ``.
    pub(in crate::goal) fn one_in_words(&self, cluster: &Cluster) -> Option<String> {
        let is_plain = self.filters.is_empty() && self.selector.is_empty();
        let name = self.name.as_ref().filter(|_| is_plain)?;
        Some(object_in_words(&self.kind, name, cluster)? + &self.namespace_in_words())
    }

    /// Describes `count` members of the set, such as ``2 active pods of ReplicaSet `web` ``.
    pub(in crate::goal) fn many_in_words(&self, count: u64, cluster: &Cluster) -> Option<String> {
        let mut noun = String::new();
        let mut rest = self.name.as_ref().map_or(String::new(), |name| format!(" called `{name}`"));
        for test in &self.filters {
            match test {
                (SetFilter::Predicate(adjective, _), true) => noun += &format!("{adjective} "),
                (SetFilter::Owner { kind, name }, true) => {
                    rest += &format!(" of {}", object_in_words(kind, name, cluster)?);
                }
                _ => return None,
            }
        }
        if !self.selector.is_empty() {
            rest += &format!(" with `{}`", self.selector);
        }
        let kind = cluster.kinds().resolve(&self.kind)?.name.as_str();
        noun += &if [POD, NODE].contains(&kind) { kind.to_ascii_lowercase() } else { kind.into() };
        Some(counted(count, &noun) + &rest + &self.namespace_in_words())
    }

    fn namespace_in_words(&self) -> String {
        match self.namespace.as_deref() {
            Some("default") | None => String::new(),
            Some(namespace) => format!(" in namespace `{namespace}`"),
        }
    }
}

fn object_in_words(kind: &str, name: &str, cluster: &Cluster) -> Option<String> {
    Some(named(&Key::new(cluster.kinds().resolve(kind)?.name.as_str(), "", name)))
}
