//! `kubectl events`

use setpoint_api::kinds::EVENT;
use setpoint_api::{Object, Request, Time, Value, Verb, WatchEventType, map};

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
    let request = list_request(call)?;
    let types = wanted_types(call)?;
    let mut printer = Printer::new(call)?;
    if !line.args.is_empty() {
        call.notice("`kubectl events` ignores names. For one object's, use `--for TYPE/NAME`.");
    }
    if line.is_on("watch") {
        let printer =
            WatchPrinter { request: Request { verb: Verb::Watch, ..request }, print: show };
        return printer
            .start(call, &|existing| existing.sort_by_key(|(_, event)| last_seen(event)));
    }
    let mut events = call.list(request)?;
    events.retain(|event| is_of_types(event, &types));
    events.sort_by_key(last_seen);
    if events.is_empty() && line.is_on("all-namespaces") {
        call.eprintln("No events found.");
    } else if events.is_empty() {
        call.eprintln(&format!("No events found in {} namespace.", call.namespace()));
    } else if printer.shows_content() {
        let items = Value::from_iter(events.iter().map(Object::to_value));
        let list = map! { "apiVersion" => "v1", "kind" => "EventList", "metadata" => map! {} };
        printer.print(call, &list.with("items", items), "")?;
    } else {
        let all: Vec<WatchChange> =
            events.into_iter().map(|event| (WatchEventType::Added, event)).collect();
        show(call, &mut WatchPrintState::default(), &all)?;
    }
    Ok(())
}

fn list_request(call: &VerbCall) -> Result<Request> {
    let request = call.list_request(&call.kind(EVENT)?);
    let line = call.line();
    let Some(subject) = line.text("for") else { return Ok(request) };
    let Some((kind, name)) = subject.split_once('/') else {
        bail!("--for must be in resource/name form");
    };
    let kind = call.kind(kind)?;
    Ok(request.field_selector(&format!(
        "involvedObject.kind={},involvedObject.apiVersion={},involvedObject.name={name}",
        kind.manifest_name(),
        kind.api_version()
    )))
}

fn wanted_types(call: &VerbCall) -> Result<Vec<String>> {
    let types =
        Vec::from_iter(call.line().list("types").iter().map(|name| name.to_ascii_lowercase()));
    if types.iter().any(|name| name != "normal" && name != "warning") {
        bail!("valid --types are Normal or Warning");
    }
    Ok(types)
}

fn is_of_types(event: &Object, types: &[String]) -> bool {
    types.is_empty() || types.contains(&event["type"].str().to_ascii_lowercase())
}

fn last_seen(event: &Object) -> Option<Time> {
    Time::of(&event["lastTimestamp"]).or(Time::of(&event["eventTime"]))
}

fn show(call: &mut VerbCall, printed: &mut WatchPrintState, changes: &[WatchChange]) -> Result {
    let line = call.line();
    let types = wanted_types(call)?;
    let is_shown = |(event_type, event): &&WatchChange| {
        *event_type != WatchEventType::Deleted && is_of_types(event, &types)
    };
    let mut events = changes.iter().filter(is_shown).map(|(_, event)| event).peekable();
    if events.peek().is_none() {
        return Ok(());
    }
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
