//! The internals of one controller: its cache, queue and reconciles. Each part is computed on
//! demand.
//!
//! ```
//! use setpoint_insight::inside::ControllerView;
//! use setpoint_run::RunInternals;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute(setpoint::OPENING_SCENE);
//! run.execute("sim lag replicaset 10s; kubectl scale rs web --replicas=5");
//!
//! let cache = ControllerView::of(run.cluster(), "replicaset").unwrap().cache();
//! let set = cache.rows.iter().find(|row| row.name == "web").unwrap();
//! assert_eq!(set.cached.as_deref(), Some("3 desired"));
//! assert_eq!(set.stored.as_deref(), Some("5 desired"));
//! ```

mod cache;
mod reconciles;
mod report;
mod sequence;
mod work;

use setpoint_api::Time;
use setpoint_cluster::Cluster;

use crate::units::format_duration;
pub use cache::{CacheComparison, CacheDifference, CacheRow};
pub use reconciles::{ReconcileHistory, ReconcileMarker};
pub use report::{ComparisonView, ControlLoopView, ReconcileView};
pub use sequence::{Lifeline, MessageDirection, SequenceDiagram, SequenceMessage};
pub use work::{PipelineItem, PipelineStage};

/// The name of a controller that can be inspected, and given faults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControllerName {
    /// The name that commands take, such as `replicaset`.
    pub name: String,
    /// The display name, such as `ReplicaSet controller`.
    pub title: String,
}

/// Read-only access to the internals of one controller, at one instant.
#[derive(Clone, Copy)]
pub struct ControllerView<'a> {
    cluster: &'a Cluster,
    controller: setpoint_cluster::ControlLoopInspector<'a>,
}

impl ControllerName {
    /// Every controller, with the scheduler, the kubelets and the proxy.
    pub fn all(cluster: &Cluster) -> Vec<ControllerName> {
        let configs = cluster.controllers().map(|controller| controller.config());
        configs
            .map(|config| ControllerName {
                name: config.name.to_string(),
                title: config.title.to_string(),
            })
            .collect()
    }
}

impl<'a> ControllerView<'a> {
    /// Returns `None` if no controller has this name.
    pub fn of(cluster: &'a Cluster, name: &str) -> Option<ControllerView<'a>> {
        Some(ControllerView { cluster, controller: cluster.controller(name)? })
    }

    /// A sentence on whether the controller is running, and how far its cache lags.
    pub fn status_line(self) -> String {
        let oldest_pending = self.controller.watch_events().map(|(_, event)| event.write.at).min();
        match (self.controller.restarts_at(), oldest_pending) {
            (Some(at), _) => format!("It has died, and starts again {}.", self.time_until(at)),
            _ if !self.controller.is_running() => "It is stopped, and remembers nothing.".into(),
            _ if self.controller.is_cut_off() => {
                "It cannot reach the API server, so it hears nothing and can do nothing.".into()
            }
            (None, Some(at)) if at < self.cluster.now() => {
                format!(
                    "Its cache is {} behind the API server.",
                    format_duration(self.cluster.now() - at)
                )
            }
            (None, Some(_)) => "News is on its way to its cache.".into(),
            (None, None) => "Its cache is up to date.".into(),
        }
    }

    fn name(self) -> &'a str {
        &self.controller.config().name
    }

    /// Formats a future time, as in `in 1.5 s`.
    fn time_until(self, at: Time) -> String {
        format!("in {}", format_duration(at - self.cluster.now()))
    }
}
