//! Leader election: the controller manager's two replicas, and the Lease that they compete for.
//!
//! ```
//! use setpoint_insight::facts::leadership::Leadership;
//! use setpoint_run::RunInternals;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("sim manager kill; sleep 30");
//! let [first, second] = Leadership::of(run.cluster()).replicas;
//! assert_eq!((first.role, second.role), ("Dead", "Leader"));
//! ```

use std::time::Duration;

use setpoint_api::{Time, Value};
use setpoint_cluster::{Cluster, Connectivity, ControllerManager, LEASE_DURATION};

use crate::tone::Tone;
use crate::units::unsigned;

/// The state of the controller manager's leader election.
#[derive(Clone, Debug, PartialEq)]
pub struct Leadership {
    /// The state in a sentence or two.
    pub summary: String,
    /// `Good` while exactly one replica is running the controllers.
    pub tone: Tone,
    /// The replicas, always in the same order.
    pub replicas: [ManagerReplicaView; 2],
    /// The Lease, as the API server stores it.
    pub lease: LeaderLease,
}

/// One replica of kube-controller-manager.
#[derive(Clone, Debug, PartialEq)]
pub struct ManagerReplicaView {
    /// The name of the replica's pod in kube-system.
    pub pod: String,
    /// `Leader`, `Standby`, `Deposed`, `Restarting` or `Dead`.
    pub role: &'static str,
    pub tone: Tone,
    /// What the replica is doing, as a sentence.
    pub text: String,
}

/// The Lease that the replicas compete for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeaderLease {
    /// The holder's name, which is usually a replica's pod. Empty if the Lease is free or deleted.
    pub holder: String,
    /// `leaseDurationSeconds`, in milliseconds.
    pub duration_ms: u64,
    /// How much of that duration is left since the last renewal.
    pub left_ms: u64,
    /// The holder and the time since the last renewal, in a sentence.
    pub text: String,
}

impl Leadership {
    pub fn of(cluster: &Cluster) -> Leadership {
        let (tone, summary) = summary(cluster);
        Leadership {
            summary,
            tone,
            replicas: [0, 1].map(|index| replica(cluster, index)),
            lease: lease(cluster),
        }
    }
}

fn summary(cluster: &Cluster) -> (Tone, String) {
    let manager = cluster.manager();
    let (tone, text) = match (manager.effective_term(), &manager.term) {
        _ if cluster.is_server_down() => (
            Tone::Bad,
            "The API server is down. Nothing is reconciled, but pods run on and answer.",
        ),
        (Some(_), _) if manager.deposed().is_some() => {
            (Tone::Bad, "Two replicas are at work, until the deposed one gives up.")
        }
        (Some(term), _) => {
            let name = &manager.replicas[term.replica].name;
            return (Tone::Good, format!("`{name}` leads, and runs every controller."));
        }
        (None, Some(term)) if manager.election.connectivity(term.replica) == Connectivity::Up => {
            (Tone::Wait, "The new leader is filling its caches.")
        }
        (None, Some(_)) => (Tone::Bad, "The leader is cut off, so its controllers can do nothing."),
        (None, None) => (
            Tone::Bad,
            "Nobody leads, so no controller runs. The scheduler, the kubelets and traffic carry on.",
        ),
    };
    (tone, text.into())
}

fn replica(cluster: &Cluster, index: usize) -> ManagerReplicaView {
    let manager = cluster.manager();
    let now = cluster.now();
    let process = &manager.replicas[index];
    let election = &manager.election;
    let until = |at: Time| format!("{} s", (at - now).as_millis().div_ceil(1000));
    let (role, tone, text) = match (process.restarts_at(), election.gives_up_at(index)) {
        _ if process.is_kept_down() => {
            ("Dead", Tone::Bad, "It stays down until it is started.".into())
        }
        (Some(at), _) => (
            "Restarting",
            Tone::Wait,
            format!("It gave up and exited. Its kubelet restarts it in {}.", until(at)),
        ),
        (_, Some(at)) => {
            let role = if manager.deposed() == Some(index) { "Deposed" } else { "Leader" };
            (role, Tone::Bad, format!("It cannot renew the Lease, and exits in {}.", until(at)))
        }
        _ if manager.deposed() == Some(index) => {
            ("Deposed", Tone::Bad, "It has yet to notice that the Lease is another's.".into())
        }
        _ if manager.effective_term().is_some_and(|term| term.replica == index) => {
            ("Leader", Tone::Good, "It renews the Lease every 2 s.".into())
        }
        _ if election.leads(index) => {
            ("Leader", Tone::Wait, "Its caches are empty, so it first lists everything.".into())
        }
        _ if election.connectivity(index) != Connectivity::Up => {
            ("Standby", Tone::Bad, "It cannot reach the API server.".into())
        }
        _ => {
            match election.lease_expiry_for(index).filter(|_| manager.effective_term().is_none()) {
                Some(at) if at > now => (
                    "Standby",
                    Tone::Wait,
                    format!(
                        "By its own clock the Lease runs out in {}, unless it finds it renewed.",
                        until(at)
                    ),
                ),
                Some(_) => {
                    ("Standby", Tone::Wait, "It tries for the Lease at its next look.".into())
                }
                None => (
                    "Standby",
                    Tone::Idle,
                    "It runs no controller, and only reads the Lease every 2 to 4 s.".into(),
                ),
            }
        }
    };
    ManagerReplicaView { pod: process.name.to_string(), role, tone, text }
}

fn lease(cluster: &Cluster) -> LeaderLease {
    let Some(lease) = cluster.stored().get(&ControllerManager::lease()) else {
        let text = "Deleted. The first replica to try makes it again.".into();
        return LeaderLease {
            text,
            duration_ms: LEASE_DURATION.as_millis() as u64,
            ..LeaderLease::default()
        };
    };
    let spec = &lease["spec"];
    let holder = spec["holderIdentity"].str().split('_').next().unwrap_or_default();
    let renewed = cluster.last_renewal(lease).or_else(|| precise_time(&spec["renewTime"]));
    let age = cluster.now() - renewed.unwrap_or(lease.created());
    let duration_ms = unsigned(spec["leaseDurationSeconds"].int()).saturating_mul(1000);
    let text = match holder {
        "" => "Nobody holds it.".into(),
        _ => format!("Held by `{holder}`, last renewed {} s ago.", age.as_secs()),
    };
    LeaderLease {
        holder: holder.into(),
        duration_ms,
        left_ms: duration_ms.saturating_sub(age.as_millis() as u64),
        text,
    }
}

/// Parses a MicroTime such as `2026-01-01T00:00:12.345000Z`, to the millisecond.
fn precise_time(field: &Value) -> Option<Time> {
    let millis =
        field.str().split_once('.').and_then(|(_, fraction)| fraction.get(..3)?.parse().ok());
    Some(Time::of(field)? + Duration::from_millis(millis.unwrap_or(0)))
}
