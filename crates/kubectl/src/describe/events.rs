//! The table of events that ends a description.

use setpoint_api::{Object, Server, Time, Value, table};

use super::prefix_writer::{NONE, PrefixWriter, non_empty_or, sorted};

pub(super) fn describe(writer: &mut PrefixWriter, object: &Object, server: &mut dyn Server) {
    let all = server.list("Event", Some(object.namespace()).filter(|name| !name.is_empty()));
    let own = all.iter().filter(|event| is_about(event, object)).map(|event| &**event);
    let events = sorted(own.collect(), &|event| event["lastTimestamp"].str());
    if events.is_empty() {
        return writer.field(0, "Events", NONE);
    }
    writer.line(0, "Events:");
    writer.line(1, "Type\tReason\tAge\tFrom\tMessage");
    writer.line(1, "----\t------\t----\t----\t-------");
    for event in events {
        let source =
            non_empty_or(event["source"]["component"].str(), event["reportingComponent"].str());
        let age = age(event, server.now());
        let message = event["message"].str().trim();
        writer.row(1, &[event["type"].str(), event["reason"].str(), &age, source, message]);
    }
}

/// Whether the event is about this object. The UID distinguishes it from an earlier object with the
/// same name. A kubelet sets the UID to its node's name instead.
fn is_about(event: &Object, object: &Object) -> bool {
    let subject = &event["involvedObject"];
    let uid = subject["uid"].str();
    subject["kind"] == object["kind"]
        && subject["name"] == object.name()
        && (uid == object.uid() || (object.kind() == "Node" && uid == object.name()))
}

/// Formats an event's age, such as `5s (x3 over 60s)`.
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
