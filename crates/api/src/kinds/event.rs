//! Event.

use super::field::Field;
use super::{EVENT, Kind};
use crate::table::since;
use crate::{Object, Time, Value, names};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "ev".into(),
        name_rule: names::path_segment,
        rules,
        columns: "LAST SEEN,TYPE,REASON,OBJECT,*SUBOBJECT,*SOURCE,MESSAGE,*FIRST SEEN,*COUNT,*NAME",
        cells,
        ..Kind::new("v1", EVENT, "events")
    }
}

/// An event lives beside its subject, or in `default` if that has no namespace.
fn rules(event: &Field, _: Option<&Value>) {
    let subject = event.at("involvedObject");
    let home = subject["namespace"].as_str().unwrap_or("default");
    if event["eventTime"].is_null() && event["metadata"]["namespace"] != home {
        subject.at("namespace").invalid("does not match event.namespace");
    }
}

/// Models `printEvent`. Events of the newer style keep the same facts in other fields.
fn cells(event: &Object, now: Time) -> Vec<String> {
    let (series, source, subject) = (&event["series"], &event["source"], &event["involvedObject"]);
    let first_seen = either(&event["firstTimestamp"], &event["eventTime"]);
    let last_seen =
        either(&series["lastObservedTime"], either(&event["lastTimestamp"], first_seen));
    let component = either(&source["component"], &event["reportingComponent"]);
    let host = either(&source["host"], &event["reportingInstance"]);
    vec![
        since(last_seen, now),
        event["type"].str().into(),
        event["reason"].str().into(),
        joined(&subject["kind"].str().to_ascii_lowercase(), "/", subject["name"].str()),
        subject["fieldPath"].str().into(),
        joined(component.str(), ", ", host.str()),
        event["message"].str().trim().into(),
        since(first_seen, now),
        either(&series["count"], &event["count"]).as_int().unwrap_or(1).to_string(),
        event.name().into(),
    ]
}

fn either<'a>(preferred: &'a Value, otherwise: &'a Value) -> &'a Value {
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
