//! `kubectl rollout history`

use setpoint_api::kinds::REPLICA_SET;
use setpoint_api::{Object, Server, revision};

use super::{rolls_out, workloads};
use crate::call::Call;
use crate::command::Command;
use crate::describe::{self, Sheet};
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::SELECTOR;

pub const COMMAND: Command = Command {
    summary: "List the templates that a workload has had",
    examples: &["deployment/web", "deployment/web --revision=2"],
    flags: &[&[
        Flag::integer("revision", "Show this revision's template"),
        SELECTOR,
        FILENAME,
        OUTPUT,
    ]],
    verb: Some(history),
    ..Command::named("history")
};

const CHANGE_CAUSE: &str = "kubernetes.io/change-cause";

fn history(call: &mut Call) -> Result {
    let wanted = call.line().integer("revision").unwrap_or(0);
    if wanted < 0 {
        bail!("revision must be a positive integer: {wanted}");
    }
    let mut printer = Printer::new(call)?;
    for (target, workload) in workloads(call)? {
        if !rolls_out(&target) {
            bail!("no history viewer has been implemented for {:?}", target.kind.qualified());
        }
        let mut all = revisions(&workload, call.cx.server);
        let is_empty = all.is_empty();
        all.retain(|each| wanted == 0 || revision::number(each) == wanted);
        let text = match all.first() {
            _ if is_empty => "\nNo rollout history found.".into(),
            None => bail!("unable to find the specified revision"),
            Some(only) if wanted > 0 => format!("with revision #{wanted}\n{}", template(only)),
            Some(_) => format!("\n{}", table(&all)),
        };
        if call.line().text("output").is_none() {
            printer.print(call, &workload, &text)?;
        } else {
            all.iter().try_for_each(|each| printer.print(call, each, ""))?;
        }
    }
    Ok(())
}

/// Oldest first.
pub fn revisions(workload: &Object, server: &dyn Server) -> Vec<Object> {
    let mut all = describe::controlled(workload, revision::kind_for(workload), server);
    all.retain(|each| revision::number(each) > 0);
    all.sort_by_key(revision::number);
    all
}

/// As kubectl prints it here, with its tabs left in.
pub fn template(revision: &Object) -> String {
    let mut template = revision::template(revision);
    if revision.kind() == REPLICA_SET {
        template = revision["spec"]["template"].clone();
        template["metadata"]["annotations"].set(CHANGE_CAUSE, revision.annotation(CHANGE_CAUSE));
    }
    let mut sheet = Sheet::default();
    describe::template(&mut sheet, &template);
    sheet.unaligned()
}

fn table(revisions: &[Object]) -> String {
    let mut sheet = Sheet::default();
    sheet.row(0, &["REVISION", "CHANGE-CAUSE"]);
    for each in revisions {
        let cause = each.annotation(CHANGE_CAUSE).filter(|cause| !cause.is_empty());
        sheet.row(0, &[&revision::number(each).to_string(), cause.unwrap_or("<none>")]);
    }
    sheet.finish()
}
