//! The API server's response to a request.

use std::fmt;
use std::rc::Rc;

use crate::store::{Change, ObjectTable};
use crate::table::Table;
use crate::{Object, Status, StatusReason, Text, Value, map};

#[derive(Clone, Debug)]
pub struct Response {
    pub body: Result<ResponseBody, Status>,
    /// A row for each of the body's [objects](ResponseBody::objects), if the request asked for one.
    pub table: Option<Table>,
    /// Kubernetes' own warnings, which kubectl prints after `Warning: `.
    pub warnings: Vec<String>,
    /// Setpoint's notices about the parts of the object that are not simulated.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum ResponseBody {
    /// The object as the request left it. A removed object is returned in its last state.
    Object(Object),
    List(ObjectList),
    Watch(WatchBatch),
}

/// A response as one object, or its error.
pub type Reply = Result<Object, Status>;

#[derive(Clone, Debug, Default)]
pub struct ObjectList {
    /// The objects, ordered by namespace and name.
    pub items: Vec<Object>,
    /// The version after which to watch, so as to miss no write and see none twice.
    pub resource_version: i64,
    /// The token that asks for the next page, if there is one.
    pub continue_token: Option<Text>,
    /// The kind's whole table at that version, if it has ever had an object. An informer takes this
    /// as its cache, so as to share memory with the server.
    pub snapshot: Option<Rc<ObjectTable>>,
}

/// The events of a watch up to the present. For later ones, a client either keeps `open`, or sends
/// the watch again from `resource_version`.
#[derive(Clone, Debug)]
pub struct WatchBatch {
    pub events: Vec<(WatchEventType, Object)>,
    pub resource_version: i64,
    pub open: OpenWatch,
}

/// A watch that the server has accepted. It decides which later writes its holder is told of, and
/// dropping it closes the watch.
#[derive(Clone)]
pub struct OpenWatch {
    pub kind: Text,
    /// The version up to which the response itself has reported the writes.
    pub after: i64,
    /// The request's namespace and selectors, if it has any.
    pub filter: Option<ObjectFilter>,
}

type ObjectFilter = Rc<dyn Fn(&Object) -> bool>;

impl OpenWatch {
    /// Whether the watch reports this change, which was stored as `revision`.
    #[inline]
    pub fn reports(&self, change: &Change, revision: i64) -> bool {
        self.kind == change.object().key().kind
            && revision > self.after
            && self.filter.as_deref().is_none_or(|selects| change.states().any(selects))
    }
}

impl fmt::Debug for OpenWatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a watch of {} after {}", self.kind, self.after)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchEventType {
    Added,
    Modified,
    Deleted,
}

impl WatchEventType {
    pub fn as_str(self) -> &'static str {
        match self {
            WatchEventType::Added => "ADDED",
            WatchEventType::Modified => "MODIFIED",
            WatchEventType::Deleted => "DELETED",
        }
    }
}

impl Response {
    pub fn new(body: Result<ResponseBody, Status>) -> Response {
        Response { body, table: None, warnings: Vec::new(), notices: Vec::new() }
    }

    /// Returns the body as one object. Several objects become the `items` of a `List`.
    pub fn into_reply(self) -> Reply {
        match self.body? {
            ResponseBody::Object(object) => Ok(object),
            several => {
                let items = Value::from_iter(several.objects().iter().map(Object::to_value));
                Ok(Object::new(map! { "apiVersion" => "v1", "kind" => "List", "items" => items }))
            }
        }
    }

    pub fn into_list(self) -> Result<ObjectList, Status> {
        match self.body? {
            ResponseBody::List(list) => Ok(list),
            _ => Err(Status::new(StatusReason::BadRequest, "the request was not a list")),
        }
    }

    pub fn into_watch(self) -> Result<WatchBatch, Status> {
        match self.body? {
            ResponseBody::Watch(batch) => Ok(batch),
            _ => Err(Status::new(StatusReason::BadRequest, "the request was not a watch")),
        }
    }
}

impl ResponseBody {
    pub fn objects(&self) -> Vec<Object> {
        match self {
            ResponseBody::Object(object) => vec![object.clone()],
            ResponseBody::List(list) => list.items.clone(),
            ResponseBody::Watch(batch) => {
                batch.events.iter().map(|(_, object)| object.clone()).collect()
            }
        }
    }
}
