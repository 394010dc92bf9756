//! `kubectl describe`: which objects. What is said about each is in `crate::describe`.

use setpoint_api::{Object, size};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::check_room;
use crate::targets::{self, ALL_NAMESPACES, BareType, SELECTOR, Target};

pub const COMMAND: Command = Command {
    summary: "Show an object in detail, with its events",
    examples: &["deployment web", "pods -l app=web"],
    flags: &[&[
        SELECTOR,
        ALL_NAMESPACES,
        FILENAME,
        Flag::switch("show-events", "Include events (default true)"),
    ]],
    flags_not_simulated: "--chunk-size",
    verb: Some(describe),
    ..Command::named("describe")
};

fn describe(call: &mut Call) -> Result {
    let line = call.line();
    if line.words.is_empty() && line.text("filename").is_none() {
        bail!(
            "You must specify the type of resource to describe. Use \"kubectl api-resources\" for \
             a complete list of supported resources."
        );
    }
    let selection = targets::resolve(call, &line.words, BareType::MeansAll)?;
    let objects = match (selection.targets.as_slice(), line.words.len()) {
        ([only], 2) => by_name_or_prefix(call, only)?,
        _ => selection.fetch(call).into_iter().map(|(_, object)| object).collect(),
    };
    if objects.is_empty() && !call.has_failed() {
        call.remark(&selection.nothing_found(call));
    }
    check_room(call, objects.iter().map(|object| size::compact(object)).sum())?;
    let show_events = line.switch("show-events").unwrap_or(true);
    let describe = |object| crate::describe::describe(object, call.cx.server, show_events);
    let pages: Vec<String> = objects.iter().map(describe).collect();
    call.cx.out.stdout += &pages.join("\n\n");
    Ok(())
}

/// In `describe TYPE NAME`, a name that no object has stands for all that begin with it.
fn by_name_or_prefix(call: &mut Call, target: &Target) -> Result<Vec<Object>> {
    let refusal = match target.fetch(call) {
        Ok(object) => return Ok(vec![object]),
        Err(refusal) => refusal,
    };
    let mut objects = call.list(&target.kind);
    objects.retain(|object| object.name().starts_with(target.key.name.as_str()));
    if objects.is_empty() || !refusal.is_not_found() { Err(refusal.into()) } else { Ok(objects) }
}
