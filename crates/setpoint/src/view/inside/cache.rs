//! What a controller believes, beside what the API server stores.

use setpoint_api::Object;
use setpoint_api::kinds::{ENDPOINT_SLICE, POD};

use super::Inside;
use crate::view::{EndpointState, Tone, counted, pod};

const MOST_ROWS: usize = 20;

/// The objects that a controller watches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// By kind and name. Where not all fit, those that differ are preferred.
    pub rows: Vec<CacheRow>,
    /// How many differ, and how many the rows leave out, as a sentence.
    pub summary: String,
}

/// One object in both places.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheRow {
    /// As in a manifest: `Pod`.
    pub kind: String,
    /// With its namespace in front, unless that is `default`.
    pub name: String,
    /// Its state in the cache, if it is there.
    pub believed: Option<String>,
    /// Its state in the API server, if it is there.
    pub stored: Option<String>,
    /// `None` if the two are the same.
    pub difference: Option<Difference>,
    /// The news that has yet to arrive, as a sentence.
    pub unheard: Option<String>,
}

/// How a cache is wrong about an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// It exists, and the cache lacks it.
    Missing,
    /// The cache has an older version.
    Stale,
    /// Only the cache still has it.
    Gone,
}

impl Difference {
    /// Its tone, and a word or two.
    pub fn label(self) -> (Tone, &'static str) {
        match self {
            Difference::Missing => (Tone::Bad, "missing"),
            Difference::Stale => (Tone::Wait, "stale"),
            Difference::Gone => (Tone::Idle, "already gone"),
        }
    }
}

/// An object that is in the cache, the store or both.
struct Pair<'a> {
    object: &'a Object,
    believed: Option<&'a Object>,
    stored: Option<&'a Object>,
}

impl Pair<'_> {
    fn difference(&self) -> Option<Difference> {
        match (self.believed, self.stored) {
            (None, _) => Some(Difference::Missing),
            (_, None) => Some(Difference::Gone),
            (Some(believed), Some(stored)) => (believed.resource_version()
                != stored.resource_version())
            .then_some(Difference::Stale),
        }
    }
}

impl<'a> Inside<'a> {
    /// Its cache beside the truth.
    pub fn cache(self) -> Cache {
        let pairs = self.pairs();
        let different = pairs.iter().filter(|pair| pair.difference().is_some()).count();
        let mut room_for_same = MOST_ROWS.saturating_sub(different);
        let fits = |pair: &&Pair| {
            let is_same = pair.difference().is_none();
            let fits = !is_same || room_for_same > 0;
            room_for_same = room_for_same.saturating_sub(is_same.into());
            fits
        };
        let rows = pairs.iter().filter(fits).take(MOST_ROWS).map(|pair| self.row(pair)).collect();

        let watched = counted(pairs.len(), "object");
        let mut summary = match different {
            0 => format!("It watches {watched}, and is wrong about none."),
            _ => format!("It watches {watched}, and is wrong about {different}."),
        };
        if pairs.len() > MOST_ROWS {
            summary += &format!(" These are {MOST_ROWS} of them.");
        }
        Cache { rows, summary }
    }

    /// An object made again under the same name is another object.
    fn pairs(self) -> Vec<Pair<'a>> {
        let (cache, store) = (self.controller.cache(), self.cluster.stored());
        let watch = &self.controller.profile().watch;
        let is_twin =
            |twin: &Object, object: &Object| twin.uid() == object.uid() && watch.covers(twin);
        let mut pairs = Vec::new();
        let mut gone = (self.controller.watched(cache))
            .filter(|object| !store.get(object.key()).is_some_and(|twin| is_twin(twin, object)))
            .map(|object| Pair { object, believed: Some(object), stored: None })
            .peekable();
        for object in self.controller.watched(store) {
            pairs.extend(std::iter::from_fn(|| gone.next_if(|it| it.object.key() <= object.key())));
            let believed = cache.get(object.key()).filter(|twin| is_twin(twin, object));
            pairs.push(Pair { object, believed, stored: Some(object) });
        }
        pairs.extend(gone);
        pairs
    }

    fn row(self, pair: &Pair) -> CacheRow {
        let (object, difference) = (pair.object, pair.difference());
        let looks_the_same =
            difference.is_some() && pair.believed.map(state) == pair.stored.map(state);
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
            believed: pair.believed.map(describe),
            stored: pair.stored.map(describe),
            difference,
            unheard: difference.and_then(|_| self.unheard(object)),
        }
    }

    fn unheard(self, object: &Object) -> Option<String> {
        let events = self.controller.watch_events().map(|(_, event)| event);
        let news = Vec::from_iter(events.filter(|it| it.change.object().uid() == object.uid()));
        let telling = news.iter().find(|event| event.write.is_notable()).or(news.first())?;
        let others = match news.len() - 1 {
            0 => String::new(),
            count => format!(", and {}", counted(count, "more change")),
        };
        Some(format!("Not heard yet: {}{others}.", telling.write.summary()))
    }
}

/// The one fact about an object that its watchers care most about.
fn state(object: &Object) -> String {
    match (object.kind(), object["spec"]["replicas"].as_int()) {
        (POD, _) => pod::state(object).0,
        _ if object.is_deleting() => "Being deleted".into(),
        (_, Some(replicas)) => format!("{replicas} desired"),
        (ENDPOINT_SLICE, _) => {
            let endpoints = object["endpoints"].items();
            let ready = endpoints.iter().filter(|it| EndpointState::of(it) == EndpointState::Ready);
            format!("{} of {} ready", ready.count(), endpoints.len())
        }
        _ => format!("Version {}", object.resource_version()),
    }
}
