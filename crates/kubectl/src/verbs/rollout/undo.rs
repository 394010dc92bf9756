//! `kubectl rollout undo`: copies an old template back. The controller sees an ordinary update.

use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::{Object, Patch, Request, Value, list, map, revision};

use super::{history, patch_spec, supports_rollout, workloads};
use crate::call::{DRY_RUN, DryRun, VerbCall};
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::SELECTOR;

pub const COMMAND: KubectlCommand = KubectlCommand {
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
    ..KubectlCommand::named("undo")
};

fn undo(call: &mut VerbCall) -> Result {
    let mut printer = Printer::new(call)?;
    for (target, workload) in workloads(call)? {
        call.attempt(|call| {
            if !supports_rollout(&target) {
                bail!("no rollbacker has been implemented for {:?}", target.kind.group_kind());
            }
            let operation = roll_back(call, &workload)?;
            printer.print(call, &workload, &operation)
        });
    }
    Ok(())
}

fn roll_back(call: &mut VerbCall, workload: &Object) -> Result<String> {
    let is_deployment = workload.kind() == DEPLOYMENT;
    let all = history::revisions(workload, call.cx.server);
    let wanted = call.line().integer("to-revision").unwrap_or(0);
    let old = match (wanted, all.as_slice()) {
        (0, [.., previous, _]) => previous,
        (0, _) if is_deployment => {
            bail!("no rollout history found for deployment {:?}", workload.name())
        }
        (0, _) => bail!("no last revision to roll back to"),
        _ => (all.iter().find(|entry| revision::number(entry) == wanted))
            .ok_or_else(|| format!("unable to find specified revision {wanted} in history"))?,
    };
    if call.dry_run() == DryRun::Client {
        let lead = if is_deployment { "" } else { "will roll back to " };
        return Ok(format!("{lead}{}", history::template(old)));
    }
    if patch_spec::is_paused(workload) {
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
    match call.send(Request::patch(workload.key().clone(), Patch::Json(edits))) {
        Ok(_) => Ok("rolled back".into()),
        Err(error) => bail!("failed restoring revision {wanted}: {error}"),
    }
}

/// Returns the old ReplicaSet's annotations, such as its change-cause, together with the
/// Deployment's own bookkeeping annotations.
fn restored_annotations(deployment: &Object, set: &Object) -> Value {
    let annotations = |holder: &Object, is_shared: bool| {
        let mut entries = Vec::from_iter(
            holder["metadata"]["annotations"]
                .entries()
                .map(|(name, value)| (name.clone(), value.clone())),
        );
        entries.retain(|(name, _)| revision::is_shared_annotation(name) == is_shared);
        entries
    };
    annotations(deployment, false).into_iter().chain(annotations(set, true)).collect()
}
