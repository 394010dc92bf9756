//! Who owns what: the graph that the garbage collector goes by, as trees.

use setpoint_api::kinds::{EVENT, NAMESPACE};
use setpoint_api::{Key, Object, OwnerRef};
use setpoint_cluster::words::named;
use setpoint_cluster::{Cluster, FOREGROUND_FINALIZER, Store};

use super::not_drawn::is_built_in;
use super::{Subject, Tone, counted};
use crate::Run;

const MOST_BRANCHES: usize = 200;
const MOST_DEPENDENTS: usize = 12;

/// Trees of owners and their dependents, line by line. An object with two owners is under both.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Owners {
    /// Each follows its owner.
    pub branches: Vec<Branch>,
    /// Says that there is nothing to list, or more than is listed.
    pub footnote: Option<String>,
}

/// One object in a tree of [`Owners`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// Unique among the branches.
    pub id: String,
    /// The object.
    pub subject: Subject,
    /// For each level below the root, down to its own: whether another branch follows on that level.
    pub lines: Vec<bool>,
    /// Good, unless it is being deleted or has lost an owner.
    pub tone: Tone,
    /// What bears on its deletion: finalizers, other owners, lost owners.
    pub notes: Vec<String>,
}

#[doc(hidden)]
impl Run {
    /// Who owns what in one namespace, or in all but the system's own.
    pub fn owners(&self, namespace: Option<&str>) -> Owners {
        in_namespace(self.cluster(), namespace)
    }
}

pub(crate) fn in_namespace(cluster: &Cluster, namespace: Option<&str>) -> Owners {
    let store = cluster.stored();
    let is_shown = |object: &Object| match object.namespace() {
        "" => object.kind() != NAMESPACE,
        home => namespace.map_or(!home.starts_with("kube-"), |wanted| wanted == home),
    };
    let mut walk = Walk::new(store, &is_shown);
    for kind in cluster.kinds().iter().filter(|kind| kind.name != EVENT) {
        for object in store.list(&kind.name).filter(|object| is_shown(object)) {
            let is_telling = || {
                (kind.in_all && !is_built_in(object))
                    || object.is_deleting()
                    || object.owners().next().is_some()
                    || (kind.namespaced && !object.finalizers().is_empty())
                    || store.dependents_of_any_kind(object.uid()).into_iter().any(is_shown)
            };
            if walk.is_root(object) && is_telling() {
                walk.visit(object, None, &mut Vec::new());
            }
        }
    }
    walk.finish()
}

/// The lines of owners that lead down to an object, and all that is below it.
pub(crate) fn around(store: &Store, object: &Object) -> Owners {
    let above = reached(object, &|each| owners_of(store, each).collect());
    let below = reached(object, &|each| store.dependents_of_any_kind(each.uid()));
    let is_shown = |each: &Object| above.iter().chain(&below).any(|it| it.key() == each.key());
    let mut walk = Walk::new(store, &is_shown);
    for owner in above.iter().rev() {
        if walk.is_root(owner) {
            walk.visit(owner, None, &mut Vec::new());
        }
    }
    walk.finish()
}

struct Walk<'a> {
    store: &'a Store,
    is_shown: &'a dyn Fn(&Object) -> bool,
    branches: Vec<Branch>,
    seen: Vec<&'a Key>,
    is_cut_short: bool,
}

impl<'a> Walk<'a> {
    fn new(store: &'a Store, is_shown: &'a dyn Fn(&Object) -> bool) -> Walk<'a> {
        Walk { store, is_shown, branches: Vec::new(), seen: Vec::new(), is_cut_short: false }
    }

    /// A ring of owners has no top, so its first member serves.
    fn is_root(&self, object: &Object) -> bool {
        let first_owner = |each: &Object| owners_of(self.store, each).next();
        let line = std::iter::successors(first_owner(object), |each| first_owner(each));
        first_owner(object).is_none()
            || line.take(MOST_BRANCHES).any(|each| each.key() == object.key())
                && !self.seen.contains(&object.key())
    }

    fn visit(&mut self, object: &'a Object, parent: Option<&Object>, lines: &mut Vec<bool>) {
        if self.branches.len() == MOST_BRANCHES {
            self.is_cut_short = true;
            return;
        }
        let repeats = self.seen.iter().filter(|key| **key == object.key()).count();
        self.seen.push(object.key());
        let mut dependents = self.store.dependents_of_any_kind(object.uid());
        dependents.retain(|each| {
            repeats == 0
                && (self.is_shown)(each)
                && owners_of(self.store, each).any(|owner| owner.key() == object.key())
        });
        let mut notes = notes(self.store, object, parent);
        if dependents.len() > MOST_DEPENDENTS {
            dependents.sort_by_key(|each| !each.is_deleting());
            let rest = dependents.split_off(MOST_DEPENDENTS).len();
            notes.push(format!("{} not listed", counted(rest, "more dependent")));
        }
        let is_bereft = object.owners().any(|owner| find(self.store, object, owner).is_none());
        self.branches.push(Branch {
            id: format!("{} {repeats}", object.uid()),
            subject: Subject::new(object.kind(), object.namespace(), object.name()),
            lines: lines.clone(),
            tone: if object.is_deleting() || is_bereft { Tone::Wait } else { Tone::Good },
            notes,
        });
        for (at, dependent) in dependents.iter().enumerate() {
            lines.push(at + 1 < dependents.len());
            self.visit(dependent, Some(object), lines);
            lines.pop();
        }
    }

    fn finish(self) -> Owners {
        let footnote = match self.branches.len() {
            0 => Some("Nothing here owns anything.".into()),
            count => self.is_cut_short.then(|| format!("Only the first {count} are listed.")),
        };
        Owners { branches: self.branches, footnote }
    }
}

fn notes(store: &Store, object: &Object, parent: Option<&Object>) -> Vec<String> {
    let mut notes = Vec::from_iter(object.is_deleting().then(|| "being deleted".to_owned()));
    let verb = if object.is_deleting() { "held by" } else { "has" };
    let finalizers = object.finalizers().iter();
    notes.extend(finalizers.map(|name| format!("{verb} the finalizer `{}`", name.str())));
    for reference in object.owners() {
        let label = format!("{} `{}`", reference.kind(), reference.name());
        notes.extend(match find(store, object, reference) {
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

fn find<'a>(store: &'a Store, dependent: &Object, owner: OwnerRef) -> Option<&'a Object> {
    let places = [dependent.namespace(), ""].into_iter();
    let mut found = places.filter_map(|it| store.get(&Key::new(owner.kind(), it, owner.name())));
    found.find(|found| found.uid() == owner.uid())
}

fn owners_of<'a>(store: &'a Store, object: &Object) -> impl Iterator<Item = &'a Object> {
    object.owners().filter_map(move |owner| find(store, object, owner))
}

/// The start, and as much as can be listed of what steps from it lead to.
fn reached<'a>(start: &'a Object, step: &dyn Fn(&'a Object) -> Vec<&'a Object>) -> Vec<&'a Object> {
    let (mut all, mut done) = (vec![start], 0);
    while done < all.len().min(MOST_BRANCHES) {
        let mut new = step(all[done]);
        new.retain(|each| all.iter().all(|known| known.key() != each.key()));
        all.extend(new);
        done += 1;
    }
    all
}
