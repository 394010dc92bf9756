//! A namespace, and the quotas and limits that hold in it.

use setpoint_api::{Object, Server, Value};

use super::sheet::{Sheet, date, or, show, sorted};

pub fn describe(sheet: &mut Sheet, namespace: &Object, server: &dyn Server) {
    sheet.labels_and_annotations(namespace);
    sheet.field(0, "Status", namespace["status"]["phase"].str());
    let conditions = namespace["status"]["conditions"].items();
    if !conditions.is_empty() {
        sheet.line(0, "Conditions:");
        sheet.header(1, "Type\tStatus\tLastTransitionTime\tReason\tMessage");
    }
    for condition in conditions {
        let [kind, status, reason, message] =
            ["type", "status", "reason", "message"].map(|field| condition[field].str());
        sheet.row(1, &[kind, status, &date(&condition["lastTransitionTime"]), reason, message]);
    }
    let quotas = server.list("ResourceQuota", Some(namespace.name()));
    sheet.line(0, if quotas.is_empty() { "\nNo resource quota." } else { "\nResource Quotas" });
    for quota in &quotas {
        sheet.field(1, "Name", quota.name());
        usage(sheet, 1, quota, "--------\t---\t---");
    }
    let ranges = server.list("LimitRange", Some(namespace.name()));
    if ranges.is_empty() {
        return sheet.line(0, "\nNo LimitRange resource.");
    }
    sheet.line(0, "\nResource Limits");
    bounds(sheet, " ", &ranges);
}

pub fn quota(sheet: &mut Sheet, quota: &Object, _: &dyn Server) {
    sheet.field(0, "Namespace", quota.namespace());
    usage(sheet, 0, quota, "--------\t----\t----");
}

pub fn limit_range(sheet: &mut Sheet, range: &Object, _: &dyn Server) {
    sheet.field(0, "Namespace", range.namespace());
    bounds(sheet, "", std::slice::from_ref(range));
}

fn usage(sheet: &mut Sheet, level: usize, quota: &Object, rule: &str) {
    let scopes = sorted(quota["spec"]["scopes"].items().iter().collect(), &|scope| scope.str());
    let scopes = Vec::from_iter(scopes.into_iter().map(Value::str));
    if !scopes.is_empty() {
        sheet.field(level, "Scopes", &scopes.join(", "));
    }
    for meaning in scopes.into_iter().filter_map(meaning_of) {
        sheet.line(level, &format!("{}* {meaning}", if level == 0 { " " } else { "" }));
    }
    sheet.line(level, "Resource\tUsed\tHard");
    sheet.line(level, rule);
    for (resource, hard) in quota["status"]["hard"].entries() {
        let used = quota["status"]["used"][resource.as_str()].str();
        sheet.row(level, &[resource, or(used, "0"), &show(hard)]);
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

fn bounds(sheet: &mut Sheet, indent: &str, ranges: &[Object]) {
    const BOUNDS: [&str; 5] = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];
    const TITLES: &str =
        "Type\tResource\tMin\tMax\tDefault Request\tDefault Limit\tMax Limit/Request Ratio";
    sheet.line(0, &format!("{indent}{TITLES}"));
    sheet.line(0, &format!("{indent}{}", TITLES.replace(|letter| letter != '\t', "-")));
    for limit in ranges.iter().flat_map(|range| range["spec"]["limits"].items()) {
        let entries = BOUNDS.iter().flat_map(|bound| limit[*bound].entries());
        let resources: Value = entries.collect();
        for (resource, _) in resources.entries() {
            let amounts = BOUNDS.map(|bound| or(limit[bound][resource.as_str()].str(), "-"));
            let sort = format!("{indent}{}", limit["type"].str());
            sheet.row(0, &[&sort, resource, &amounts.join("\t")]);
        }
    }
}
