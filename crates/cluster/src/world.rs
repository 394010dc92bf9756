//! What all the loops share: the clock, the API server and the journal.

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, Kinds, LEASE};
use setpoint_api::rng::KeyedRng;
use setpoint_api::store::{Change, ObjectTable, Store};
use setpoint_api::{Key, Object, Request, Response, Text, Time, Verb};
use setpoint_apiserver::{ApiServer, Authorizer, CommittedWrite, MetricsProvider, WriteOrigin};

use crate::event_recorder::{Event, EventRecorder};
use crate::heartbeats::{Heartbeats, Renewal};
use crate::journal::{Actor, EntryKind, EntryRef, Journal};
use crate::users::{kubelet_actor, user_of};

#[derive(Clone)]
pub struct World {
    pub now: Time,
    pub rng: KeyedRng,
    /// Private, so that a component can reach the server only with a request.
    server: ApiServer,
    event_recorder: EventRecorder,
    pub journal: Journal,
    pub heartbeats: Heartbeats,
    /// A counter that rises with each write to a container's log.
    pub log_writes: u64,
    /// The watch events that have not been dispatched to the loops yet.
    pub pending_watch_events: Vec<Rc<WatchEvent>>,
}

/// The right to read the store without a request. Only the creator of a [`World`] gets one, so a
/// loop, an election or the manager, which are lent the world, cannot.
#[derive(Clone, Copy)]
pub struct StoreAccess(());

/// The notification of one write.
pub struct WatchEvent {
    pub change: Change,
    pub write: EntryRef,
    /// The kind's whole table, as the write left it.
    pub(crate) table: Rc<ObjectTable>,
    /// Whether the write only renews a Lease.
    pub(crate) is_renewal: bool,
}

impl WatchEvent {
    fn new(committed: CommittedWrite, write: EntryRef, is_renewal: bool) -> Rc<WatchEvent> {
        let CommittedWrite { change, table, .. } = committed;
        Rc::new(WatchEvent { change, write, table, is_renewal })
    }
}

/// The provider for a client that never asks for metrics.
#[derive(Clone)]
pub struct NoMetrics;

impl MetricsProvider for NoMetrics {
    fn pod_metrics(&self, _: &[Object], _: Time) -> Vec<Object> {
        Vec::new()
    }
}

impl World {
    pub fn new(seed: u32, authorizer: Rc<dyn Authorizer>) -> (World, StoreAccess) {
        let rng = KeyedRng::seeded(seed);
        let world = World {
            now: Time::ZERO,
            rng,
            server: ApiServer::new(rng, authorizer),
            event_recorder: EventRecorder::default(),
            journal: Journal::default(),
            heartbeats: Heartbeats::default(),
            log_writes: 0,
            pending_watch_events: Vec::new(),
        };
        (world, StoreAccess(()))
    }

    pub fn store(&self, _: StoreAccess) -> &Store {
        self.server.store()
    }

    /// Discovery, which every user may read.
    pub fn kinds(&self) -> &Kinds {
        self.server.kinds()
    }

    /// How many writes there have been, apart from the expiries of Events.
    pub fn write_count(&self) -> u64 {
        self.server.write_count()
    }

    /// Moves the clock. Each watch has read the writes of the instant that ends, unless the server
    /// is down.
    pub fn advance_to(&mut self, time: Time, is_server_down: bool) {
        if !is_server_down {
            self.server.trim_watch_log();
        }
        self.server.expire_events(time);
        self.now = time;
    }

    /// Like [`serve`](Self::serve), for a request that is not for metrics.
    pub fn request(
        &mut self,
        actor: &Actor,
        cause: &EntryRef,
        because: Option<Text>,
        request: Request,
    ) -> Response {
        self.serve(actor, cause, because, request, &NoMetrics)
    }

