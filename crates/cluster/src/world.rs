//! What all the loops share: the clock, the API server and the journal.

use std::rc::Rc;

use setpoint_api::kinds::DEFINITION;
use setpoint_api::{Object, Request, Response, Text, Time, WriteOptions};

use crate::apiserver::ApiServer;
use crate::draw::Draw;
use crate::heartbeats::Heartbeats;
use crate::journal::{Actor, Cause, Journal, What};
use crate::node::Storage;
use crate::runtime::WatchEvent;

#[derive(Clone)]
pub struct World {
    pub now: Time,
    pub draw: Draw,
    pub server: ApiServer,
    pub journal: Journal,
    pub heartbeats: Heartbeats,
    pub(crate) storage: Storage,
    /// The metrics server's reply to the request that is about to arrive. Only the cluster, which
    /// sees the nodes, can make it.
    pub metrics: Option<Object>,
    /// Rises whenever a container prints.
    pub printings: u64,
    /// Writes that have yet to be handed to their watchers.
    pub unannounced: Vec<Rc<WatchEvent>>,
}

impl World {
    pub fn new(seed: u32) -> World {
        let draw = Draw::seeded(seed);
        let (server, journal) = (ApiServer::new(draw), Journal::default());
        World {
            now: Time::ZERO,
            draw,
            server,
            journal,
            heartbeats: Heartbeats::default(),
            storage: Storage::default(),
            metrics: None,
            printings: 0,
            unannounced: Vec::new(),
        }
    }

    /// Puts a request to the API server. If it writes, the journal notes who asked and why.
    pub fn request(
        &mut self,
        actor: &Actor,
        cause: &Cause,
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
                Err(refusal) => {
                    return Response {
                        reply: Err(refusal),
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
            let write =
                self.note(actor, Some(cause), What::Write { change: change.clone(), because });
            let has_chores = !matches!(actor, Actor::Extensions)
                && self.server.concerns_definitions(change.object());
            let charges = self.server.quota_charges(&change, self.now);
            self.unannounced.push(Rc::new(WatchEvent { change, table, write: write.clone() }));
            for charge in charges {
                self.request(&Actor::Admission, &write, None, charge, WriteOptions::default());
            }
            if has_chores {
                self.tend_definitions(&write);
            }
        }
        response
    }

    fn tend_definitions(&mut self, cause: &Cause) {
        let mut settled_at = None;
        while settled_at.replace(self.server.revision()) != Some(self.server.revision()) {
            for definition in self.server.store().clone().list(DEFINITION) {
                for (request, because) in self.server.chores_of(definition.key(), self.now) {
                    let options = WriteOptions::default();
                    self.request(&Actor::Extensions, cause, Some(because.into()), request, options);
                }
            }
        }
    }

    pub fn note(&mut self, actor: &Actor, cause: Option<&Cause>, what: What) -> Cause {
        self.journal.append(self.now, actor.clone(), cause, what)
    }
}
