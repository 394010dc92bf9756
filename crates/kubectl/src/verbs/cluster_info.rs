//! `kubectl cluster-info` and `kubectl api-versions`

use setpoint_api::SERVER_ADDRESS;
use setpoint_api::kinds::Kind;

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::Result;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Say where the control plane is",
    subcommands: &[KubectlCommand::named("dump")],
    verb: Some(cluster_info),
    ..KubectlCommand::named("cluster-info")
};

pub const API_VERSIONS: KubectlCommand = KubectlCommand {
    summary: "List what a manifest's apiVersion may be",
    verb: Some(api_versions),
    ..KubectlCommand::named("api-versions")
};

fn cluster_info(call: &mut VerbCall) -> Result {
    call.println(&format!("Kubernetes control plane is running at https://{SERVER_ADDRESS}\n"));
    call.println(
        "To further debug and diagnose cluster problems, use 'kubectl cluster-info dump'.",
    );
    call.notice("The control plane is simulated. Nothing listens at that address.");
    Ok(())
}

fn api_versions(call: &mut VerbCall) -> Result {
    call.line().expect_no_args()?;
    let mut versions: Vec<String> =
        call.cx.server.discover().iter().flat_map(Kind::api_versions).collect();
    versions.sort();
    versions.dedup();
    versions.iter().for_each(|version| call.println(version));
    Ok(())
}
