//! Describes the containers of a pod or a pod template.

use setpoint_api::quantity::Quantity;
use setpoint_api::{Value, json};

use super::prefix_writer::{
    NONE, PrefixWriter, date, format_bool, format_value, non_empty_or, sorted_by, surround,
};

/// `pod` is `Null` for a template, which has no statuses and no fields to refer to.
pub fn describe_all(writer: &mut PrefixWriter, level: usize, spec: &Value, pod: &Value) {
    for (title, field, statuses) in [
        ("Init Containers:", "initContainers", "initContainerStatuses"),
        ("Containers:", "containers", "containerStatuses"),
        ("Ephemeral Containers:", "ephemeralContainers", "ephemeralContainerStatuses"),
    ] {
        if !spec[field].items().is_empty() {
            writer.line(level, title);
        }
        for container in spec[field].items() {
            let name = container["name"].str();
            writer.line(1, &format!("{}{name}:", " ".repeat(level)));
            describe(writer, container, pod["status"][statuses].find("name", name), pod);
        }
    }
}

fn describe(writer: &mut PrefixWriter, container: &Value, status: &Value, pod: &Value) {
    if !status.is_null() {
        writer.field(2, "Container ID", status["containerID"].str());
    }
    writer.field(2, "Image", container["image"].str());
    if !status.is_null() {
        writer.field(2, "Image ID", status["imageID"].str());
    }
    ports(writer, "Port", container["ports"].items(), "containerPort");
    ports(writer, "Host Port", container["ports"].items(), "hostPort");
    let seccomp = &container["securityContext"]["seccompProfile"];
    writer.optional(2, "SeccompProfile", &seccomp["type"]);
    writer.optional(3, "LocalhostProfile", &seccomp["localhostProfile"]);
    words(writer, "Command:", container["command"].items());
    words(writer, "Args:", container["args"].items());
    if !status.is_null() {
        state(writer, "State", &status["state"]);
        if !status["lastState"]["terminated"].is_null() {
            state(writer, "Last State", &status["lastState"]);
        }
        writer.field(2, "Ready", if status["ready"].is_true() { "True" } else { "False" });
        writer.field(2, "Restart Count", &status["restartCount"].int().to_string());
    }
    resources(writer, 2, &container["resources"]);
    probe(writer, "Liveness", &container["livenessProbe"]);
    probe(writer, "Readiness", &container["readinessProbe"]);
    probe(writer, "Startup", &container["startupProbe"]);
    environment_sources(writer, container["envFrom"].items());
    for variable in writer.section(2, "Environment", &container["env"]) {
        writer.field(3, variable["name"].str(), &variable_value(variable, container, pod));
    }
    mounts(writer, container);
}

pub fn resources(writer: &mut PrefixWriter, level: usize, resources: &Value) {
    writer.amounts(level, "Limits", &resources["limits"]);
    writer.amounts(level, "Requests", &resources["requests"]);
}

fn ports(writer: &mut PrefixWriter, title: &str, ports: &[Value], number: &str) {
    let shown = ports.iter().map(|port| {
        let name = surround(" (", port["name"].str(), ")");
        format!("{}/{}{name}", port[number].int(), port["protocol"].str())
    });
    let title = format!("{title}{}", if ports.len() > 1 { "s" } else { "" });
    writer.field(2, &title, non_empty_or(&Vec::from_iter(shown).join(", "), NONE));
}

fn words(writer: &mut PrefixWriter, title: &str, words: &[Value]) {
    if !words.is_empty() {
        writer.line(2, title);
    }
    for line in words.iter().flat_map(|word| word.str().split('\n')) {
        writer.line(3, line);
    }
}

fn state(writer: &mut PrefixWriter, title: &str, state: &Value) {
    if let Some(running) = state.get("running") {
        writer.field(2, title, "Running");
        writer.field(3, "Started", &date(&running["startedAt"]));
    } else if let Some(ended) = state.get("terminated") {
        writer.field(2, title, "Terminated");
        writer.optional(3, "Reason", &ended["reason"]);
        writer.optional(3, "Message", &ended["message"]);
        writer.field(3, "Exit Code", &ended["exitCode"].int().to_string());
        writer.optional(3, "Signal", &ended["signal"]);
        writer.field(3, "Started", &date(&ended["startedAt"]));
        writer.field(3, "Finished", &date(&ended["finishedAt"]));
    } else {
        writer.field(2, title, "Waiting");
        writer.optional(3, "Reason", &state["waiting"]["reason"]);
    }
}

