//! One module a verb. Each declares its flags and help in a `COMMAND`, which is listed here.

mod api_resources;
mod apply;
mod autoscale;
mod cluster_info;
mod config;
mod create;
mod delete;
mod describe;
mod diff;
pub mod edit;
mod events;
mod exec;
pub mod explain;
mod expose;
mod get;
mod logs;
mod metadata;
mod node;
mod patch;
mod replace;
mod rollout;
mod run;
mod scale;
mod set;
mod top;
mod version;
mod wait;

use crate::command::Command;

/// In the real kubectl's order, which is that of its suggestions.
pub static KUBECTL: Command = Command {
    summary: "Control the simulated cluster. Each command has its own --help",
    subcommands: &[
        create::COMMAND,
        expose::COMMAND,
        run::COMMAND,
        set::COMMAND,
        explain::COMMAND,
        get::COMMAND,
        edit::COMMAND,
        delete::COMMAND,
        rollout::COMMAND,
        scale::COMMAND,
        autoscale::COMMAND,
        Command::named("certificate"),
        cluster_info::COMMAND,
        top::COMMAND,
        node::CORDON,
        node::UNCORDON,
        node::drain::COMMAND,
        node::taint::COMMAND,
        describe::COMMAND,
        logs::COMMAND,
        Command::named("attach"),
        exec::COMMAND,
        Command::named("port-forward"),
        Command::named("proxy"),
        Command::named("cp"),
        Command::named("auth"),
        Command::named("debug"),
        events::COMMAND,
        diff::COMMAND,
        apply::COMMAND,
        patch::COMMAND,
        replace::COMMAND,
        wait::COMMAND,
        Command::named("kustomize"),
        metadata::LABEL,
        metadata::ANNOTATE,
        Command::named("completion"),
        config::COMMAND,
        Command::named("plugin"),
        version::COMMAND,
        cluster_info::API_VERSIONS,
        api_resources::COMMAND,
        Command::named("options"),
    ],
    ..Command::named("kubectl")
};
