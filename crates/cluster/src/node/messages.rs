//! The messages of the kubelet and the container runtime that show in more than one place.

use setpoint_api::Object;

pub const DEADLINE_EXCEEDED_MESSAGE: &str =
    "Pod was active on the node longer than the specified deadline";

pub fn start_error(program: &str) -> String {
    format!("failed to create containerd task: OCI runtime create failed: {}", not_in_path(program))
}

pub fn not_in_path(program: &str) -> String {
    format!(
        "unable to start container process: exec: {program:?}: executable file not found in $PATH"
    )
}

pub fn invalid_image(image: &str) -> String {
    let reason = format!("couldn't parse image name {image:?}: invalid reference format");
    format!("Failed to apply default image tag {image:?}: {reason}")
}

pub fn pull_error(image: &str) -> String {
    format!("failed to pull and unpack image {image:?}: not found")
}

pub fn full_name(pod: &Object) -> String {
    format!("{}_{}({})", pod.name(), pod.namespace(), pod.uid())
}
