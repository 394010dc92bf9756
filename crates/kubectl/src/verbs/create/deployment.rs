//! `kubectl create deployment`

use setpoint_api::{Value, list, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, create_and_print, name, new_object};

pub const COMMAND: KubectlCommand = KubectlCommand {
    aliases: &["deploy"],
    summary: "Create a Deployment whose pods have the label app=NAME",
    examples: &["web --image=nginx:1.27 --replicas=3", "idle --image=busybox -- sleep 3600"],
    flags: &[
        &[
            Flag::text("image", "The image to run. Several make several containers"),
            Flag::integer("replicas", "How many pods (default 1)").short('r'),
            Flag::integer("port", "The port that the first container listens on"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_deployment),
    ..KubectlCommand::named("deployment")
};

fn create_deployment(call: &mut VerbCall) -> Result {
    let line = call.line();
    line.required("image")?;
    let name = name(&line)?;
    let mut containers: Vec<Value> = line.list("image").into_iter().map(container).collect();
    let command: Vec<Value> = line.args.iter().skip(1).map(|word| word.as_str().into()).collect();
    if containers.len() > 1 && !command.is_empty() {
        bail!("cannot specify multiple --image options and command");
    }
    if let Some(first) = containers.first_mut() {
        let port = line.integer("port").filter(|port| *port >= 0);
        first.set("ports", port.map(|port| list![map! { "containerPort" => port }]));
        first.set("command", (!command.is_empty()).then_some(command));
    }

    let labels = map! { "app" => name };
    let mut deployment = new_object(call, "Deployment", name)?.with("status", map! {});
    deployment["metadata"]["labels"] = labels.clone();
    deployment["spec"] = map! {
        "replicas" => line.integer("replicas").unwrap_or(1),
        "selector" => map! { "matchLabels" => &labels },
        "strategy" => map! {},
        "template" => map! {
            "metadata" => map! { "labels" => labels },
            "spec" => map! { "containers" => containers },
        },
    };
    create_and_print(call, deployment, Some("failed to create deployment:"))
}

/// Returns a container named after its image: `example.com/my_app:2` gives `my-app`.
fn container(image: &str) -> Value {
    let last_part = image.rsplit('/').next().unwrap_or(image);
    let name = last_part.split([':', '@']).next().unwrap_or(last_part);
    let name = name.to_ascii_lowercase().replace(['_', '.'], "-");
    map! { "name" => name, "image" => image, "resources" => map! {} }
}
