//! The describers for Namespaces, ResourceQuotas and LimitRanges.

use setpoint_api::{Object, Server, Value};

use super::prefix_writer::{PrefixWriter, date, format_value, non_empty_or, sorted};

pub fn describe(writer: &mut PrefixWriter, namespace: &Object, server: &mut dyn Server) {
    writer.labels_and_annotations(namespace);
    writer.field(0, "Status", namespace["status"]["phase"].str());
    let conditions = namespace["status"]["conditions"].items();
    if !conditions.is_empty() {
        writer.line(0, "Conditions:");
        writer.header(1, "Type\tStatus\tLastTransitionTime\tReason\tMessage");
    }
    for condition in conditions {
        let [kind, status, reason, message] =
            ["type", "status", "reason", "message"].map(|field| condition[field].str());
        writer.row(1, &[kind, status, &date(&condition["lastTransitionTime"]), reason, message]);
    }
    let quotas = server.list("ResourceQuota", Some(namespace.name()));
    writer.line(0, if quotas.is_empty() { "\nNo resource quota." } else { "\nResource Quotas" });
    for quota in &quotas {
        writer.field(1, "Name", quota.name());
        usage(writer, 1, quota, "--------\t---\t---");
    }
    let ranges = server.list("LimitRange", Some(namespace.name()));
    if ranges.is_empty() {
        return writer.line(0, "\nNo LimitRange resource.");
    }
    writer.line(0, "\nResource Limits");
    limits_table(writer, " ", &ranges);
}

pub fn quota(writer: &mut PrefixWriter, quota: &Object, _: &mut dyn Server) {
    writer.field(0, "Namespace", quota.namespace());
    usage(writer, 0, quota, "--------\t----\t----");
}

pub fn limit_range(writer: &mut PrefixWriter, range: &Object, _: &mut dyn Server) {
    writer.field(0, "Namespace", range.namespace());
    limits_table(writer, "", std::slice::from_ref(range));
}

fn usage(writer: &mut PrefixWriter, level: usize, quota: &Object, rule: &str) {
    let scopes = sorted(quota["spec"]["scopes"].items().iter().collect(), &|scope| scope.str());
    let scopes = Vec::from_iter(scopes.into_iter().map(Value::str));
    if !scopes.is_empty() {
        writer.field(level, "Scopes", &scopes.join(", "));
    }
    for meaning in scopes.into_iter().filter_map(meaning_of) {
        writer.line(level, &format!("{}* {meaning}", if level == 0 { " " } else { "" }));
    }
    writer.line(level, "Resource\tUsed\tHard");
    writer.line(level, rule);
    for (resource, hard) in quota["status"]["hard"].entries() {
        let used = quota["status"]["used"][resource.as_str()].str();
        writer.row(level, &[resource, non_empty_or(used, "0"), &format_value(hard)]);
    }
}

fn meaning_of(scope: &str) -> Option<&'static str> {
    Some(match scope {
        "Terminating" => {
            "Matches all pods that have an active deadline. These pods have a limited lifespan on \
             a node before being actively terminated by the system."
        }
        "NotTerminating" => {
            "Matches all pods that do not have an active deadline. These pods usually include \
             long running pods whose container command is not expected to terminate."
        }
        "BestEffort" => {
            "Matches all pods that do not have resource requirements set. These pods have a best \
             effort quality of service."
        }
        "NotBestEffort" => {
            "Matches all pods that have at least one resource requirement set. These pods have a \
             burstable or guaranteed quality of service."
        }
        _ => return None,
    })
}

fn limits_table(writer: &mut PrefixWriter, indent: &str, ranges: &[Object]) {
    const BOUNDS: [&str; 5] = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];
    const TITLES: &str =
        "Type\tResource\tMin\tMax\tDefault Request\tDefault Limit\tMax Limit/Request Ratio";
    writer.line(0, &format!("{indent}{TITLES}"));
    writer.line(0, &format!("{indent}{}", TITLES.replace(|letter| letter != '\t', "-")));
    for limit in ranges.iter().flat_map(|range| range["spec"]["limits"].items()) {
        let entries = BOUNDS.iter().flat_map(|bound| limit[*bound].entries());
        let resources: Value = entries.collect();
        for (resource, _) in resources.entries() {
            let amounts =
                BOUNDS.map(|bound| non_empty_or(limit[bound][resource.as_str()].str(), "-"));
            let limit_type = format!("{indent}{}", limit["type"].str());
            writer.row(0, &[&limit_type, resource, &amounts.join("\t")]);
        }
    }
}
