//! Compares a controller's informer cache with what the API server stores.

use setpoint_api::Object;
use setpoint_api::kinds::{ENDPOINT_SLICE, POD};
use setpoint_cluster::words::counted;

use super::ControllerView;
use crate::facts::pods::pod_state;
use crate::facts::services::EndpointState;
use crate::tone::Tone;

const MAX_ROWS: usize = 20;

/// The objects that a controller watches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CacheComparison {
    /// The objects, by kind and name. If not all fit, those that differ are preferred.
    pub rows: Vec<CacheRow>,
    /// How many differ, and how many the rows leave out, as a sentence.
    pub summary: String,
}

/// One object, in the cache and in the API server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheRow {
    /// The kind as in a manifest, such as `Pod`.
    pub kind: String,
    /// The name, with the namespace in front unless that is `default`.
    pub name: String,
    /// The object's state in the cache, if it is there.
    pub cached: Option<String>,
    /// The object's state in the API server, if it is there.
    pub stored: Option<String>,
    /// `None` if the two are the same.
    pub difference: Option<CacheDifference>,
    /// The watch events for this object that have yet to arrive, as a sentence.
    pub pending_events: Option<String>,
}

/// How a cache is wrong about an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheDifference {
    /// The object exists, but is not in the cache.
    Missing,
    /// The cache has an older version.
    Stale,
    /// The object has been deleted, but is still in the cache.
    Gone,
}

impl CacheDifference {
    /// The tone and the words to show for the difference.
    pub fn label(self) -> (Tone, &'static str) {
        match self {
            CacheDifference::Missing => (Tone::Bad, "missing"),
            CacheDifference::Stale => (Tone::Wait, "stale"),
            CacheDifference::Gone => (Tone::Idle, "already gone"),
        }
    }
}

/// An object that is in the cache, the store or both.
struct CachedAndStored<'a> {
    object: &'a Object,
    cached: Option<&'a Object>,
    stored: Option<&'a Object>,
}

impl CachedAndStored<'_> {
    fn difference(&self) -> Option<CacheDifference> {
        match (self.cached, self.stored) {
            (None, _) => Some(CacheDifference::Missing),
            (_, None) => Some(CacheDifference::Gone),
            (Some(cached), Some(stored)) => (cached.resource_version()
                != stored.resource_version())
            .then_some(CacheDifference::Stale),
        }
    }
}

impl<'a> ControllerView<'a> {
    /// Compares the controller's cache with the API server.
    pub fn cache(self) -> CacheComparison {
        let pairs = self.pairs();
        let different = pairs.iter().filter(|pair| pair.difference().is_some()).count();
        let mut room_for_same = MAX_ROWS.saturating_sub(different);
        let fits = |pair: &&CachedAndStored| {
            let is_same = pair.difference().is_none();
            let fits = !is_same || room_for_same > 0;
            room_for_same = room_for_same.saturating_sub(is_same.into());
            fits
        };
        let rows = pairs.iter().filter(fits).take(MAX_ROWS).map(|pair| self.row(pair)).collect();

        let watched = counted(pairs.len(), "object");
        let mut summary = match different {
            0 => format!("It watches {watched}, and is wrong about none."),
            _ => format!("It watches {watched}, and is wrong about {different}."),
        };
        if pairs.len() > MAX_ROWS {
            summary += &format!(" These are {MAX_ROWS} of them.");
        }
        CacheComparison { rows, summary }
    }

    /// Pairs cached objects with stored ones. An object recreated under the same name has a new
    /// UID, and counts as another object.
    fn pairs(self) -> Vec<CachedAndStored<'a>> {
        let cache = self.controller.cache();
        let store = self.cluster.stored();
        let watch = &self.controller.config().watch;
        let is_same =
            |other: &Object, object: &Object| other.uid() == object.uid() && watch.covers(other);
        let mut pairs = Vec::new();
        let mut gone = (self.controller.watched(cache))
            .filter(|object| !store.get(object.key()).is_some_and(|other| is_same(other, object)))
            .map(|object| CachedAndStored { object, cached: Some(object), stored: None })
            .peekable();
        for object in self.controller.watched(store) {
            pairs.extend(std::iter::from_fn(|| {
                gone.next_if(|pair| pair.object.key() <= object.key())
            }));
            let cached = cache.get(object.key()).filter(|other| is_same(other, object));
            pairs.push(CachedAndStored { object, cached, stored: Some(object) });
        }
        pairs.extend(gone);
        pairs.retain(|pair| !pair.object.is_control_plane_pod());
        pairs
    }

    fn row(self, pair: &CachedAndStored) -> CacheRow {
        let object = pair.object;
        let difference = pair.difference();
        let looks_the_same =
            difference.is_some() && pair.cached.map(state) == pair.stored.map(state);
        let describe = |object: &Object| match looks_the_same {
            true => format!("{} (v{})", state(object), object.resource_version()),
            false => state(object),
        };
        CacheRow {
            kind: object.kind().into(),
            name: match object.namespace() {
                "" | "default" => object.name().into(),
                namespace => format!("{namespace}/{}", object.name()),
            },
            cached: pair.cached.map(describe),
            stored: pair.stored.map(describe),
            difference,
            pending_events: difference.and_then(|_| self.describe_pending_events(object)),
        }
    }

    fn describe_pending_events(self, object: &Object) -> Option<String> {
        let events = self.controller.watch_events().map(|(_, event)| event);
        let pending =
            Vec::from_iter(events.filter(|event| event.change.object().uid() == object.uid()));
        let headline = pending.iter().find(|event| event.write.is_notable()).or(pending.first())?;
        let others = match pending.len() - 1 {
            0 => String::new(),
            count => format!(", and {}", counted(count, "more change")),
        };
        Some(format!("Not heard yet: {}{others}.", headline.write.summary()))
    }
}

/// The one fact about an object that its watchers care most about.
fn state(object: &Object) -> String {
    match (object.kind(), object["spec"]["replicas"].as_int()) {
        (POD, _) => pod_state(object).0,
        _ if object.is_deleting() => "Being deleted".into(),
        (_, Some(replicas)) => format!("{replicas} desired"),
        (ENDPOINT_SLICE, _) => {
            let endpoints = object["endpoints"].items();
            let ready = endpoints
                .iter()
                .filter(|endpoint| EndpointState::of(endpoint) == EndpointState::Ready);
            format!("{} of {} ready", ready.count(), endpoints.len())
        }
        _ => format!("Version {}", object.resource_version()),
    }
}
