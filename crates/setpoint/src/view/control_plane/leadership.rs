//! The manager's two replicas, and the Lease between them.

use std::time::Duration;

use setpoint_api::{Time, Value};
use setpoint_cluster::{Cluster, LEASE_DURATION, Link, Manager};

use crate::Run;
use crate::view::{Tone, unsigned};

/// How the manager's election stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leadership {
    /// In a sentence or two.
    pub summary: String,
    /// Good while exactly one replica works.
    pub tone: Tone,
    /// Always in the same order.
    pub replicas: [Replica; 2],
    /// As the API server holds it.
    pub lease: Lease,
}

/// One copy of kube-controller-manager.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replica {
    /// The name of its pod in kube-system.
    pub pod: String,
    /// `Leader`, `Standby`, `Deposed`, `Restarting` or `Dead`.
    pub role: &'static str,
    /// How it stands.
    pub tone: Tone,
    /// What it is doing.
    pub text: String,
}

/// The object that the replicas compete for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lease {
    /// The pod, or whoever else, that it names. Empty if it is free or deleted.
    pub holder: String,
    /// `leaseDurationSeconds`
    pub duration_ms: u64,
    /// What is left of that since the last renewal.
    pub left_ms: u64,
    /// Its holder and its age, in a sentence.
    pub text: String,
}

#[doc(hidden)]
impl Run {
    /// Which controller manager leads.
    pub fn leadership(&self) -> Leadership {
        Leadership::of(self.cluster())
    }
}

impl Leadership {
    pub(crate) fn of(cluster: &Cluster) -> Leadership {
        let (tone, summary) = summary(cluster);
        Leadership {
            summary,
            tone,
            replicas: [0, 1].map(|seat| replica(cluster, seat)),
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
            let name = &manager.replicas[term.seat].name;
            return (Tone::Good, format!("`{name}` leads, and runs every controller."));
        }
        (None, Some(term)) if manager.election.link(term.seat) == Link::Up => {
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

fn replica(cluster: &Cluster, seat: usize) -> Replica {
    let (manager, now) = (cluster.manager(), cluster.now());
    let (it, election) = (&manager.replicas[seat], &manager.election);
    let until = |at: Time| format!("{} s", (at - now).as_millis().div_ceil(1000));
    let (role, tone, text) = match (it.restarts_at(), election.gives_up_at(seat)) {
        _ if it.is_kept_down() => ("Dead", Tone::Bad, "It stays down until it is started.".into()),
        (Some(at), _) => (
            "Restarting",
            Tone::Wait,
            format!("It gave up and exited. Its kubelet restarts it in {}.", until(at)),
        ),
        (_, Some(at)) => {
            let role = if manager.deposed() == Some(seat) { "Deposed" } else { "Leader" };
            (role, Tone::Bad, format!("It cannot renew the Lease, and exits in {}.", until(at)))
        }
        _ if manager.deposed() == Some(seat) => {
            ("Deposed", Tone::Bad, "It has yet to notice that the Lease is another's.".into())
        }
        _ if manager.effective_term().is_some_and(|term| term.seat == seat) => {
            ("Leader", Tone::Good, "It renews the Lease every 2 s.".into())
        }
        _ if election.leads(seat) => {
            ("Leader", Tone::Wait, "Its caches are empty, so it first lists everything.".into())
        }
        _ if election.link(seat) != Link::Up => {
            ("Standby", Tone::Bad, "It cannot reach the API server.".into())
        }
        _ => match election.runs_out_for(seat).filter(|_| manager.effective_term().is_none()) {
            Some(at) if at > now => (
                "Standby",
                Tone::Wait,
                format!(
                    "By its own clock the Lease runs out in {}, unless it finds it renewed.",
                    until(at)
                ),
            ),
            Some(_) => ("Standby", Tone::Wait, "It tries for the Lease at its next look.".into()),
            None => (
                "Standby",
                Tone::Idle,
                "It runs no controller, and only reads the Lease every 2 to 4 s.".into(),
            ),
        },
    };
    Replica { pod: it.name.to_string(), role, tone, text }
}

fn lease(cluster: &Cluster) -> Lease {
    let Some(lease) = cluster.served(&Manager::lease()) else {
        let text = "Deleted. The first replica to try makes it again.".into();
        return Lease { text, duration_ms: LEASE_DURATION.as_millis() as u64, ..Lease::default() };
    };
    let spec = &lease["spec"];
    let holder = spec["holderIdentity"].str().split('_').next().unwrap_or_default();
    let age = cluster.now() - precise_time(&spec["renewTime"]).unwrap_or(lease.created());
    let duration_ms = unsigned(spec["leaseDurationSeconds"].int()).saturating_mul(1000);
    let text = match holder {
        "" => "Nobody holds it.".into(),
        _ => format!("Held by `{holder}`, last renewed {} s ago.", age.as_secs()),
    };
    Lease {
        holder: holder.into(),
        duration_ms,
        left_ms: duration_ms.saturating_sub(age.as_millis() as u64),
        text,
    }
}

/// `2026-01-01T00:00:12.345000Z`, to the millisecond.
fn precise_time(field: &Value) -> Option<Time> {
    let millis = field.str().split_once('.').and_then(|(_, it)| it.get(..3)?.parse().ok());
    Some(Time::of(field)? + Duration::from_millis(millis.unwrap_or(0)))
}
