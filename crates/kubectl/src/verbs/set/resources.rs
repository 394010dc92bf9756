//! `kubectl set resources`

use setpoint_api::quantity::Quantity;

use super::{COMMON_FLAGS, CONTAINERS, Wording, edit_containers, fits};
use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;

pub const COMMAND: Command = Command {
    summary: "Change what containers request, and their limits",
    examples: &["deployment web --requests=cpu=250m,memory=128Mi --limits=cpu=1"],
    flags: &[
        &[
            Flag::text("requests", "What the scheduler reserves: cpu=250m,memory=128Mi"),
            Flag::text("limits", "The most that a container may use: cpu=1,memory=256Mi"),
            CONTAINERS,
        ],
        COMMON_FLAGS,
    ],
    flags_not_simulated: "--local",
    verb: Some(set_resources),
    ..Command::named("resources")
};

const WORDING: Wording = Wording {
    done: "resource requirements updated",
    failed: "failed to patch resources update to pod template",
};

fn set_resources(call: &mut Call) -> Result {
    let line = call.line();
    let mut amounts = Vec::new();
    for section in ["limits", "requests"] {
        for pair in line.list(section) {
            let Some((resource, amount)) = pair.split_once('=') else {
                bail!("Invalid argument syntax {pair}, expected <resource>=<value>");
            };
            amounts.push((section, resource, Quantity::parse(amount)?));
        }
    }
    if amounts.is_empty() {
        bail!(
            "you must specify an update to requests or limits (in the form of --requests/--limits)"
        );
    }
    let pattern = line.text("containers").unwrap_or("*");
    edit_containers(call, &line.words, &WORDING, &|_, _, containers| {
        if !containers.iter().any(|container| fits(pattern, container["name"].str())) {
            bail!("unable to find container named {pattern}");
        }
        for container in containers.iter_mut().filter(|c| fits(pattern, c["name"].str())) {
            for &(section, resource, amount) in &amounts {
                container["resources"][section][resource] = amount.to_string().into();
            }
        }
        Ok(())
    })
}
