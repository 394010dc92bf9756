//! `kubectl events`

use setpoint_api::kinds::EVENT;
use setpoint_api::{Object, Time, Value, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::describe::events::age;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::print::{OUTPUT, Printer, align_continued};
use crate::targets::ALL_NAMESPACES;
use crate::watch::{TIMEOUT, WATCH, WatchChange, WatchPrintState, WatchPrinter};

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "List what has happened lately, oldest first",
    examples: &["--for deployment/web", "--types=Warning -A"],
    flags: &[&[
        Flag::text("for", "Only the events of this object: pod/NAME"),
        Flag::text("types", "Only these types: Normal, Warning"),
        Flag::boolean("no-headers", "Leave out the header row"),
        ALL_NAMESPACES,
        WATCH,
        TIMEOUT,
        OUTPUT,
    ]],
    flags_not_simulated: &["--chunk-size"],
    verb: Some(events),
    ..KubectlCommand::named("events")
};

fn events(call: &mut VerbCall) -> Result {
    let line = call.line();
    let matches = filter(call)?;
    let mut printer = Printer::new(call)?;
    if !line.args.is_empty() {
        call.notice("`kubectl events` ignores names. For one object's, use `--for TYPE/NAME`.");
    }
    let mut events = call.list(&call.kind(EVENT)?);
    events.retain(&matches);
    events.sort_by_key(|event| Time::of(&event["lastTimestamp"]).or(Time::of(&event["eventTime"])));
    if line.is_on("watch") {
        return WatchPrinter { matches: Box::new(matches), print: Box::new(show) }
            .start(call, events);
    }
    if events.is_empty() && line.is_on("all-namespaces") {
        call.eprintln("No events found.");
    } else if events.is_empty() {
        call.eprintln(&format!("No events found in {} namespace.", call.namespace()));
    } else if printer.shows_content() {
        let items = Value::from_iter(events.iter().map(Object::to_value));
        let list = map! { "apiVersion" => "v1", "kind" => "EventList", "metadata" => map! {} };
        printer.print(call, &list.with("items", items), "")?;
    } else {
        let all: Vec<WatchChange> = events.into_iter().map(|event| ("ADDED", event)).collect();
        show(call, &mut WatchPrintState::default(), &all)?;
    }
    Ok(())
}

fn filter(call: &VerbCall) -> Result<impl Fn(&Object) -> bool + use<>> {
    let line = call.line();
    let subject = match line.text("for").map(|text| text.split_once('/')) {
        Some(Some((kind, name))) => Some((call.kind(kind)?.name, name.to_owned())),
        Some(None) => bail!("--for must be in resource/name form"),
        None => None,
    };
    let types: Vec<String> =
        line.list("types").iter().map(|name| name.to_ascii_lowercase()).collect();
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

fn show(call: &mut VerbCall, printed: &mut WatchPrintState, changes: &[WatchChange]) -> Result {
    let line = call.line();
    let mut events =
        changes.iter().filter(|(event_type, _)| *event_type != "DELETED").map(|(_, event)| event);
    if line.text("output").is_some() {
        let mut printer = Printer::new(call)?.continuing(printed.has_started);
        return events.try_for_each(|event| printer.print(call, event, ""));
    }
    let first_column = usize::from(!line.is_on("all-namespaces"));
    let row = |cells: [&str; 6]| cells[first_column..].iter().map(|&cell| cell.into()).collect();
    let mut rows: Vec<Vec<String>> = Vec::new();
    if !printed.has_started && !line.is_on("no-headers") {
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
    call.cx.out.stdout += &align_continued(&rows, &mut printed.widths);
    Ok(())
}
