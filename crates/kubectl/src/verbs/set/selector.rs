//! `kubectl set selector`

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Patch, Request, patch};

use crate::call::{Call, DRY_RUN};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{self, ALL, BareType};

pub const COMMAND: Command = Command {
    summary: "Replace a Service's selector",
    examples: &["service web app=web,track=stable"],
    flags: &[&[ALL, FILENAME, DRY_RUN, OUTPUT]],
    flags_not_simulated: "--local --resource-version",
    verb: Some(set_selector),
    ..Command::named("selector")
};

fn set_selector(call: &mut Call) -> Result {
    let line = call.line();
    let Some((text, objects)) = line.words.split_last() else { bail!("one selector is required") };
    let selector = Selector::parse(text)
        .map_err(|why| format!("couldn't parse the selector string {text:?}: {why}"))?;
    let mut printer = Printer::new(call)?;
    let selection = targets::resolve(call, objects, BareType::IsAMistake)?;
    let Some(labels) = selector.to_map() else {
        bail!("match expression [{selector}] not supported on this object");
    };
    for (target, before) in selection.fetch(call) {
        if before.kind() != "Service" {
            bail!("setting a selector is only supported for Services");
        }
        let mut after = before.to_value();
        after["spec"].set("selector", (!selector.is_empty()).then_some(&labels));
        let change = patch::three_way(&before, &after, &before, target.kind.schema());
        let request = Request::Patch(target.key.clone(), Patch::Strategic(change));
        let object = call.write(request, Object::new(after))?;
        printer.print(call, &object, "selector updated")?;
    }
    Ok(())
}
