//! The rules for containers. Models `validateContainers` and `validateInitContainers`.

use super::spec::validate_user_ids;
use super::{probes, resources, volumes};
use crate::kinds::field::Field;
use crate::kinds::network::PROTOCOLS;
use crate::{Value, names};

const ENV_FIELDS: &str = "metadata.name metadata.namespace metadata.uid spec.nodeName \
    spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs";
const ENV_RESOURCES: &str = "limits.cpu limits.ephemeral-storage limits.memory requests.cpu \
    requests.ephemeral-storage requests.memory";
/// Fields that the downward API knows, but not as variables.
const OTHER_FIELDS: &str =
    "metadata.annotations metadata.labels spec.restartPolicy spec.schedulerName status.phase";

pub(super) fn validate(spec: &Field) {
    let containers = spec.at("containers");
    containers.require();
    for container in containers.each() {
        validate_container(&container, spec);
        container.unique("name");
        probes::validate(&container, spec);
    }
    validate_host_ports(&containers);

    for container in spec.at("initContainers").each() {
        validate_container(&container, spec);
        if containers.find("name", container["name"].str()).is_null() {
            container.unique("name");
        } else {
            container.at("name").duplicate();
        }
        if container["restartPolicy"] == "Always" {
            probes::validate(&container, spec);
            continue;
        }
        for name in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            if let Some(field) = container.at(name).given() {
                field.forbidden("may not be set for init containers without restartPolicy=Always");
            }
        }
    }
}

fn validate_container(container: &Field, spec: &Value) {
    container.at("name").require_name(names::dns_label);
    container.at("image").require();
    container.at("terminationMessagePolicy").one_of("File FallbackToLogsOnError");
    container.at("ports").each().for_each(|port| validate_port(&port));
    container.at("env").each().for_each(|variable| validate_variable(&variable));
    validate_env_sources(&container.at("envFrom"));
    volumes::validate_mounts(&container.at("volumeMounts"), &spec["volumes"]);
    container.at("imagePullPolicy").one_of("Always IfNotPresent Never");
    resources::validate(&container.at("resources"));
    validate_user_ids(&container.at("securityContext"));
}

fn validate_port(port: &Field) {
    port.at("name").follows_if_given(names::port_name);
    port.unique("name");
    match port.at("containerPort") {
        number if number.int() == 0 => number.required(""),
        number => number.port_number(),
    }
    port.at("hostPort").given().inspect(Field::port_number);
    port.at("protocol").one_of(PROTOCOLS);
}

fn validate_host_ports(containers: &Field) {
    let mut taken = Vec::new();
    for container in containers.each() {
        for port in container.at("ports").each() {
            let Some(number) = port.at("hostPort").given() else { continue };
            let (protocol, ip) = (port["protocol"].str(), port["hostIP"].str());
            let address = Value::from(format!("{protocol}/{ip}/{}", number.int()));
            if taken.contains(&address) {
                number.showing(&address).duplicate();
            }
            taken.push(address);
        }
    }
}

fn variable_name(name: &str) -> Vec<String> {
    let rule = "a valid environment variable name must consist only of printable ASCII characters \
        other than '='";
    let fits = name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=');
    (!fits).then(|| rule.into()).into_iter().collect()
}

fn validate_variable(variable: &Field) {
    variable.at("name").require_name(variable_name);
    let Some(source) = variable.at("valueFrom").given() else { return };
    source.at("fieldRef").given().inspect(|it| validate_field_path(&it.at("fieldPath")));
    if let Some(reference) = source.at("resourceFieldRef").given() {
        let resource = reference.at("resource");
        if resource.require() && !resource.str().contains(".hugepages-") {
            resource.one_of(ENV_RESOURCES);
        }
    }
    for reference in ["configMapKeyRef", "secretKeyRef"] {
        if let Some(reference) = source.at(reference).given() {
            reference.at("name").follows(names::dns_subdomain);
            reference.at("key").require_name(names::config_key);
        }
    }
    let problem = match source.entries().len() {
        0 => {
            "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or \
             `secretKeyRef`"
        }
        _ if !variable["value"].is_null() => "may not be specified when `value` is not empty",
        1 => return,
        _ => "may not have more than one field specified at a time",
    };
    source.invalid_as("\"\"", problem);
}

fn validate_field_path(path: &Field) {
    let is_entry_of = |map| path.str().starts_with(map) && path.str().ends_with("']");
    if !path.require() || is_entry_of("metadata.labels['") || is_entry_of("metadata.annotations['")
    {
        return;
    }
    if ENV_FIELDS.split(' ').chain(OTHER_FIELDS.split(' ')).any(|known| path.str() == known) {
        path.one_of(ENV_FIELDS);
    } else {
        let cause = format!("field label not supported: {}", path.str());
        path.invalid(&format!("error converting fieldPath: {cause}"));
    }
}

fn validate_env_sources(sources: &Field) {
    for source in sources.each() {
        source.at("prefix").follows(variable_name);
        let references = ["configMapRef", "secretRef"].map(|name| source.at(name).given());
        for reference in references.iter().flatten() {
            reference.at("name").require_name(names::dns_subdomain);
        }
        let problem = match references {
            [None, None] => "must specify one of: `configMapRef` or `secretRef`",
            [Some(_), Some(_)] => "may not have more than one field specified at a time",
            _ => continue,
        };
        sources.invalid_as("\"\"", problem);
    }
}
