//! `kubectl scale`

use setpoint_api::{Object, Request};

use crate::call::{Call, DRY_RUN};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{self, ALL, BareType, SELECTOR};

pub const COMMAND: Command = Command {
    summary: "Set how many pods a workload should have",
    examples: &["deployment web --replicas=5"],
    flags: &[&[
        Flag::integer("replicas", "The new desired count"),
        Flag::integer("current-replicas", "Refuse unless this is the desired count now"),
        SELECTOR,
        ALL,
        FILENAME,
        DRY_RUN,
        OUTPUT,
    ]],
    flags_not_simulated: "--resource-version --timeout",
    verb: Some(scale),
    ..Command::named("scale")
};

fn scale(call: &mut Call) -> Result {
    let line = call.line();
    line.required("replicas")?;
    let Some(replicas) = line.integer("replicas").filter(|count| *count >= 0) else {
        bail!(
            "The --replicas=COUNT flag is required, and COUNT must be greater than or equal to 0"
        );
    };
    let expected = line.integer("current-replicas").filter(|count| *count != -1);
    let mut printer = Printer::new(call)?;
    let selection = targets::resolve(call, &line.words, BareType::IsAMistake)?;
    if let ([only], true) = (selection.targets.as_slice(), selection.is_single) {
        only.fetch(call).map_err(|refusal| format!("no objects passed to scale {refusal}"))?;
    }
    if selection.targets.is_empty() && !call.has_failed() {
        bail!("no objects passed to scale");
    }
    for (target, object) in selection.fetch(call) {
        let current = object["spec"]["replicas"].int();
        if let Some(expected) = expected.filter(|expected| *expected != current) {
            bail!("Expected replicas to be {expected}, was {current}");
        }
        let mut forecast = object.to_value();
        forecast["spec"]["replicas"] = replicas.into();
        let scaled =
            call.write(Request::Scale(target.key.clone(), replicas), Object::new(forecast))?;
        printer.print(call, &scaled, "scaled")?;
    }
    Ok(())
}
