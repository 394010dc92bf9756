//! Tells of each step in a pod's life: to Kubernetes as Events, to the learner in the journal.

use std::time::Duration;

use setpoint_api::{Object, Value};

use super::app::Health;
use super::container::Exit;
use super::instance::OOM_KILLED;
use super::probe::{Probe, ProbeFailure};
use super::status::{OVERDUE, full_name, invalid_image, pull_error};
use crate::apiserver::Event;
use crate::runtime::Handler;
use crate::words::counted;

/// A repeat raises an Event's count, and stays out of the journal.
pub enum News {
    MountFailed { messages: Vec<String>, is_repeat: bool },
    VolumesRefreshed,
    NetworkUp,
    InvalidImage,
    PullFailed,
    PullBackOff,
    Misconfigured { message: String, is_repeat: bool },
    StartFailed { message: String },
    Started { is_restart: bool },
    PostStartEnded { has_failed: bool },
    OpenedPort,
    Became(Health),
    ProbePassed(Probe),
    ProbeFailed { failure: ProbeFailure, is_repeat: bool },
    BecameUnready { failures: u32 },
    KilledByProbe { probe: Probe, failures: u32 },
    Replaced,
    Overdue,
    Stopping,
    PreStopFailed,
    ClosedPort,
    Exited(Exit),
    BackOff { delay: Duration },
}

impl News {
    pub fn may_change_status(&self) -> bool {
        !matches!(
            self,
            News::MountFailed { .. }
                | News::VolumesRefreshed
                | News::Misconfigured { is_repeat: true, .. }
                | News::ProbeFailed { .. }
        )
    }

    /// `container` is its spec, and null for news of the whole pod.
    pub fn announce(&self, container: &Value, pod: &Object, handler: &mut Handler) {
        if let Some(text) = self.in_words(container, pod) {
            handler.witness(pod.key(), text);
        }
        self.events(container, pod).into_iter().for_each(|event| handler.emit(event));
    }

    fn in_words(&self, container: &Value, pod: &Object) -> Option<String> {
        let it = match super::site::specs(pod).count() {
            1 => format!("the container of `{}`", pod.name()),
            _ => format!("container `{}` of `{}`", container["name"].str(), pod.name()),
        };
        let times = |failures: &u32| counted(*failures, "time");
        Some(match self {
            News::MountFailed { is_repeat: false, messages } => {
                let reason = messages.first()?.rsplit(": ").next()?;
                format!("could not mount the volumes of `{}`: {reason}", pod.name())
            }
            News::VolumesRefreshed => {
                format!("brought the mounted files of `{}` up to date", pod.name())
            }
            News::InvalidImage => format!("could not read the image name of {it}"),
            News::PullFailed => format!("could not pull the image for {it}"),
            News::PullBackOff => format!("waits before it pulls the image for {it} again"),
            News::Misconfigured { message, is_repeat: false } => {
                format!("could not create {it}: {message}")
            }
            News::StartFailed { .. } => format!("could not find the command of {it}"),
            News::Started { is_restart: false } => format!("started {it}"),
            News::Started { is_restart: true } => format!("restarted {it}"),
            News::PostStartEnded { has_failed: true } => {
                format!("stops {it}, as its postStart hook failed")
            }
            News::OpenedPort => format!("has {it} up and listening"),
            News::Became(health) => format!("still runs {it}, whose application is now {health}"),
            News::ProbePassed(probe) => format!("saw {it} pass its {probe} probe"),
            News::ProbeFailed { failure, is_repeat: false } => {
                format!("saw {it} fail its {} probe", failure.probe)
            }
            News::BecameUnready { failures } => {
                format!(
                    "counts {it} as not ready, as its readiness probe failed {} in a row",
                    times(failures)
                )
            }
            News::KilledByProbe { probe, failures } => {
                format!("stops {it}, as its {probe} probe failed {} in a row", times(failures))
            }
            News::Overdue => {
                format!("stops `{}`, which has passed its active deadline", pod.name())
            }
            News::PreStopFailed => format!("saw the preStop hook of {it} fail"),
            News::ClosedPort => format!("told {it} to stop, and it closed its port"),
            News::Exited(Exit { reason: OOM_KILLED, .. }) => {
                format!("saw {it} killed for exceeding its memory limit")
            }
            News::Exited(exit) => format!("saw {it} exit with code {}", exit.code),
            News::BackOff { delay } => {
                format!("waits {} s before it restarts {it}", delay.as_secs())
            }
            _ => return None,
        })
    }

    fn events<'a>(&self, container: &Value, pod: &'a Object) -> Vec<Event<'a>> {
        let (name, image) = (container["name"].str(), container["image"].str());
        let normal = |reason, message| Event::normal(pod, reason, message);
        let warning = |reason, message| Event::warning(pod, reason, message);
        let error = |message: &str| warning("Failed", format!("Error: {message}"));
        let killing = |why: &str| {
            vec![normal("Killing", format!("Container {name} {why}, will be restarted"))]
        };
        let pulling = || normal("Pulling", format!("Pulling image {image:?}"));
        let created = || normal("Created", format!("Created container: {name}"));
        let after_pull = |more: Vec<Event<'a>>| {
            let pull = match container["imagePullPolicy"].str() {
                "Always" => vec![
                    pulling(),
                    normal("Pulled", format!("Successfully pulled image {image:?}")),
                ],
                _ => vec![normal(
                    "Pulled",
                    format!("Container image {image:?} already present on machine"),
                )],
            };
            pull.into_iter().chain(more).collect()
        };
        match self {
            News::MountFailed { messages, .. } => {
                messages.iter().map(|it| warning("FailedMount", it.clone())).collect()
            }
            News::InvalidImage => {
                vec![warning("InspectFailed", invalid_image(image)), error("InvalidImageName")]
            }
            News::PullFailed => {
                let failure = format!("Failed to pull image {image:?}: {}", pull_error(image));
                vec![pulling(), warning("Failed", failure), error("ErrImagePull")]
            }
            News::PullBackOff => {
                vec![
                    normal("BackOff", format!("Back-off pulling image {image:?}")),
                    error("ImagePullBackOff"),
                ]
            }
            News::Misconfigured { message, .. } => after_pull(vec![error(message)]),
            News::StartFailed { message } => after_pull(vec![created(), error(message)]),
            News::Started { .. } => {
                after_pull(vec![created(), normal("Started", format!("Started container {name}"))])
            }
            News::PostStartEnded { has_failed: true } => vec![
                warning("FailedPostStartHook", "PostStartHook failed".into()),
                normal("Killing", "FailedPostStartHook".into()),
            ],
            News::ProbeFailed { failure: ProbeFailure { probe, message, .. }, .. } => {
                vec![warning(
                    "Unhealthy",
                    format!("{probe:?} probe failed: {message}").trim_end().into(),
                )]
            }
            News::KilledByProbe { probe, .. } => killing(&format!("failed {probe} probe")),
            News::Overdue => vec![normal("DeadlineExceeded", OVERDUE.into())],
            News::Replaced => killing("definition changed"),
            News::Stopping => vec![normal("Killing", format!("Stopping container {name}"))],
            News::PreStopFailed => vec![warning("FailedPreStopHook", "PreStopHook failed".into())],
            News::BackOff { .. } => {
                let pod = full_name(pod);
                vec![warning(
                    "BackOff",
                    format!("Back-off restarting failed container {name} in pod {pod}"),
                )]
            }
            _ => Vec::new(),
        }
    }
}
