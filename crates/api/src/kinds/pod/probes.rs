//! Validation of a container's probes and lifecycle hooks.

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
    let hooks = container.child("lifecycle");
    for hook in
        ["postStart", "preStop"].into_iter().filter_map(|name| hooks.child(name).if_present())
    {
        validate_handler(&hook, spec);
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.child(name).if_present() else { continue };
        validate_handler(&probe, spec);
        TIMINGS.iter().for_each(|timing| probe.child(timing).check_non_negative());
        let grace = probe.child("terminationGracePeriodSeconds").if_present();
        if let Some(grace) = grace.filter(|grace| grace.int() <= 0) {
            grace.invalid("must be greater than 0");
        }
        if name == "readinessProbe" {
            grace.inspect(|grace| grace.invalid("must not be set for readinessProbes"));
        } else if probe["successThreshold"].int() != 1 {
            probe.child("successThreshold").invalid("must be 1");
        }
    }
}

/// Models `validateHandler`.
fn validate_handler(handler: &Field, spec: &Value) {
    let names = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"];
    let mut actions = names.into_iter().filter(|name| !handler[*name].is_null());
    let Some(name) = actions.next() else { return handler.required("must specify a handler type") };
    let action = handler.child(name);
    match name {
        "exec" => {
            action.child("command").require();
        }
        "sleep" => {
            let seconds = &action["seconds"];
            let grace = spec["terminationGracePeriodSeconds"].int();
            if !(0..=grace).contains(&seconds.int()) {
                action.with_value(seconds).invalid(&format!(
                    "must be non-negative and less than terminationGracePeriodSeconds ({grace})"
                ));
            }
        }
        _ => {
            action.child("port").check_port_number_or_name();
            action.child("scheme").check_one_of(&["HTTP", "HTTPS"]);
        }
    }
    for extra in actions {
        handler.child(extra).forbidden("may not specify more than 1 handler type");
    }
}
