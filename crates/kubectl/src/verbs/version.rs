//! `kubectl version`

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;

pub const COMMAND: Command = Command {
    summary: "Print the version of Kubernetes that is simulated",
    flags: &[&[Flag::switch("client", "Leave out the server's version")]],
    flags_not_simulated: "-o --output",
    verb: Some(version),
    ..Command::named("version")
};

const VERSION: &str = "v1.34.3";

fn version(call: &mut Call) -> Result {
    let line = call.line();
    if !line.words.is_empty() {
        bail!("extra arguments: [{}]", line.words.join(" "));
    }
    call.say(&format!("Client Version: {VERSION}"));
    if !line.is_on("client") {
        call.say(&format!("Server Version: {VERSION}"));
    }
    call.notice("This is Setpoint, a simulation of that version.");
    Ok(())
}
