//! The verbs for node maintenance: `cordon`, `uncordon`, `drain` and `taint`.

pub mod drain;
pub mod taint;

use setpoint_api::kinds::NODE;
use setpoint_api::{Object, Patch, Request, map};

use crate::call::{DRY_RUN, VerbCall};
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::targets::{self, BareType, SELECTOR};

pub const CORDON: KubectlCommand = KubectlCommand {
    summary: "Keep new pods off a node. Those that are there stay",
    examples: &["node-1"],
    flags: &[&[SELECTOR, DRY_RUN.with_related_not_simulated(&[])]],
    verb: Some(|call| set_cordons(call, true).map(drop)),
    ..KubectlCommand::named("cordon")
};

pub const UNCORDON: KubectlCommand = KubectlCommand {
    name: "uncordon",
    summary: "Let new pods onto a node again. No running pod moves back",
    verb: Some(|call| set_cordons(call, false).map(drop)),
    ..CORDON
};

/// Cordons or uncordons the nodes that the command names, and returns them.
fn set_cordons(call: &mut VerbCall, is_cordoned: bool) -> Result<Vec<Object>> {
    let nodes = named_nodes(call)?;
    let done = if is_cordoned { "cordoned" } else { "uncordoned" };
    for node in &nodes {
        let is_already = node["spec"]["unschedulable"].is_true() == is_cordoned;
        if !is_already {
            let patch = map! { "spec" => map! { "unschedulable" => is_cordoned } };
            call.write(Request::patch(node.key().clone(), Patch::Merge(patch)), node.clone())?;
        }
        call.println(&format!(
            "{} {}{done}{}",
            node.key(),
            if is_already { "already " } else { "" },
            call.dry_run().suffix()
        ));
    }
    Ok(nodes)
}

fn named_nodes(call: &mut VerbCall) -> Result<Vec<Object>> {
    let line = call.line();
    match (line.args.is_empty(), line.text("selector")) {
        (true, None) => {
            return Err(
                line.usage_error(&format!("USAGE: {} NODE [flags]", line.commands.join(" ")))
            );
        }
        (false, Some(_)) => {
            return Err(line.usage_error("cannot specify both a node name and a --selector option"));
        }
        _ => {}
    }
    let as_node =
        |word: &String| if word.contains('/') { word.clone() } else { format!("node/{word}") };
    let words = if line.args.is_empty() {
        vec!["nodes".into()]
    } else {
        line.args.iter().map(as_node).collect()
    };
    let nodes = fetch(call, &words)?;
    Ok(if call.has_failed() { Vec::new() } else { nodes })
}

fn fetch(call: &mut VerbCall, words: &[String]) -> Result<Vec<Object>> {
    let selection = targets::resolve(call, words, BareType::IsAnError)?;
    if let Some(other) = selection.kinds.iter().find(|kind| kind.name != NODE) {
        bail!("invalid resource type {}, only node types are supported", other.plural);
    }
    Ok(selection.fetch(call).into_iter().map(|(_, node)| node).collect())
}
