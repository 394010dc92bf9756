//! The notices, shown when a manifest is applied, about what Setpoint cannot simulate in a pod's
//! containers.

use setpoint_api::typed::{Container, CronJob, PodTemplateSpec, Workload};
use setpoint_api::{Object, Value};
use setpoint_shell::base_name;

use super::app::{AppBehavior, Image, image};
use super::probe::Probe;
use super::resources::container_specs;
use super::shell::launch;

pub fn notices(object: &Object) -> Vec<String> {
    let pod = pod_template(object);
    let mut notices = AppBehavior::default().apply_annotations(pod.metadata().annotations());
    for container in container_specs(pod) {
        let name = container.name();
        if let Some(meant) =
            image::typo_suggestion(container).filter(|_| image::can_pull(container))
        {
            notices.push(format!(
                "Did you mean `{meant}` in the image `{}`? Setpoint has no registry, so it runs anyway. To see a failed pull, put `does-not-exist` in the name.",
                container.image()
            ));
        }
        let probes = Probe::ALL.map(|probe| probe.of(container).exec());
        let hooks =
            [container.lifecycle().post_start().exec(), container.lifecycle().pre_stop().exec()];
        let commands =
            probes.into_iter().chain(hooks).map(|action| launch::words(action.command()));
        let mut unknown: Vec<String> = Vec::new();
        for argv in commands.chain([launch::argv(container, &[])]) {
            let script = launch::inline_script(&argv);
            if let Some(error) = script.as_deref().and_then(launch::first_error) {
                let outcome = if error.is_not_simulated() { "is not run" } else { "will fail" };
                notices.push(format!("A script of container `{name}` {outcome}: {error}."));
                continue;
            }
            let inside = script.into_iter().flatten().flat_map(|statement| statement.programs);
            for program in inside.chain(argv.into_iter().next()) {
                let quoted = format!("`{program}`");
                if !is_understood(&program, container) && !unknown.contains(&quoted) {
                    unknown.push(quoted);
                }
            }
        }
        if !unknown.is_empty() {
            let programs = unknown.join(", ");
            notices.push(format!(
                "Container `{name}` runs what is not simulated: {programs}. Its log says what is assumed instead."
            ));
        }
    }
    notices
}

/// Returns the pod template of a workload or a CronJob. Any other object is read as a pod.
fn pod_template(object: &Object) -> &PodTemplateSpec {
    let job_template = CronJob::of(object).spec().job_template().spec().template().if_set();
    let template = job_template.or(Workload::of(object).spec().template().if_set());
    template.unwrap_or(PodTemplateSpec::of(object))
}

/// Whether the container's image is in the catalogue. Any other image is assumed to be a server.
pub fn has_known_image(container: &Value) -> bool {
    Image::of(Container::of(container)).is_known()
}

fn is_understood(program: &str, container: &Container) -> bool {
    launch::is_simulated(program)
        || program == launch::ENTRY_POINT
        || Image::of(container).lists("servers", base_name(program))
}
