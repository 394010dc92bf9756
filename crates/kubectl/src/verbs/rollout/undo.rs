//! `kubectl rollout undo`: copies an old template back. To the controller it is one more change.

use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::{Object, Patch, Request, Value, list, map, revision};

use super::{history, rolls_out, steer, workloads};
use crate::call::{Call, DRY_RUN, DryRun};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::SELECTOR;

pub const COMMAND: Command = Command {
    summary: "Go back to an earlier template",
    examples: &["deployment/web", "deployment/web --to-revision=1"],
    flags: &[&[
        Flag::integer("to-revision", "The revision to go back to (default: the one before)"),
        SELECTOR,
        FILENAME,
        DRY_RUN,
        OUTPUT,
    ]],
    verb: Some(undo),
    ..Command::named("undo")
};

fn undo(call: &mut Call) -> Result {
    let mut printer = Printer::new(call)?;
    for (target, workload) in workloads(call)? {
        call.attempt(|call| {
            if !rolls_out(&target) {
                bail!("no rollbacker has been implemented for {:?}", target.kind.qualified());
            }
            let fate = roll_back(call, &workload)?;
            printer.print(call, &workload, &fate)
        });
    }
    Ok(())
}

fn roll_back(call: &mut Call, workload: &Object) -> Result<String> {
    let is_deployment = workload.kind() == DEPLOYMENT;
    let all = history::revisions(workload, call.cx.server);
    let wanted = call.line().integer("to-revision").unwrap_or(0);
    let old = match (wanted, all.as_slice()) {
        (0, [.., previous, _]) => previous,
        (0, _) if is_deployment => {
            bail!("no rollout history found for deployment {:?}", workload.name())
        }
        (0, _) => bail!("no last revision to roll back to"),
        _ => (all.iter().find(|each| revision::number(each) == wanted))
            .ok_or_else(|| format!("unable to find specified revision {wanted} in history"))?,
    };
    if call.dry_run() == DryRun::Client {
        let lead = if is_deployment { "" } else { "will roll back to " };
        return Ok(format!("{lead}{}", history::template(old)));
    }
    if steer::is_paused(workload) {
        bail!(
            "you cannot rollback a paused deployment; resume it first with 'kubectl rollout \
             resume' and try again"
        );
    }
    let template = revision::template(old);
    if template == revision::template(workload) {
        return Ok(format!(
            "skipped rollback (current template already matches revision {wanted})"
        ));
    }
    let put = |path: &str, value: Value| map! { "op" => "add", "path" => path, "value" => value };
    let mut edits = list![put("/spec/template", template)];
    if is_deployment {
        edits.items_mut().push(put("/metadata/annotations", restored_annotations(workload, old)));
    }
    match call.send(Request::Patch(workload.key().clone(), Patch::Json(edits))) {
        Ok(_) => Ok("rolled back".into()),
        Err(refusal) => bail!("failed restoring revision {wanted}: {refusal}"),
    }
}

/// The old set's, such as its change-cause, beside the Deployment's own bookkeeping.
fn restored_annotations(deployment: &Object, set: &Object) -> Value {
    let annotations = |holder: &Object, is_shared: bool| {
        let mut entries = Vec::from_iter(
            holder["metadata"]["annotations"]
                .entries()
                .map(|(name, it)| (name.clone(), it.clone())),
        );
        entries.retain(|(name, _)| revision::is_shared_annotation(name) == is_shared);
        entries
    };
    annotations(deployment, false).into_iter().chain(annotations(set, true)).collect()
}
