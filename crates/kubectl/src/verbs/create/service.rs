//! `kubectl create service`

use setpoint_api::{Value, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, create_and_print, int_or_string, name, new_object};

pub const COMMAND: KubectlCommand = KubectlCommand {
    aliases: &["svc"],
    summary: "Create a Service for the pods with the label app=NAME",
    subcommands: &[
        KubectlCommand {
            summary: "Create a Service with an address inside the cluster",
            examples: &["web --tcp=80:8080"],
            flags: &[
                &[TCP, Flag::text("clusterip", "The address, or None for a headless Service")],
                COMMON_FLAGS,
            ],
            verb: Some(|call| create_service(call, "ClusterIP")),
            ..KubectlCommand::named("clusterip")
        },
        KubectlCommand {
            summary: "Create a Service that is another name for a host",
            examples: &["db --external-name=db.example.com"],
            flags: &[&[TCP, Flag::text("external-name", "The host's name")], COMMON_FLAGS],
            verb: Some(|call| create_service(call, "ExternalName")),
            ..KubectlCommand::named("externalname")
        },
        KubectlCommand {
            summary: "Create a Service that asks for an address outside the cluster",
            examples: &["web --tcp=80:8080"],
            flags: &[&[TCP], COMMON_FLAGS],
            verb: Some(|call| create_service(call, "LoadBalancer")),
            ..KubectlCommand::named("loadbalancer")
        },
        KubectlCommand {
            summary: "Create a Service with a port on every node",
            examples: &["web --tcp=80:8080 --node-port=30080"],
            flags: &[&[TCP, Flag::integer("node-port", "The port on the nodes")], COMMON_FLAGS],
            verb: Some(|call| create_service(call, "NodePort")),
            ..KubectlCommand::named("nodeport")
        },
    ],
    ..KubectlCommand::named("service")
};

const TCP: Flag = Flag::text("tcp", "The ports, each as PORT or PORT:TARGET_PORT");

fn create_service(call: &mut VerbCall, service_type: &str) -> Result {
    let line = call.line();
    let name = name(&line)?;
    let specifiers = line.list("tcp");
    if service_type == "ExternalName" {
        line.required("external-name")?;
    } else if specifiers.is_empty() && line.text("clusterip") != Some("None") {
        bail!("at least one tcp port specifier must be provided");
    }
    let node_port = line.integer("node-port").filter(|port| *port != 0);
    let mut ports = Vec::new();
    for specifier in specifiers {
        ports.push(port(specifier)?.with("nodePort", node_port));
    }

    let mut service = new_object(call, "Service", name)?;
    service["metadata"]["labels"] = map! { "app" => name };
    service["spec"] = map! { "type" => service_type, "selector" => map! { "app" => name } }
        .with("ports", (!ports.is_empty()).then_some(ports))
        .with("clusterIP", line.text("clusterip"))
        .with("externalName", line.text("external-name"));
    service["status"]["loadBalancer"] = map! {};
    create_and_print(call, service, Some(&format!("failed to create {service_type} service:")))
}

fn port(specifier: &str) -> Result<Value> {
    let (port, target) = specifier.split_once(':').unwrap_or((specifier, specifier));
    let Ok(number) = port.parse::<u16>() else {
        let is_number = port.parse::<u64>().is_ok();
        let reason = if is_number { "value out of range" } else { "invalid syntax" };
        bail!("strconv.ParseUint: parsing {port:?}: {reason}");
    };
    Ok(map! {
        "name" => specifier.replace(':', "-"),
        "port" => i32::from(number),
        "protocol" => "TCP",
        "targetPort" => int_or_string(target),
    })
}
