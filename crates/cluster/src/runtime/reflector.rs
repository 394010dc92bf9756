//! Lists each kind that a loop needs, and holds the watches that follow. Models client-go's
//! `Reflector`.
//!
//! These requests take no time, and no injected fault or outage fails them.

use std::rc::Rc;

use setpoint_api::store::Store;
use setpoint_api::{Keys, Object, OpenWatch, Request, Status, Text, Verb};

use super::WatchScope;
use crate::journal::Actor;
use crate::world::{WatchEvent, World};

#[derive(Clone, Default)]
pub struct Reflector {
    kinds: Keys,
    /// A watch for each of `kinds`.
    watches: Rc<[OpenWatch]>,
    is_refused: bool,
}

impl Reflector {
    /// Lists and watches each served kind in `scope` that has no watch yet, and closes the watches
    /// of kinds that are gone. Returns the objects that are new to the cache, by kind and name.
    pub fn sync(
        &mut self,
        scope: &WatchScope,
        actor: &Actor,
        cache: &mut Store,
        world: &mut World,
    ) -> Vec<Object> {
        let served = world.kinds().iter().map(|kind| &kind.name);
        let mut kinds = Vec::from_iter(served.filter(|kind| scope.covers_kind(kind)).cloned());
        kinds.sort();
        let mut listed = Vec::new();
        let mut watches = Vec::new();
        self.is_refused = false;
        for kind in &kinds {
            if let Some(open) = self.watch_of(kind) {
                watches.push(open.clone());
            } else if let Ok((objects, open)) = list_and_watch(kind, scope, actor, cache, world) {
                listed.extend(objects.into_iter().filter(|object| !scope.ignores(object)));
                watches.push(open);
            } else {
                self.is_refused = true;
            }
        }
        self.kinds = Keys::of(&Vec::from_iter(watches.iter().map(|open| open.kind.as_str())));
        self.watches = watches.into();
        listed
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
    cache: &mut Store,
    world: &mut World,
) -> Result<(Vec<Object>, OpenWatch), Status> {
    let mut request = Request::list(kind, None);
    request.options.field_selector = scope.field_selector(kind).map(Text::from);
    let list = world.list_or_watch(actor, request.clone()).into_list()?;
    let watch = Request { verb: Verb::Watch, ..request.after(list.resource_version) };
    let open = world.list_or_watch(actor, watch).into_watch()?.open;
    match list.snapshot {
        Some(table) if cache.table(kind).is_none() => {
            *cache.table_mut(kind) = table;
            Ok((list.items, open))
        }
        // A kind that is served again has had no writes in between, so the cache has missed none.
        _ => Ok((Vec::new(), open)),
    }
}
