//! A person's connection to the API server. No fault touches it, and its requests take effect at once.

use setpoint_api::kinds::Kinds;
use setpoint_api::{Object, Request, Response, Server, Time, WriteOptions, Written};

use super::Cluster;
use crate::journal::{Actor, Cause, What};

pub struct Connection<'a> {
    pub cluster: &'a mut Cluster,
    pub cause: Cause,
}

impl Server for Connection<'_> {
    fn now(&self) -> Time {
        self.cluster.now()
    }

    fn kinds(&self) -> &Kinds {
        self.cluster.kinds()
    }

    fn list(&self, kind: &str, namespace: Option<&str>) -> Vec<Object> {
        let stored = self.cluster.stored();
        let renewed = |object| self.cluster.world.heartbeats.renewed(object, self.now());
        match namespace.filter(|_| self.kinds().get(kind).is_some_and(|kind| kind.namespaced)) {
            Some(namespace) => stored.in_namespace(kind, namespace).map(renewed).collect(),
            None => stored.list(kind).map(renewed).collect(),
        }
    }

    fn revision(&self) -> u64 {
        self.cluster.world.server.revision().unsigned_abs()
    }

    fn writes_since(&self, revision: u64) -> Option<Vec<Written>> {
        let count = usize::try_from(self.revision().checked_sub(revision)?).ok()?;
        let writes = self.cluster.journal().recent().filter_map(|entry| match &entry.what {
            What::Write { change, .. } => Some((change.before().cloned(), change.after().cloned())),
            _ => None,
        });
        let mut writes: Vec<Written> = writes.take(count).collect();
        writes.reverse();
        (writes.len() == count).then_some(writes)
    }

    fn send(&mut self, request: Request, options: WriteOptions) -> Response {
        let key = request.key();
        let before = self.cluster.stored().get(&key).cloned();
        let mut response =
            self.cluster.world.request(&Actor::You, &self.cause, None, request, options);
        self.cluster.announce_writes();
        response.reply =
            response.reply.map(|object| self.cluster.world.heartbeats.renewed(&object, self.now()));
        if let Err(error) = &response.reply {
            let world = &mut self.cluster.world;
            world.journal.note_refusal(&key, world.now, error);
        }
        if let Ok(object) = &response.reply
            && let Some(kind) = self.kinds().get(object.kind())
        {
            let already_told = before.map(|before| kind.not_simulated(&before)).unwrap_or_default();
            response.notices = kind.not_simulated(object);
            response.notices.retain(|notice| !already_told.contains(notice));
        }
        response
    }
}
