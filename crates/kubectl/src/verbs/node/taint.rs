//! `kubectl taint`

use setpoint_api::{Object, Patch, Request, Value, map, names};

use crate::call::{Call, DRY_RUN};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::print::{OUTPUT, Printer};
use crate::targets::{ALL, SELECTOR};

pub const COMMAND: Command = Command {
    summary: "Put a taint on a node, which repels pods that do not tolerate it, or take one off",
    examples: &["node node-1 dedicated=db:NoSchedule", "node node-1 dedicated-"],
    flags: &[&[
        Flag::switch("overwrite", "Replace a taint with the same key and effect"),
        SELECTOR,
        ALL,
        DRY_RUN,
        OUTPUT,
    ]],
    flags_not_simulated: "--validate",
    verb: Some(taint),
    ..Command::named("taint")
};

fn taint(call: &mut Call) -> Result {
    let line = call.line();
    let is_change = |word: &String| word.contains(['=', ':']) || word.ends_with('-');
    let (words, changes) =
        line.words.split_at(line.words.iter().position(is_change).unwrap_or(line.words.len()));
    if let Some(late) = changes.iter().find(|word| !is_change(word)) {
        bail!("all resources must be specified before taint changes: {late}");
    }
    if words.is_empty() {
        bail!("one or more resources must be specified as <resource> <name>");
    }
    if changes.is_empty() {
        bail!("at least one taint update is required");
    }
    let (mut added, mut removed) = (Vec::new(), Vec::new());
    for change in changes {
        let (list, text) = change
            .strip_suffix('-')
            .map_or((&mut added, change.as_str()), |text| (&mut removed, text));
        list.push(parse(text, !change.ends_with('-')).map_err(|fault| line.usage_error(&fault))?);
    }

    let mut printer = Printer::new(call)?;
    for node in super::fetch(call, words)? {
        let (taints, done) = edit(&node, &added, &removed, line.is_on("overwrite"))?;
        let mut forecast = node.to_value();
        forecast["spec"].set("taints", (!taints.is_empty()).then_some(taints));
        let patch = map! { "spec" => map! { "taints" => &forecast["spec"]["taints"] } };
        let node = call.write(
            Request::Patch(node.key().clone(), Patch::Merge(patch)),
            Object::new(forecast),
        )?;
        printer.print(call, &node, done)?;
    }
    Ok(())
}

/// `KEY[=VALUE]:EFFECT`. For removal, the key alone will do.
fn parse(text: &str, needs_effect: bool) -> std::result::Result<Value, String> {
    let (pair, effect) =
        text.split_once(':').map_or((text, None), |(pair, effect)| (pair, Some(effect)));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    if let Some(effect) =
        effect.filter(|effect| !["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(effect))
    {
        return Err(format!("invalid taint effect: {effect}, unsupported taint effect"));
    }
    let faults = match effect {
        Some(_) => [names::label_value(value), names::label_key(key)].concat(),
        None => names::label_key(pair),
    };
    if !faults.is_empty() {
        return Err(format!("invalid taint spec: {text}, {}", faults.join("; ")));
    }
    if needs_effect && effect.is_none() {
        return Err(format!("invalid taint spec: {text}"));
    }
    Ok(map! { "key" => key }
        .with("value", Some(value).filter(|value| !value.is_empty()))
        .with("effect", effect))
}

/// The node's new taints, and the word for what was done.
fn edit(
    node: &Object,
    added: &[Value],
    removed: &[Value],
    overwrites: bool,
) -> Result<(Vec<Value>, &'static str)> {
    let covers = |named: &Value, taint: &Value| {
        named["key"] == taint["key"]
            && (named["effect"].is_null() || named["effect"] == taint["effect"])
    };
    let standing = node["spec"]["taints"].items();
    let is_there = |named: &&Value| standing.iter().any(|taint| covers(named, taint));
    let clashes: Vec<&str> =
        added.iter().filter(is_there).map(|taint| taint["key"].str()).collect();
    if !clashes.is_empty() && !overwrites {
        bail!(
            "node {} already has {} taint(s) with same effect(s) and --overwrite is false",
            node.name(),
            clashes.join(",")
        );
    }
    if let Some(absent) = removed.iter().find(|named| !is_there(named)) {
        let effect =
            absent["effect"].as_str().map(|effect| format!(":{effect}")).unwrap_or_default();
        bail!("taint \"{}{effect}\" not found", absent["key"].str());
    }
    let kept = standing
        .iter()
        .filter(|taint| !added.iter().chain(removed).any(|named| covers(named, taint)));
    let done = match (added.is_empty(), removed.is_empty()) {
        _ if overwrites => "modified",
        (false, false) => "modified",
        (false, true) => "tainted",
        (true, _) => "untainted",
    };
    Ok((added.iter().chain(kept).cloned().collect(), done))
}
