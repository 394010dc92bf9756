//! Lists each kind that a loop needs, and holds the watches that follow. Models client-go's
//! `Reflector`.
//!
//! These requests take no time, and no injected fault or outage fails them.

use std::rc::Rc;

use setpoint_api::store::{Change, Store};
use setpoint_api::{Keys, ObjectList, OpenWatch, Request, Status, Text, Verb};

use super::WatchScope;
use super::informer::Informer;
use crate::journal::Actor;
use crate::world::{WatchEvent, World};

#[derive(Clone, Default)]
pub struct Reflector {
    /// The names of the watched kinds, sorted.
    kinds: Keys,
    /// A watch for each of `kinds`, in the same order.
    watches: Rc<[OpenWatch]>,
    is_refused: bool,
}

impl Reflector {
    /// Lists and watches each served kind in `scope` that has no watch yet, and closes the watches
    /// of kinds that are gone. Returns the changes that the lists made to the cache, kind by kind.
    pub fn sync(
        &mut self,
        scope: &WatchScope,
        actor: &Actor,
        cache: &mut Store,
        informer: &mut Informer,
        world: &mut World,
    ) -> Vec<Change> {
        let served = world.kinds().iter().map(|kind| &kind.name);
        let mut kinds = Vec::from_iter(served.filter(|kind| scope.covers_kind(kind)).cloned());
        kinds.sort();
        let mut changes = Vec::new();
        let mut watches = Vec::new();
        self.is_refused = false;
        for kind in &kinds {
            if let Some(open) = self.watch_of(kind) {
                watches.push(open.clone());
            } else if let Ok((list, open)) = list_and_watch(kind, scope, actor, world) {
                changes.extend(replace(kind, list, cache, informer));
                watches.push(open);
            } else {
                self.is_refused = true;
            }
        }
        self.kinds = Keys::of(&Vec::from_iter(watches.iter().map(|open| open.kind.as_str())));
        self.watches = watches.into();
        changes.retain(|change| scope.covers(change.object()));
        changes
    }

    /// Whether the server has granted every list and watch.
    pub fn has_synced(&self) -> bool {
        !self.is_refused
    }

    /// Whether one of the open watches reports this write.
    pub fn receives(&self, event: &WatchEvent) -> bool {
        let watch = self.watch_of(event.change.object().kind());
        watch.is_some_and(|open| open.reports(&event.change, event.table.revision()))
    }

    fn watch_of(&self, kind: &str) -> Option<&OpenWatch> {
        self.watches.get(self.kinds.position(kind)?)
    }
}

fn list_and_watch(
    kind: &Text,
    scope: &WatchScope,
    actor: &Actor,
    world: &mut World,
) -> Result<(ObjectList, OpenWatch), Status> {
    let mut request = Request::list(kind, None);
    request.options.field_selector = scope.field_selector(kind).map(Text::from);
    let list = world.list_or_watch(actor, request.clone()).into_list()?;
    let watch = Request { verb: Verb::Watch, ..request.after(list.resource_version) };
    let open = world.list_or_watch(actor, watch).into_watch()?.open;
    Ok((list, open))
}

/// Puts a list into the cache, and returns the difference. Models `DeltaFIFO.Replace`.
///
/// The cache already has a kind that is served again. It may have missed writes, as the request
/// that changes a CRD also rewrites or deletes its objects, before any watch can open.
fn replace(
    kind: &Text,
    list: ObjectList,
    cache: &mut Store,
    informer: &mut Informer,
) -> Vec<Change> {
    let Some(table) = list.snapshot else { return Vec::new() };
    let received = informer.newest_table(kind).or(cache.table(kind));
    if received.is_some_and(|received| received.revision() == table.revision()) {
        return Vec::new();
    }
    // An event that is still in flight would put an older table back.
    informer.discard(kind);
    let before = std::mem::replace(cache.table_mut(kind), table.clone());
    let mut changes = Vec::new();
    for new in list.items {
        match before.get(&new.key().namespace, &new.key().name) {
            None => changes.push(Change::Added(new)),
            Some(old) if *old != new => changes.push(Change::Modified { old: old.clone(), new }),
            Some(_) => {}
        }
    }
    for old in before.list(None, None) {
        if table.get(&old.key().namespace, &old.key().name).is_none() {
            changes.push(Change::Deleted(old.clone()));
        }
    }
    changes
}
