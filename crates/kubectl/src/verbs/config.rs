//! `kubectl config`. There is one context, and only its namespace can change.

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::print::align;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "See or change the namespace that commands work in",
    subcommands: &[
        KubectlCommand {
            summary: "Print the context's name",
            verb: Some(current_context),
            ..KubectlCommand::named("current-context")
        },
        KubectlCommand {
            summary: "Show the context and its namespace",
            flags_not_simulated: &["--no-headers", "-o", "--output"],
            verb: Some(get_contexts),
            ..KubectlCommand::named("get-contexts")
        },
        KubectlCommand {
            summary: "Choose the namespace for commands without -n",
            examples: &["--current --namespace=shop"],
            flags: &[&[Flag::boolean("current", "Change the context that is in use")]],
            verb: Some(set_context),
            ..KubectlCommand::named("set-context")
        },
        KubectlCommand::named("delete-cluster"),
        KubectlCommand::named("delete-context"),
        KubectlCommand::named("delete-user"),
        KubectlCommand::named("get-clusters"),
        KubectlCommand::named("get-users"),
        KubectlCommand::named("rename-context"),
        KubectlCommand::named("set"),
        KubectlCommand::named("set-cluster"),
        KubectlCommand::named("set-credentials"),
        KubectlCommand::named("unset"),
        KubectlCommand::named("use-context"),
        KubectlCommand::named("view"),
    ],
    ..KubectlCommand::named("config")
};

const CONTEXT: &str = "setpoint";

fn current_context(call: &mut VerbCall) -> Result {
    call.line().expect_no_args()?;
    call.println(CONTEXT);
    Ok(())
}

fn get_contexts(call: &mut VerbCall) -> Result {
    if let Some(unknown) = call.line().args.iter().find(|name| *name != CONTEXT) {
        bail!("context {unknown} not found");
    }
    let namespace = call.cx.config.namespace.as_deref().unwrap_or_default();
    let rows = [
        ["CURRENT", "NAME", "CLUSTER", "AUTHINFO", "NAMESPACE"],
        ["*", CONTEXT, CONTEXT, "admin", namespace],
    ];
    call.cx.out.stdout += &align(&rows.map(|row| row.map(String::from).to_vec()));
    Ok(())
}

fn set_context(call: &mut VerbCall) -> Result {
    let line = call.line();
    match (line.args.as_slice(), line.is_on("current")) {
        ([], true) => {}
        ([name], false) if name == CONTEXT => {}
        ([], false) => bail!("you must specify a non-empty context name or --current"),
        ([_], true) => bail!("you cannot specify both a context name and --current"),
        ([_], false) => return Err(Error::not_simulated("a second context")),
        _ => line.expect_no_args()?,
    }
    if !line.values("namespace").is_empty() {
        call.cx.config.namespace = line.text("namespace").map(String::from);
    }
    call.println(&format!("Context {CONTEXT:?} modified."));
    Ok(())
}
