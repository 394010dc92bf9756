//! `kubectl cluster-info` and `kubectl api-versions`

use setpoint_api::SERVER_ADDRESS;
use setpoint_api::kinds::Kind;

use crate::call::Call;
use crate::command::Command;
use crate::error::Result;

pub const COMMAND: Command = Command {
    summary: "Say where the control plane is",
    subcommands: &[Command::named("dump")],
    verb: Some(cluster_info),
    ..Command::named("cluster-info")
};

pub const API_VERSIONS: Command = Command {
    summary: "List what a manifest's apiVersion may be",
    verb: Some(api_versions),
    ..Command::named("api-versions")
};

fn cluster_info(call: &mut Call) -> Result {
    call.say(&format!("Kubernetes control plane is running at https://{SERVER_ADDRESS}\n"));
    call.say("To further debug and diagnose cluster problems, use 'kubectl cluster-info dump'.");
    call.notice("The control plane is simulated. Nothing listens at that address.");
    Ok(())
}

fn api_versions(call: &mut Call) -> Result {
    call.line().expect_no_words()?;
    let mut versions: Vec<String> =
        call.cx.server.kinds().iter().flat_map(Kind::api_versions).collect();
    versions.sort();
    versions.dedup();
    versions.iter().for_each(|version| call.say(version));
    Ok(())
}
