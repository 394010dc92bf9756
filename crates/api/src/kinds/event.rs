//! The Event kind: its validation and columns.

use std::time::Duration;

use super::field::Field;
use super::{EVENT, Kind};
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::table::since;
use crate::{Object, Time, Value, names};

/// How long the API server keeps an Event after its last write.
pub const EVENT_TTL: Duration = Duration::from_secs(3600);

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["ev"]),
        name_rule: names::path_segment,
        rules,
        columns: &[
            Always("LAST SEEN"),
            Always("TYPE"),
            Always("REASON"),
            Always("OBJECT"),
            Wide("SUBOBJECT"),
            Wide("SOURCE"),
            Always("MESSAGE"),
            Wide("FIRST SEEN"),
            Wide("COUNT"),
            Wide("NAME"),
        ],
        cells,
        ..Kind::new("v1", EVENT, "events")
    }
}

/// An Event must be in its involved object's namespace, or in `default` if that object has none.
fn rules(event: &Field, _: Option<&Value>) {
    let involved = event.child("involvedObject");
    let namespace = involved["namespace"].as_str().unwrap_or("default");
    if event["eventTime"].is_null() && event["metadata"]["namespace"] != namespace {
        involved.child("namespace").invalid("does not match event.namespace");
    }
}

/// Models `printEvent`. Events of the newer style keep the same facts in other fields.
fn cells(event: &Object, now: Time) -> Vec<String> {
    let series = &event["series"];
    let source = &event["source"];
    let involved = &event["involvedObject"];
    let first_seen = first_non_null(&event["firstTimestamp"], &event["eventTime"]);
    let last_seen = first_non_null(
        &series["lastObservedTime"],
        first_non_null(&event["lastTimestamp"], first_seen),
    );
    let component = first_non_null(&source["component"], &event["reportingComponent"]);
    let host = first_non_null(&source["host"], &event["reportingInstance"]);
    vec![
        since(last_seen, now),
        event["type"].str().into(),
        event["reason"].str().into(),
        joined(&involved["kind"].str().to_ascii_lowercase(), "/", involved["name"].str()),
        involved["fieldPath"].str().into(),
        joined(component.str(), ", ", host.str()),
        event["message"].str().trim().into(),
        since(first_seen, now),
        first_non_null(&series["count"], &event["count"]).as_int().unwrap_or(1).to_string(),
        event.name().into(),
    ]
}

fn first_non_null<'a>(preferred: &'a Value, otherwise: &'a Value) -> &'a Value {
    if preferred.is_null() { otherwise } else { preferred }
}

fn joined(head: &str, separator: &str, tail: &str) -> String {
    if tail.is_empty() { head.into() } else { format!("{head}{separator}{tail}") }
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn an_event_is_listed_by_when_it_was_last_seen() {
        let body = "{type: Normal, reason: Pulled, message: 'Done ', count: 2, \
            involvedObject: {kind: Pod, name: a}, source: {component: kubelet, host: node-1}, \
            firstTimestamp: '2026-01-01T00:00:00Z', lastTimestamp: '2026-01-01T00:00:55Z'}";
        let event = create(&manifest("v1", "Event", body)).unwrap();
        assert_eq!(row(&event), "5s|Normal|Pulled|pod/a||kubelet, node-1|Done|60s|2|web");
    }
}
