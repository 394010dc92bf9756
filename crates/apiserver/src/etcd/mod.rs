//! The API server's storage, which has the role of etcd. It numbers every write and logs it.

mod watch_log;

use setpoint_api::Object;
use setpoint_api::store::{Change, Store};

pub use watch_log::MAX_LOGGED_WRITES;
use watch_log::WatchLog;

/// The fields are private, so that nothing is stored without a new version and a log entry.
#[derive(Clone, Default)]
pub(crate) struct Etcd {
    objects: Store,
    /// Rises with every write, and becomes the written object's `resourceVersion`.
    revision: i64,
    watch_log: WatchLog,
}

impl Etcd {
    pub fn objects(&self) -> &Store {
        &self.objects
    }

    pub fn revision(&self) -> i64 {
        self.revision
    }

    pub fn watch_log(&self) -> &WatchLog {
        &self.watch_log
    }

    pub fn trim_watch_log(&mut self) {
        self.watch_log.trim();
    }

    /// Stores a change, and returns it with its `resourceVersion`.
    pub fn commit(&mut self, change: Change) -> Change {
        self.revision += 1;
        let versioned = |object: Object| object.with_resource_version(self.revision);
        let change = match change {
            Change::Added(new) => Change::Added(versioned(new)),
            Change::Modified { old, new } => Change::Modified { old, new: versioned(new) },
            Change::Deleted(old) => Change::Deleted(versioned(old)),
        };
        self.objects.apply(&change);
        self.watch_log.push(change.clone());
        change
    }
}
