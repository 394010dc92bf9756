//! Tells of each step in a container's life: to Kubernetes as Events, to the learner in the journal.

use setpoint_api::Object;

use super::container::{Container, News};
use super::status::{full_name, pull_error};
use crate::apiserver::Event;
use crate::runtime::Handler;

pub fn announce(news: &News, container: &Container, pod: &Object, handler: &mut Handler) {
    let (name, image) = (container.name(), container.spec["image"].str());
    let normal = |reason, message| Event::normal(pod, reason, message);
    let warning = |reason, message| Event::warning(pod, reason, message);
    let it = match pod["spec"]["containers"].items() {
        [_] => format!("the container of `{}`", pod.name()),
        _ => format!("container `{name}` of `{}`", pod.name()),
    };
    let pulling = || normal("Pulling", format!("Pulling image {image:?}"));

    let (text, events) = match news {
        News::Started { is_restart } => {
            let mut events = match container.spec["imagePullPolicy"].str() {
                "Always" => vec![
                    pulling(),
                    normal("Pulled", format!("Successfully pulled image {image:?}")),
                ],
                _ => vec![normal(
                    "Pulled",
                    format!("Container image {image:?} already present on machine"),
                )],
            };
            events.push(normal("Created", format!("Created container: {name}")));
            events.push(normal("Started", format!("Started container {name}")));
            (format!("{} {it}", if *is_restart { "restarted" } else { "started" }), events)
        }
        News::PassedProbe => (format!("saw {it} pass its readiness probe"), Vec::new()),
        News::ClosedPort => (format!("told {it} to stop, and it closed its port"), Vec::new()),
        News::Exited { code } => (format!("saw {it} exit with code {code}"), Vec::new()),
        News::BackOff { delay } => {
            let message =
                format!("Back-off restarting failed container {name} in pod {}", full_name(pod));
            (
                format!("waits {} s before it restarts {it}", delay.as_secs()),
                vec![warning("BackOff", message)],
            )
        }
        News::PullFailed => {
            let failure =
                warning("Failed", format!("Failed to pull image {image:?}: {}", pull_error(image)));
            (
                format!("could not pull the image for {it}"),
                vec![pulling(), failure, warning("Failed", "Error: ErrImagePull".into())],
            )
        }
        News::PullBackOff => {
            let events = vec![
                normal("BackOff", format!("Back-off pulling image {image:?}")),
                warning("Failed", "Error: ImagePullBackOff".into()),
            ];
            (format!("waits before it pulls the image for {it} again"), events)
        }
    };
    handler.witness(pod.key(), text);
    events.into_iter().for_each(|event| handler.emit(event));
}
