//! `kubectl taint`

use setpoint_api::{Object, Patch, Request, Value, map, names};

use crate::call::{DRY_RUN, VerbCall};
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::{CommandLine, Flag};
use crate::print::{OUTPUT, Printer};
use crate::targets::{self, ALL, SELECTOR};

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Put a taint on a node, which repels pods that do not tolerate it, or take one off",
    examples: &["node node-1 dedicated=db:NoSchedule", "node node-1 dedicated-"],
    flags: &[&[
        Flag::boolean("overwrite", "Replace a taint with the same key and effect"),
        SELECTOR,
        ALL,
        DRY_RUN,
        OUTPUT,
    ]],
    flags_not_simulated: &["--validate"],
    verb: Some(taint),
    ..KubectlCommand::named("taint")
};

fn taint(call: &mut VerbCall) -> Result {
    let line = call.line();
    let is_change = |word: &String| word.contains(['=', ':']) || word.ends_with('-');
    let (words, changes) = targets::split_at_first(&line.args, "taint", is_change)?;
    if words.is_empty() {
        bail!("one or more resources must be specified as <resource> <name>");
    }
    if changes.is_empty() {
        bail!("at least one taint update is required");
    }
    let mut added = Vec::new();
    let mut removed = Vec::new();
    for change in changes {
        let (list, text) = change
            .strip_suffix('-')
            .map_or((&mut added, change.as_str()), |text| (&mut removed, text));
        list.push(
            parse(text, !change.ends_with('-')).map_err(|message| line.usage_error(&message))?,
        );
    }

    check_conflicts(&line, &added, &removed)?;
    let mut printer = Printer::new(call)?;
    for node in super::fetch(call, words)? {
        let (taints, operation) = edit(&node, &added, &removed, line.is_on("overwrite"))?;
        let mut local_result = node.to_value();
        local_result["spec"].set("taints", (!taints.is_empty()).then_some(taints));
        let patch = map! { "spec" => map! { "taints" => &local_result["spec"]["taints"] } };
        let node = call.write(
            Request::patch(node.key().clone(), Patch::Merge(patch)),
            Object::new(local_result),
        )?;
        printer.print(call, &node, operation)?;
    }
    Ok(())
}

/// Parses `KEY[=VALUE]:EFFECT`. To remove a taint, the key alone is enough.
fn parse(text: &str, needs_effect: bool) -> std::result::Result<Value, String> {
    let (pair, effect) =
        text.split_once(':').map_or((text, None), |(pair, effect)| (pair, Some(effect)));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    if let Some(effect) =
        effect.filter(|effect| !["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(effect))
    {
        return Err(format!("invalid taint effect: {effect}, unsupported taint effect"));
    }
    let errors = match effect {
        Some(_) => [names::label_value(value), names::label_key(key)].concat(),
        None => names::label_key(pair),
    };
    if !errors.is_empty() {
        return Err(format!("invalid taint spec: {text}, {}", errors.join("; ")));
    }
    if needs_effect && effect.is_none() {
        return Err(format!("invalid taint spec: {text}"));
    }
    Ok(map! { "key" => key }
        .with("value", Some(value).filter(|value| !value.is_empty()))
        .with("effect", effect))
}

/// Whether a taint on the command line matches `taint`. Without an effect, it matches every taint
/// with its key.
fn matches_taint(named: &Value, taint: &Value) -> bool {
    named["key"] == taint["key"]
        && (named["effect"].is_null() || named["effect"] == taint["effect"])
}

fn check_conflicts(line: &CommandLine, added: &[Value], removed: &[Value]) -> Result {
    for (index, taint) in added.iter().enumerate() {
        if added[..index].iter().any(|earlier| matches_taint(earlier, taint)) {
            let shown = ["key", "value", "effect"].map(|field| taint[field].str()).join(" ");
            let message =
                format!("duplicated taints with the same key and effect: {{{shown} <nil>}}");
            return Err(line.usage_error(&message));
        }
    }
    let both = removed.iter().filter(|named| added.iter().any(|taint| matches_taint(named, taint)));
    let both =
        Vec::from_iter(both.map(|taint| [taint["key"].str(), taint["effect"].str()].join("=")));
    if !both.is_empty() {
        bail!(
            "can not both modify and remove the following taint(s) in the same command: {}",
            both.join(", ")
        );
    }
    Ok(())
}

/// Returns the node's new taints, and the operation to print.
fn edit(
    node: &Object,
    added: &[Value],
    removed: &[Value],
    overwrites: bool,
) -> Result<(Vec<Value>, &'static str)> {
    let existing = node["spec"]["taints"].items();
    let is_there = |named: &&Value| existing.iter().any(|taint| matches_taint(named, taint));
    let conflicts: Vec<&str> =
        added.iter().filter(is_there).map(|taint| taint["key"].str()).collect();
    if !conflicts.is_empty() && !overwrites {
        bail!(
            "node {} already has {} taint(s) with same effect(s) and --overwrite is false",
            node.name(),
            conflicts.join(",")
        );
    }
    if let Some(absent) = removed.iter().find(|named| !is_there(named)) {
        let effect =
            absent["effect"].as_str().map(|effect| format!(":{effect}")).unwrap_or_default();
        bail!("taint \"{}{effect}\" not found", absent["key"].str());
    }
    let kept = existing
        .iter()
        .filter(|taint| !added.iter().chain(removed).any(|named| matches_taint(named, taint)));
    let operation = match (added.is_empty(), removed.is_empty()) {
        _ if overwrites => "modified",
        (false, false) => "modified",
        (false, true) => "tainted",
        (true, _) => "untainted",
    };
    Ok((added.iter().chain(kept).cloned().collect(), operation))
}
