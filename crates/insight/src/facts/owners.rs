//! The ownership graph that the garbage collector follows, laid out as trees.

use setpoint_api::kinds::{EVENT, NAMESPACE};
use setpoint_api::{Key, Object, OwnerRef};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{Cluster, FOREGROUND_FINALIZER, Store};

use super::objects::{InspectTarget, is_built_in};
use crate::tone::Tone;

const MAX_ROWS: usize = 200;
const MAX_DEPENDENTS: usize = 12;

/// Trees of owners and their dependents, line by line. An object with two owners is under both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnerTree {
    /// The rows, in depth-first order.
    pub rows: Vec<OwnerTreeRow>,
    /// A note that there is nothing to list, or more than is listed.
    pub footnote: Option<String>,
}

/// One object in an [`OwnerTree`].
#[derive(Clone, Debug, PartialEq)]
pub struct OwnerTreeRow {
    /// An id that is unique among the rows.
    pub id: String,
    pub subject: InspectTarget,
    /// For each level below the root, down to this row's: whether another row follows on that
    /// level. The page draws the tree's lines from this.
    pub lines: Vec<bool>,
    /// `Good`, unless the object is being deleted or has lost an owner.
    pub tone: Tone,
    /// What affects the object's deletion: finalizers, other owners and missing owners.
    pub notes: Vec<String>,
}

/// The ownership trees of one namespace, or of all but the `kube-` ones.
pub fn in_namespace(cluster: &Cluster, namespace: Option<&str>) -> OwnerTree {
    let store = cluster.stored();
    let is_shown = |object: &Object| match object.namespace() {
        "" => object.kind() != NAMESPACE,
        home => namespace.map_or(!home.starts_with("kube-"), |wanted| wanted == home),
    };
    let mut builder = OwnerTreeBuilder::new(store, &is_shown);
    for kind in cluster.kinds().iter().filter(|kind| kind.name != EVENT) {
        for object in store.list(&kind.name).filter(|object| is_shown(object)) {
            let is_worth_showing = || {
                (kind.in_all && !is_built_in(object))
                    || object.is_deleting()
                    || object.owners().next().is_some()
                    || (kind.namespaced && !object.finalizers().is_empty())
                    || store.dependents_of_any_kind(object.uid()).into_iter().any(is_shown)
            };
            if builder.is_root(object) && is_worth_showing() {
                builder.visit(object, None, &mut Vec::new());
            }
        }
    }
    builder.finish()
}

/// The tree of an object's owners, the object itself, and all of its dependents.
pub fn around(store: &Store, object: &Object) -> OwnerTree {
    let above = reachable(object, &|node| owners_of(store, node).collect());
    let below = reachable(object, &|node| store.dependents_of_any_kind(node.uid()));
    let is_shown =
        |node: &Object| above.iter().chain(&below).any(|related| related.key() == node.key());
    let mut builder = OwnerTreeBuilder::new(store, &is_shown);
    for owner in above.iter().rev() {
        if builder.is_root(owner) {
            builder.visit(owner, None, &mut Vec::new());
        }
    }
    builder.finish()
}

struct OwnerTreeBuilder<'a> {
    store: &'a Store,
    is_shown: &'a dyn Fn(&Object) -> bool,
    rows: Vec<OwnerTreeRow>,
    seen: Vec<&'a Key>,
    is_truncated: bool,
}

