//! `kubectl events`

use setpoint_api::kinds::EVENT;
use setpoint_api::{Object, Time, Value, map};

use crate::call::Call;
use crate::command::Command;
use crate::describe::events::age;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::print::{OUTPUT, Printer, align_wider};
use crate::targets::ALL_NAMESPACES;
use crate::watch::{Change, Printed, TIMEOUT, WATCH, Watch};

pub const COMMAND: Command = Command {
    summary: "List what has happened lately, oldest first",
    examples: &["--for deployment/web", "--types=Warning -A"],
    flags: &[&[
        Flag::text("for", "Only the events of this object: pod/NAME"),
        Flag::text("types", "Only these types: Normal, Warning"),
        Flag::switch("no-headers", "Leave out the header row"),
        ALL_NAMESPACES,
        WATCH,
        TIMEOUT,
        OUTPUT,
    ]],
    flags_not_simulated: "--chunk-size",
    verb: Some(events),
    ..Command::named("events")
};

fn events(call: &mut Call) -> Result {
    let (line, covers) = (call.line(), filter(call)?);
    let mut printer = Printer::new(call)?;
    if !line.words.is_empty() {
        call.notice("`kubectl events` ignores names. For one object's, use `--for TYPE/NAME`.");
    }
    let mut events = call.list(&call.kind(EVENT)?);
    events.retain(&covers);
    events.sort_by_key(|event| Time::of(&event["lastTimestamp"]).or(Time::of(&event["eventTime"])));
    if line.is_on("watch") {
        return Watch { covers: Box::new(covers), show: Box::new(show) }.start(call, events);
    }
    if events.is_empty() && line.is_on("all-namespaces") {
        call.remark("No events found.");
    } else if events.is_empty() {
        call.remark(&format!("No events found in {} namespace.", call.namespace()));
    } else if printer.shows_content() {
        let items = Value::from_iter(events.iter().map(Object::to_value));
        let list = map! { "apiVersion" => "v1", "kind" => "EventList", "metadata" => map! {} };
        printer.print(call, &list.with("items", items), "")?;
    } else {
        let all: Vec<Change> = events.into_iter().map(|event| ("ADDED", event)).collect();
        show(call, &mut Printed::default(), &all)?;
    }
    Ok(())
}

fn filter(call: &Call) -> Result<impl Fn(&Object) -> bool + use<>> {
    let line = call.line();
    let subject = match line.text("for").map(|text| text.split_once('/')) {
        Some(Some((kind, name))) => Some((call.kind(kind)?.name, name.to_owned())),
        Some(None) => bail!("--for must be in resource/name form"),
        None => None,
    };
    let types: Vec<String> = line.list("types").iter().map(|it| it.to_ascii_lowercase()).collect();
    if types.iter().any(|name| name != "normal" && name != "warning") {
        bail!("valid --types are Normal or Warning");
    }
    let namespace = (!line.is_on("all-namespaces")).then(|| call.namespace());
    Ok(move |event: &Object| {
        let about = &event["involvedObject"];
        event.kind() == EVENT
            && namespace.as_ref().is_none_or(|namespace| event.namespace() == namespace)
            && subject.iter().all(|(kind, name)| about["kind"] == **kind && about["name"] == **name)
            && (types.is_empty() || types.contains(&event["type"].str().to_ascii_lowercase()))
    })
}

fn show(call: &mut Call, printed: &mut Printed, changes: &[Change]) -> Result {
    let line = call.line();
    let mut events = changes.iter().filter(|(how, _)| *how != "DELETED").map(|(_, event)| event);
    if line.text("output").is_some() {
        let mut printer = Printer::new(call)?.continuing(printed.is_begun);
        return events.try_for_each(|event| printer.print(call, event, ""));
    }
    let first_column = usize::from(!line.is_on("all-namespaces"));
    let row = |cells: [&str; 6]| cells[first_column..].iter().map(|&cell| cell.into()).collect();
    let mut rows: Vec<Vec<String>> = Vec::new();
    if !printed.is_begun && !line.is_on("no-headers") {
        rows.push(row(["NAMESPACE", "LAST SEEN", "TYPE", "REASON", "OBJECT", "MESSAGE"]));
    }
    for event in events {
        let about = &event["involvedObject"];
        rows.push(row([
            event.namespace(),
            &age(event, call.now()),
            event["type"].str(),
            event["reason"].str(),
            &format!("{}/{}", about["kind"].str(), about["name"].str()),
            event["message"].str().trim(),
        ]));
    }
    call.cx.out.stdout += &align_wider(&rows, &mut printed.widths);
    Ok(())
}
