//! The describers, which produce the output of `kubectl describe` for each kind. Models kubectl's
//! `describe` package.

mod autoscaler;
mod batch;
mod config;
mod container;
mod disruption_budget;
pub mod events;
mod generic;
mod namespace;
mod network;
mod node;
mod pod;
mod prefix_writer;
mod storage;
#[cfg(test)]
mod tests;
mod volume;
mod workload;

use setpoint_api::{Object, Server};

pub use pod::template;
pub use prefix_writer::PrefixWriter;
pub use workload::controlled;

/// Returns the whole description, with its final newline. Related objects are read from `server`.
pub fn describe(object: &Object, server: &mut dyn Server, show_events: bool) -> String {
    let describer: fn(&mut PrefixWriter, &Object, &mut dyn Server) = match object.kind() {
        "ConfigMap" => config::config_map,
        "CronJob" => batch::cron_job,
        "DaemonSet" => workload::daemon_set,
        "Deployment" => workload::deployment,
        "EndpointSlice" => network::endpoint_slice,
        "Endpoints" => network::endpoints,
        "HorizontalPodAutoscaler" => autoscaler::describe,
        "Job" => batch::job,
        "LimitRange" => namespace::limit_range,
        "Namespace" => namespace::describe,
        "Node" => node::describe,
        "PersistentVolume" => storage::volume,
        "PersistentVolumeClaim" => storage::claim,
        "Pod" => pod::describe,
        "PodDisruptionBudget" => disruption_budget::describe,
        "ReplicaSet" | "ReplicationController" => workload::replica_set,
        "ResourceQuota" => namespace::quota,
        "Secret" => config::secret,
        "Service" => network::service,
        "ServiceAccount" => config::service_account,
        "StatefulSet" => workload::stateful_set,
        "StorageClass" => storage::class,
        _ => generic::describe,
    };
    let mut writer = PrefixWriter::default();
    writer.field(0, "Name", object.name());
    describer(&mut writer, object, server);
    if show_events
        && !matches!(object.kind(), "LimitRange" | "Namespace" | "ResourceQuota" | "Secret")
    {
        events::describe(&mut writer, object, server);
    }
    writer.finish()
}
