//! A namespace, with the quotas and limits that hold in it.

use setpoint_api::{Object, Server, Value};

use super::sheet::{Sheet, date, or, show};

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
    quotas(sheet, &server.list("ResourceQuota", Some(namespace.name())));
    limits(sheet, &server.list("LimitRange", Some(namespace.name())));
}

fn quotas(sheet: &mut Sheet, quotas: &[Object]) {
    sheet.line(0, if quotas.is_empty() { "\nNo resource quota." } else { "\nResource Quotas" });
    for quota in quotas {
        sheet.field(1, "Name", quota.name());
        sheet.optional(1, "Scopes", &quota["spec"]["scopes"]);
        sheet.line(1, "Resource\tUsed\tHard");
        sheet.line(1, "--------\t---\t---");
        for (resource, hard) in quota["status"]["hard"].entries() {
            let used = quota["status"]["used"][resource.as_str()].str();
            sheet.row(1, &[resource, or(used, "0"), &show(hard)]);
        }
    }
}

fn limits(sheet: &mut Sheet, ranges: &[Object]) {
    const BOUNDS: [&str; 5] = ["min", "max", "defaultRequest", "default", "maxLimitRequestRatio"];
    if ranges.is_empty() {
        return sheet.line(0, "\nNo LimitRange resource.");
    }
    sheet.line(0, "\nResource Limits");
    sheet.line(
        0,
        " Type\tResource\tMin\tMax\tDefault Request\tDefault Limit\tMax Limit/Request Ratio",
    );
    sheet.line(
        0,
        " ----\t--------\t---\t---\t---------------\t-------------\t-----------------------",
    );
    for limit in ranges.iter().flat_map(|range| range["spec"]["limits"].items()) {
        let entries = BOUNDS.iter().flat_map(|bound| limit[*bound].entries());
        let resources: Value = entries.cloned().collect();
        for (resource, _) in resources.entries() {
            let amounts = BOUNDS.map(|bound| or(limit[bound][resource.as_str()].str(), "-"));
            sheet.row(0, &[&format!(" {}", limit["type"].str()), resource, &amounts.join("\t")]);
        }
    }
}
