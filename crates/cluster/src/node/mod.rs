//! What happens on the nodes: the truth that pod statuses only report.
//!
//! A [`Kubelet`] has a [`Sandbox`] for each pod. That holds the pod's containers, and the site
//! that they share: files, ports and logs. Each run of a container is an instance, in which
//! `shell` interprets commands and `app` stands in for a server.

mod action;
mod app;
mod container;
mod disk;
mod environment;
mod instance;
mod kubelet;
mod log;
mod machine;
mod news;
mod notices;
mod probe;
mod sandbox;
mod setup;
mod shell;
mod site;
mod status;
mod storage;
mod usage;
mod visits;
mod volumes;

pub use app::{Health, Page};
pub use container::{BACK_OFF_RESET, back_off};
pub use instance::KILLED;
pub use kubelet::Kubelet;
pub use log::Log;
pub use machine::{KUBERNETES_VERSION, Machine};
pub use notices::{has_known_image, notices};
pub use probe::{Probe, ProbeFailure};
pub use sandbox::Sandbox;
pub(crate) use storage::Storage;