fn probe(writer: &mut PrefixWriter, title: &str, probe: &Value) {
    let address =
        |action: &Value| format!("{}:{}", action["host"].str(), format_value(&action["port"]));
    let action = if let Some(exec) = probe.get("exec") {
        format!("exec {}", json::go_style(&exec["command"]))
    } else if let Some(http) = probe.get("httpGet") {
        let scheme = http["scheme"].str().to_ascii_lowercase();
        let path = http["path"].str();
        format!("http-get {scheme}://{}{}", address(http), url_path(path))
    } else if let Some(socket) = probe.get("tcpSocket") {
        format!("tcp-socket {}", address(socket))
    } else if let Some(grpc) = probe.get("grpc") {
        format!("grpc <pod>:{} {}", grpc["port"].int(), grpc["service"].str())
    } else {
        return;
    };
    let [delay, timeout, period] =
        ["initialDelaySeconds", "timeoutSeconds", "periodSeconds"].map(|field| probe[field].int());
    let success = probe["successThreshold"].int();
    let failure = probe["failureThreshold"].int();
    let timing = format!("delay={delay}s timeout={timeout}s period={period}s");
    writer.field(2, title, &format!("{action} {timing} #success={success} #failure={failure}"));
}

/// Escapes a probe's path. kubectl treats a query as part of the path, and so escapes its `?`.
fn url_path(path: &str) -> String {
    let escaped = path.strip_prefix('/').unwrap_or(path).bytes().map(|byte| {
        let is_safe = byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
        if is_safe { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    });
    format!("/{}", String::from_iter(escaped))
}

fn environment_sources(writer: &mut PrefixWriter, sources: &[Value]) {
    if !sources.is_empty() {
        writer.line(2, "Environment Variables from:");
    }
    for source in sources {
        let (kind, reference) = match source.get("configMapRef") {
            Some(reference) => ("ConfigMap", reference),
            None => ("Secret", &source["secretRef"]),
        };
        let name = reference["name"].str();
        let optional = format_bool(&reference["optional"]);
        let prefix = surround(" with prefix '", source["prefix"].str(), "'");
        writer.line(3, &format!("{name}\t{kind}{prefix}\tOptional: {optional}"));
    }
}

fn variable_value(variable: &Value, container: &Value, pod: &Value) -> String {
    let from = &variable["valueFrom"];
    let key_in = |source: &str, reference: &Value| {
        let key = reference["key"].str();
        let name = reference["name"].str();
        let optional = format_bool(&reference["optional"]);
        format!("<set to the key '{key}' {source} '{name}'>\tOptional: {optional}")
    };
    if let Some(field) = from.get("fieldRef") {
        let path = field["fieldPath"].str();
        format!("{} ({}:{path})", metadata_field(pod, path), field["apiVersion"].str())
    } else if let Some(field) = from.get("resourceFieldRef") {
        format!("{} ({})", resource_amount(container, field), field["resource"].str())
    } else if let Some(reference) = from.get("secretKeyRef") {
        key_in("in secret", reference)
    } else if let Some(reference) = from.get("configMapKeyRef") {
        key_in("of config map", reference)
    } else {
        variable["value"].str().replace('\n', "\n\t")
    }
}

/// kubectl resolves only paths into the metadata: `metadata.name`, `metadata.labels['app']`.
fn metadata_field<'a>(pod: &'a Value, path: &str) -> &'a str {
    let Some(field) = path.strip_prefix("metadata.") else { return "" };
    match field.split_once("['") {
        Some((map, key)) => pod["metadata"][map][key.trim_end_matches("']")].str(),
        None => pod["metadata"][field].str(),
    }
}

fn resource_amount(container: &Value, reference: &Value) -> String {
    let (bound, resource) = reference["resource"].str().split_once('.').unwrap_or_default();
    let millis = |field: &Value| Quantity::of(field).unwrap_or_default().millis().unsigned_abs();
    let divisor = Some(millis(&reference["divisor"])).filter(|millis| *millis > 0).unwrap_or(1000);
    match millis(&container["resources"][bound][resource]).div_ceil(divisor) {
        0 if bound == "limits" && matches!(resource, "cpu" | "memory") => "node allocatable".into(),
        amount => amount.to_string(),
    }
}

fn mounts(writer: &mut PrefixWriter, container: &Value) {
    writer.section(2, "Mounts", &container["volumeMounts"]);
    for mount in sorted_by(&container["volumeMounts"], "mountPath") {
        let path = mount["mountPath"].str();
        let volume = mount["name"].str();
        let access = if mount["readOnly"].is_true() { "ro" } else { "rw" };
        let sub_path = surround(",path=\"", mount["subPath"].str(), "\"");
        writer.line(3, &format!("{path} from {volume} ({access}{sub_path})"));
    }
    if !container["volumeDevices"].items().is_empty() {
        writer.line(2, "Devices:");
    }
    for device in sorted_by(&container["volumeDevices"], "devicePath") {
        writer.line(3, &format!("{} from {}", device["devicePath"].str(), device["name"].str()));
    }
}
