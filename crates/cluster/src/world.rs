//! What all the loops share: the clock, the API server and the journal.

use std::rc::Rc;

use setpoint_api::kinds::CRD;
use setpoint_api::{Object, Request, Response, Text, Time, WriteOptions};

use crate::apiserver::ApiServer;
use crate::heartbeats::Heartbeats;
use crate::journal::{Actor, EntryKind, EntryRef, Journal};
use crate::rng::KeyedRng;
use crate::runtime::WatchEvent;

#[derive(Clone)]
pub struct World {
    pub now: Time,
    pub rng: KeyedRng,
    pub server: ApiServer,
    pub journal: Journal,
    pub heartbeats: Heartbeats,
    /// The metrics server's reply to the request that is about to arrive. The cluster sets it,
    /// because only the cluster can see the nodes.
    pub metrics: Option<Object>,
    /// A counter that rises with each write to a container's log.
    pub log_writes: u64,
    /// The watch events that have not been dispatched to the loops yet.
    pub pending_watch_events: Vec<Rc<WatchEvent>>,
}

impl World {
    pub fn new(seed: u32) -> World {
        let rng = KeyedRng::seeded(seed);
        let server = ApiServer::new(rng);
        let journal = Journal::default();
        World {
            now: Time::ZERO,
            rng,
            server,
            journal,
            heartbeats: Heartbeats::default(),
            metrics: None,
            log_writes: 0,
            pending_watch_events: Vec::new(),
        }
    }

    /// Sends a request to the API server. If it writes, the journal records who asked and why.
    pub fn request(
        &mut self,
        actor: &Actor,
        cause: &EntryRef,
        because: Option<Text>,
        request: Request,
        options: WriteOptions,
    ) -> Response {
        if let Some(metrics) = self.metrics.take() {
            return Response { reply: Ok(metrics), warnings: Vec::new(), notices: Vec::new() };
        }
        if let Request::Evict(pod, _) = &request {
            match self.server.prepare_eviction(pod, self.now) {
                Ok(writes) => writes
                    .into_iter()
                    .for_each(|write| _ = self.request(actor, cause, None, write, options)),
                Err(error) => {
                    return Response {
                        reply: Err(error),
                        warnings: Vec::new(),
                        notices: Vec::new(),
                    };
                }
            }
        }
        let (response, change) = self.server.handle(request, options, self.now);
        if let Some(change) = change {
            let table = self.server.store().table(change.object().kind()).cloned();
            let table = table.unwrap_or_default();
            let write = self.record(
                actor,
                Some(cause),
                EntryKind::Write { change: change.clone(), because },
            );
            let affects_crds =
                !matches!(actor, Actor::ApiExtensions) && self.server.affects_crds(change.object());
            let charges = self.server.quota_charges(&change, self.now);
            self.pending_watch_events.push(Rc::new(WatchEvent {
                change,
                table,
                write: write.clone(),
            }));
            for charge in charges {
                self.request(&Actor::Admission, &write, None, charge, WriteOptions::default());
            }
            if affects_crds {
                self.run_crd_controllers(&write);
            }
        }
        response
    }

    /// Runs the CRD controllers until they make no more writes.
    fn run_crd_controllers(&mut self, cause: &EntryRef) {
        let mut settled_at = None;
        while settled_at.replace(self.server.revision()) != Some(self.server.revision()) {
            for crd in self.server.store().clone().list(CRD) {
                for (request, because) in self.server.crd_requests(crd.key(), self.now) {
                    let options = WriteOptions::default();
                    self.request(
                        &Actor::ApiExtensions,
                        cause,
                        Some(because.into()),
                        request,
                        options,
                    );
                }
            }
        }
    }

    pub fn record(&mut self, actor: &Actor, cause: Option<&EntryRef>, kind: EntryKind) -> EntryRef {
        self.journal.append(self.now, actor.clone(), cause, kind)
    }
}
