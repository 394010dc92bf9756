//! `kubectl version`

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Print the version of Kubernetes that is simulated",
    flags: &[&[Flag::boolean("client", "Leave out the server's version")]],
    flags_not_simulated: &["-o", "--output"],
    verb: Some(version),
    ..KubectlCommand::named("version")
};

const VERSION: &str = "v1.34.3";

fn version(call: &mut VerbCall) -> Result {
    let line = call.line();
    if !line.args.is_empty() {
        bail!("extra arguments: [{}]", line.args.join(" "));
    }
    call.println(&format!("Client Version: {VERSION}"));
    if !line.is_on("client") {
        call.println(&format!("Server Version: {VERSION}"));
    }
    call.notice("This is Setpoint, a simulation of that version.");
    Ok(())
}
