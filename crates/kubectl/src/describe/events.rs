//! The table of events that ends a description.

use setpoint_api::{Object, Server, Time, Value, table};

use super::sheet::{NONE, Sheet, or, sorted};

pub(super) fn describe(sheet: &mut Sheet, object: &Object, server: &dyn Server) {
    let all = server.list("Event", Some(object.namespace()).filter(|name| !name.is_empty()));
    let own = all.iter().filter(|event| is_about(event, object)).map(|event| &**event);
    let events = sorted(own.collect(), &|event| event["lastTimestamp"].str());
    if events.is_empty() {
        return sheet.field(0, "Events", NONE);
    }
    sheet.line(0, "Events:");
    sheet.line(1, "Type\tReason\tAge\tFrom\tMessage");
    sheet.line(1, "----\t------\t----\t----\t-------");
    for event in events {
        let source = or(event["source"]["component"].str(), event["reportingComponent"].str());
        let (age, message) = (age(event, server.now()), event["message"].str().trim());
        sheet.row(1, &[event["type"].str(), event["reason"].str(), &age, source, message]);
    }
}

/// The UID tells an object from an earlier one of its name. A kubelet gives its node's name instead.
fn is_about(event: &Object, object: &Object) -> bool {
    let subject = &event["involvedObject"];
    let uid = subject["uid"].str();
    subject["kind"] == object.kind()
        && subject["name"] == object.name()
        && (uid == object.uid() || (object.kind() == "Node" && uid == object.name()))
}

/// `5s (x3 over 60s)`
pub fn age(event: &Value, now: Time) -> String {
    let first = if event["eventTime"].is_null() { "firstTimestamp" } else { "eventTime" };
    let first = table::since(&event[first], now);
    let (last, count) = match &event["series"] {
        Value::Null if event["count"].int() <= 1 => return first,
        Value::Null => (&event["lastTimestamp"], &event["count"]),
        series => (&series["lastObservedTime"], &series["count"]),
    };
    format!("{} (x{} over {first})", table::since(last, now), count.int())
}
