//! The inside of one controller. Each part is worked out only when it is asked for.
//!
//! ```
//! let mut run = setpoint::Run::new(1);
//! run.execute(setpoint::OPENING_SCENE);
//! run.execute("sim lag replicaset 10s; kubectl scale rs web --replicas=5");
//!
//! let cache = run.inside("replicaset").unwrap().cache();
//! let set = cache.rows.iter().find(|row| row.name == "web").unwrap();
//! assert_eq!(set.believed.as_deref(), Some("3 desired"));
//! assert_eq!(set.stored.as_deref(), Some("5 desired"));
//! ```

mod cache;
mod reconciles;
mod sequence;
mod work;

use setpoint_api::Time;
use setpoint_cluster::Cluster;

use super::loops::to_a_tenth;
use crate::Run;
pub use cache::{Cache, CacheRow, Difference};
pub use reconciles::{Beat, Reconciles};
pub use sequence::{Lifeline, Message, Sequence, Way};
pub use work::{Item, Station};

/// A controller that can be looked into, and broken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Controller {
    /// As commands take it: `replicaset`.
    pub name: String,
    /// `ReplicaSet controller`
    pub title: String,
}

/// One controller at one instant.
#[derive(Clone, Copy)]
pub struct Inside<'a> {
    cluster: &'a Cluster,
    controller: setpoint_cluster::Inside<'a>,
}

#[doc(hidden)]
impl Run {
    /// Every controller, with the scheduler, the kubelets and the proxy.
    pub fn controllers(&self) -> Vec<Controller> {
        let profiles = self.cluster().controllers().map(|inside| inside.profile());
        profiles
            .map(|it| Controller { name: it.name.to_string(), title: it.title.to_string() })
            .collect()
    }

    /// The controller of this name, if there is one.
    pub fn inside(&self, controller: &str) -> Option<Inside<'_>> {
        Inside::of(self.cluster(), controller)
    }
}

impl<'a> Inside<'a> {
    pub(crate) fn of(cluster: &'a Cluster, name: &str) -> Option<Inside<'a>> {
        Some(Inside { cluster, controller: cluster.controller(name)? })
    }

    /// Whether it runs, and how far behind it is, as a sentence.
    pub fn condition(self) -> String {
        let oldest_unheard = self.controller.watch_events().map(|(_, event)| event.write.at).min();
        match (self.controller.restarts_at(), oldest_unheard) {
            (Some(at), _) => format!("It has died, and starts again {}.", self.due(at)),
            _ if !self.controller.is_running() => "It is stopped, and remembers nothing.".into(),
            _ if self.controller.is_cut_off() => {
                "It cannot reach the API server, so it hears nothing and can do nothing.".into()
            }
            (None, Some(at)) if at < self.cluster.now() => {
                format!(
                    "Its cache is {} behind the API server.",
                    to_a_tenth(self.cluster.now() - at)
                )
            }
            (None, Some(_)) => "News is on its way to its cache.".into(),
            (None, None) => "Its cache is up to date.".into(),
        }
    }

    fn name(self) -> &'a str {
        &self.controller.profile().name
    }

    /// `in 1.5 s`
    fn due(self, at: Time) -> String {
        format!("in {}", to_a_tenth(at - self.cluster.now()))
    }
}