    /// Sends a request to the API server. If it writes, the journal records who asked and why.
    pub fn serve(
        &mut self,
        actor: &Actor,
        cause: &EntryRef,
        because: Option<Text>,
        mut request: Request,
        metrics: &dyn MetricsProvider,
    ) -> Response {
        if request.resource.kind == LEASE {
            if request.verb != Verb::Create {
                self.write_renewals(&request);
            } else if self.server.store().get(&request.key()).is_none() {
                // A new Lease does not get the renewals from before it existed.
                self.heartbeats.settle_renewals(&request.key(), self.now);
            }
        }
        request.user = user_of(actor);
        let World { now, server, journal, heartbeats, pending_watch_events, .. } = self;
        // The server's own writes are caused by the requested write that they follow.
        let mut requested: Option<EntryRef> = None;
        server.handle(request, *now, metrics, &mut |committed| {
            let CommittedWrite { ref change, origin, .. } = committed;
            heartbeats.on_write(change.object().key());
            let follows = requested.as_ref().unwrap_or(cause);
            let (actor, cause, because) = match origin {
                WriteOrigin::Request => (actor.clone(), cause, because.clone()),
                WriteOrigin::Eviction => (actor.clone(), cause, None),
                WriteOrigin::Admission => (Actor::Admission, follows, None),
                WriteOrigin::CrdController(why) => {
                    (Actor::ApiExtensions, follows, Some(why.into()))
                }
            };
            let kind = EntryKind::Write { change: change.clone(), because };
            let write = journal.append(*now, actor, Some(cause), kind);
            if origin == WriteOrigin::Request {
                requested = Some(write.clone());
            }
            pending_watch_events.push(WatchEvent::new(committed, write, false));
        })
    }

    /// Gets an object with a request that takes no time.
    pub fn get(&mut self, actor: &Actor, cause: &EntryRef, key: &Key) -> Option<Object> {
        self.request(actor, cause, None, Request::get(key.clone())).into_reply().ok()
    }

    /// Sends an informer's list or watch. It stores no Lease renewal, since an informer either
    /// ignores renewals or has each one stored as it happens.
    pub fn list_or_watch(&mut self, actor: &Actor, request: Request) -> Response {
        debug_assert!(request.is_read());
        let request = Request { user: user_of(actor), ..request };
        self.server.handle(request, self.now, &NoMetrics, &mut |_| {})
    }

    /// Records an Event with requests that take no time. No loop watches Events, and the journal
    /// leaves them out.
    pub fn emit(&mut self, actor: &Actor, source: &Text, event: Event) {
        let World { now, server, event_recorder, .. } = self;
        event_recorder.record(&event, source, *now, &mut |request| {
            let request = Request { user: user_of(actor), ..request };
            server.handle(request, *now, &NoMetrics, &mut |_| {}).into_reply()
        });
    }

    pub fn record(&mut self, actor: &Actor, cause: Option<&EntryRef>, kind: EntryKind) -> EntryRef {
        self.journal.append(self.now, actor.clone(), cause, kind)
    }

    /// The next time at which the passing of time alone changes the answer to a read.
    pub fn next_routine_write(&self, read: &Request) -> Option<Time> {
        match read.resource.kind.as_str() {
            EVENT => self.server.next_event_expiry(),
            LEASE => {
                let leases = self.leases_for(read).into_iter();
                leases.filter_map(|lease| self.heartbeats.next_renewal(&lease, self.now)).min()
            }
            _ => None,
        }
    }

    /// Stores the latest renewal of each Lease that a request is about to see.
    pub fn write_renewals(&mut self, request: &Request) {
        for lease in self.leases_for(request) {
            let Some(Renewal { lease: renewed, leader }) =
                self.heartbeats.take_renewal(&lease, self.now)
            else {
                continue;
            };
            let actor = leader.unwrap_or_else(|| kubelet_actor(lease.name()));
            let update = Request { user: user_of(&actor), ..Request::update(renewed) };
            let World { now, server, journal, pending_watch_events, .. } = self;
            let cause = journal.history(lease.key()).and_then(|history| history.creation.as_ref());
            server.handle(update, *now, &NoMetrics, &mut |committed| {
                let kind = EntryKind::Write { change: committed.change.clone(), because: None };
                let write = journal.unlisted_entry(*now, actor.clone(), cause, kind);
                pending_watch_events.push(WatchEvent::new(committed, write, true));
            });
        }
    }

    fn leases_for(&self, request: &Request) -> Vec<Object> {
        let namespace = Some(request.namespace.as_str()).filter(|name| !name.is_empty());
        let is_named = |lease: &&Object| request.name.is_empty() || request.name == lease.name();
        self.server.store().list_in(LEASE, namespace).filter(is_named).cloned().collect()
    }
}
