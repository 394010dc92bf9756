//! `kubectl config`. There is one context, and only its namespace can change.

use crate::call::Call;
use crate::command::Command;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::print::align;

pub const COMMAND: Command = Command {
    summary: "See or change the namespace that commands work in",
    subcommands: &[
        Command {
            summary: "Print the context's name",
            verb: Some(current_context),
            ..Command::named("current-context")
        },
        Command {
            summary: "Show the context and its namespace",
            flags_not_simulated: "--no-headers -o --output",
            verb: Some(get_contexts),
            ..Command::named("get-contexts")
        },
        Command {
            summary: "Choose the namespace for commands without -n",
            examples: &["--current --namespace=shop"],
            flags: &[&[Flag::switch("current", "Change the context that is in use")]],
            verb: Some(set_context),
            ..Command::named("set-context")
        },
        Command::named("delete-cluster"),
        Command::named("delete-context"),
        Command::named("delete-user"),
        Command::named("get-clusters"),
        Command::named("get-users"),
        Command::named("rename-context"),
        Command::named("set"),
        Command::named("set-cluster"),
        Command::named("set-credentials"),
        Command::named("unset"),
        Command::named("use-context"),
        Command::named("view"),
    ],
    ..Command::named("config")
};

const CONTEXT: &str = "setpoint";

fn current_context(call: &mut Call) -> Result {
    call.line().expect_no_words()?;
    call.say(CONTEXT);
    Ok(())
}

fn get_contexts(call: &mut Call) -> Result {
    if let Some(unknown) = call.line().words.iter().find(|name| *name != CONTEXT) {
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

fn set_context(call: &mut Call) -> Result {
    let line = call.line();
    match (line.words.as_slice(), line.is_on("current")) {
        ([], true) => {}
        ([name], false) if name == CONTEXT => {}
        ([], false) => bail!("you must specify a non-empty context name or --current"),
        ([_], true) => bail!("you cannot specify both a context name and --current"),
        ([_], false) => return Err(Error::not_simulated("a second context")),
        _ => line.expect_no_words()?,
    }
    if !line.each("namespace").is_empty() {
        call.cx.config.namespace = line.text("namespace").map(String::from);
    }
    call.say(&format!("Context {CONTEXT:?} modified."));
    Ok(())
}