impl<'a> OwnerTreeBuilder<'a> {
    fn new(store: &'a Store, is_shown: &'a dyn Fn(&Object) -> bool) -> OwnerTreeBuilder<'a> {
        OwnerTreeBuilder {
            store,
            is_shown,
            rows: Vec::new(),
            seen: Vec::new(),
            is_truncated: false,
        }
    }

    /// Whether a tree starts at this object. A cycle of owners has no top, so its first member is
    /// used.
    fn is_root(&self, object: &Object) -> bool {
        let first_owner = |node: &Object| owners_of(self.store, node).next();
        let ancestors = std::iter::successors(first_owner(object), |node| first_owner(node));
        first_owner(object).is_none()
            || ancestors.take(MAX_ROWS).any(|node| node.key() == object.key())
                && !self.seen.contains(&object.key())
    }

    fn visit(&mut self, object: &'a Object, parent: Option<&Object>, lines: &mut Vec<bool>) {
        if self.rows.len() == MAX_ROWS {
            self.is_truncated = true;
            return;
        }
        let repeats = self.seen.iter().filter(|key| **key == object.key()).count();
        self.seen.push(object.key());
        let mut dependents = self.store.dependents_of_any_kind(object.uid());
        dependents.retain(|dependent| {
            repeats == 0
                && (self.is_shown)(dependent)
                && owners_of(self.store, dependent).any(|owner| owner.key() == object.key())
        });
        let mut notes = notes(self.store, object, parent);
        if dependents.len() > MAX_DEPENDENTS {
            dependents.sort_by_key(|dependent| !dependent.is_deleting());
            let rest = dependents.split_off(MAX_DEPENDENTS).len();
            notes.push(format!("{} not listed", counted(rest, "more dependent")));
        }
        let has_lost_owner =
            object.owners().any(|owner| find_owner(self.store, object, owner).is_none());
        self.rows.push(OwnerTreeRow {
            id: format!("{} {repeats}", object.uid()),
            subject: InspectTarget::new(object.kind(), object.namespace(), object.name()),
            lines: lines.clone(),
            tone: if object.is_deleting() || has_lost_owner { Tone::Wait } else { Tone::Good },
            notes,
        });
        for (index, dependent) in dependents.iter().enumerate() {
            lines.push(index + 1 < dependents.len());
            self.visit(dependent, Some(object), lines);
            lines.pop();
        }
    }

    fn finish(self) -> OwnerTree {
        let footnote = match self.rows.len() {
            0 => Some("Nothing here owns anything.".into()),
            count => self.is_truncated.then(|| format!("Only the first {count} are listed.")),
        };
        OwnerTree { rows: self.rows, footnote }
    }
}

fn notes(store: &Store, object: &Object, parent: Option<&Object>) -> Vec<String> {
    let mut notes = Vec::from_iter(object.is_deleting().then(|| "being deleted".to_owned()));
    let verb = if object.is_deleting() { "held by" } else { "has" };
    let finalizers = object.finalizers().iter();
    notes.extend(finalizers.map(|name| format!("{verb} the finalizer `{}`", name.str())));
    for reference in object.owners() {
        let label = format!("{} `{}`", reference.kind(), reference.name());
        notes.extend(match find_owner(store, object, reference) {
            None => Some(format!("its owner, {label}, is not found")),
            Some(owner) if parent.is_none_or(|parent| parent.key() != owner.key()) => {
                Some(format!("also owned by {}", named(owner.key())))
            }
            Some(owner) => {
                let is_waiting = owner.is_deleting() && owner.has_finalizer(FOREGROUND_FINALIZER);
                (is_waiting && reference.blocks_deletion()).then(|| "its owner waits for it".into())
            }
        });
    }
    notes
}

fn find_owner<'a>(store: &'a Store, dependent: &Object, owner: OwnerRef) -> Option<&'a Object> {
    let namespaces = [dependent.namespace(), ""].into_iter();
    let mut found = namespaces
        .filter_map(|namespace| store.get(&Key::new(owner.kind(), namespace, owner.name())));
    found.find(|found| found.uid() == owner.uid())
}

fn owners_of<'a>(store: &'a Store, object: &Object) -> impl Iterator<Item = &'a Object> {
    object.owners().filter_map(move |owner| find_owner(store, object, owner))
}

/// The start and the objects reachable from it by `step`. The search stops after `MAX_ROWS`
/// objects.
fn reachable<'a>(
    start: &'a Object,
    step: &dyn Fn(&'a Object) -> Vec<&'a Object>,
) -> Vec<&'a Object> {
    let mut all = vec![start];
    let mut done = 0;
    while done < all.len().min(MAX_ROWS) {
        let mut new = step(all[done]);
        new.retain(|found| all.iter().all(|known| known.key() != found.key()));
        all.extend(new);
        done += 1;
    }
    all
}
