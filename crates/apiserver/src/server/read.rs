//! Get, list and watch.

use setpoint_api::kinds::{Kind, NAMESPACE};
use setpoint_api::selector::Selector;
use setpoint_api::{
    Key, Object, ObjectList, Request, ResponseBody, Status, StatusReason, Subresource, Text, Verb,
    WatchBatch, WatchEventType,
};

use super::field_selector::FieldSelector;
use super::{ApiServer, method_not_allowed};
use crate::store::{Change, revision_of};

/// The objects that a list or a watch asks for.
struct Selection<'a> {
    namespace: Option<&'a str>,
    labels: Selector,
    fields: FieldSelector<'a>,
}

impl<'a> Selection<'a> {
    fn of(request: &'a Request, kind: &Kind) -> Result<Selection<'a>, Status> {
        let bad_request = |message: String| Status::new(StatusReason::BadRequest, message);
        let labels = request.options.label_selector.as_deref().unwrap_or_default();
        let fields = request.options.field_selector.as_deref().unwrap_or_default();
        let is_scoped = kind.namespaced && !request.namespace.is_empty();
        Ok(Selection {
            namespace: is_scoped.then_some(&request.namespace),
            labels: Selector::parse(labels).map_err(bad_request)?,
            fields: FieldSelector::parse(fields, kind).map_err(bad_request)?,
        })
    }

    fn matches(&self, object: &Object) -> bool {
        // Reading the labels fills an object's cache of fields, which most Events never need.
        self.namespace.is_none_or(|namespace| namespace == object.namespace())
            && (self.labels.is_empty() || self.labels.matches(object.labels()))
            && self.fields.matches(object)
    }

    /// An object that enters or leaves the selection counts as added or deleted.
    fn event_for(&self, change: &Change) -> Option<(WatchEventType, Object)> {
        let before = change.before().filter(|old| self.matches(old));
        let after = change.after().filter(|new| self.matches(new));
        match (before, after) {
            (None, None) => None,
            (None, Some(new)) => Some((WatchEventType::Added, new.clone())),
            (Some(_), Some(new)) => Some((WatchEventType::Modified, new.clone())),
            (Some(old), None) => {
                let last = old.clone().with_resource_version(revision_of(change.object()));
                Some((WatchEventType::Deleted, last))
            }
        }
    }
}

impl ApiServer {
    pub(super) fn read(&self, kind: &Kind, request: &Request) -> Result<ResponseBody, Status> {
        match (request.verb, request.subresource) {
            (Verb::Get, None) => self.get(kind, request).cloned().map(ResponseBody::Object),
            (Verb::List, None) => self.list(kind, request).map(ResponseBody::List),
            (Verb::Watch, None) => self.watch(kind, request).map(ResponseBody::Watch),
            (Verb::Get, Some(Subresource::Contents)) if kind.name == NAMESPACE => {
                Ok(ResponseBody::List(self.contents(self.get(kind, request)?)))
            }
            _ => Err(method_not_allowed()),
        }
    }

    pub(super) fn get(&self, kind: &Kind, request: &Request) -> Result<&Object, Status> {
        let namespace = if kind.namespaced { request.namespace.clone() } else { Text::default() };
        let key = Key { kind: kind.name.clone(), namespace, name: request.name.clone() };
        self.store().get(&key).ok_or_else(|| Status::not_found(&kind.resource(), &key.name))
    }

    pub(super) fn list(&self, kind: &Kind, request: &Request) -> Result<ObjectList, Status> {
        let selection = Selection::of(request, kind)?;
        let candidates = self.store().list_in(&kind.name, selection.namespace);
        let items = candidates.filter(|object| selection.matches(object)).cloned().collect();
        Ok(ObjectList { items, resource_version: self.revision() })
    }

    fn watch(&self, kind: &Kind, request: &Request) -> Result<WatchBatch, Status> {
        let events = match request.options.resource_version {
            None => {
                let existing = self.list(kind, request)?.items;
                existing.into_iter().map(|object| (WatchEventType::Added, object)).collect()
            }
            Some(version) => {
                let selection = Selection::of(request, kind)?;
                let changes = self.storage.watch_log().since(&kind.name, version);
                let changes = changes.map_err(|oldest| Status::expired(version, oldest))?;
                changes.into_iter().filter_map(|change| selection.event_for(change)).collect()
            }
        };
        Ok(WatchBatch { events, resource_version: self.revision() })
    }
}
