//! The rules for a container's probes and lifecycle hooks.

use crate::Value;
use crate::kinds::field::Field;

const TIMINGS: [&str; 5] = [
    "initialDelaySeconds",
    "timeoutSeconds",
    "periodSeconds",
    "successThreshold",
    "failureThreshold",
];

pub(super) fn validate(container: &Field, spec: &Value) {
    let hooks = container.at("lifecycle");
    for hook in ["postStart", "preStop"].into_iter().filter_map(|name| hooks.at(name).given()) {
        validate_handler(&hook, spec);
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.at(name).given() else { continue };
        validate_handler(&probe, spec);
        TIMINGS.iter().for_each(|timing| probe.at(timing).not_negative());
        let grace = probe.at("terminationGracePeriodSeconds").given();
        if let Some(grace) = grace.filter(|grace| grace.int() <= 0) {
            grace.invalid("must be greater than 0");
        }
        if name == "readinessProbe" {
            grace.inspect(|grace| grace.invalid("must not be set for readinessProbes"));
        } else if probe["successThreshold"].int() != 1 {
            probe.at("successThreshold").invalid("must be 1");
        }
    }
}

/// Models `validateHandler`.
fn validate_handler(handler: &Field, spec: &Value) {
    let names = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"];
    let mut actions = names.into_iter().filter(|name| !handler[*name].is_null());
    let Some(name) = actions.next() else { return handler.required("must specify a handler type") };
    let action = handler.at(name);
    match name {
        "exec" => {
            action.at("command").require();
        }
        "sleep" => {
            let (seconds, grace) =
                (&action["seconds"], spec["terminationGracePeriodSeconds"].int());
            if !(0..=grace).contains(&seconds.int()) {
                action.showing(seconds).invalid(&format!(
                    "must be non-negative and less than terminationGracePeriodSeconds ({grace})"
                ));
            }
        }
        _ => {
            action.at("port").port_number_or_name();
            action.at("scheme").one_of("HTTP HTTPS");
        }
    }
    for extra in actions {
        handler.at(extra).forbidden("may not specify more than 1 handler type");
    }
}
