//! `kubectl diff`: compares the live objects with a server-side dry run of `apply`.

mod unified;

use setpoint_api::kinds::SECRET;
use setpoint_api::patch::LAST_APPLIED;
use setpoint_api::{Object, Request, Value, json, patch, yaml};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::manifests::{self, FILENAME, Manifest};
use crate::targets::SELECTOR;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Show what apply would change. Exits with 1 if anything, and with 2 on an error",
    examples: &["-f web.yaml"],
    flags: &[&[FILENAME, SELECTOR]],
    flags_not_simulated: &[
        "--concurrency",
        "--field-manager",
        "--force-conflicts",
        "--prune",
        "--prune-allowlist",
        "--server-side",
        "--show-managed-fields",
    ],
    verb: Some(diff),
    ..KubectlCommand::named("diff")
};

fn diff(call: &mut VerbCall) -> Result {
    let differences = call.attempt(differences).filter(|_| !call.has_failed());
    call.exit_with(differences.as_ref().map_or(2, |text| u8::from(!text.is_empty())));
    call.cx.out.stdout += &differences.unwrap_or_default();
    Ok(())
}

fn differences(call: &mut VerbCall) -> Result<String> {
    let manifests = manifests::read_validated(call)?;
    call.use_server_dry_run();
    let mut files = Vec::new();
    for manifest in &manifests {
        let (mut live, mut merged) = live_and_merged(call, manifest)?;
        if manifest.kind.name == SECRET {
            mask(&mut live, &mut merged);
        }
        let text = |value: &Value| if value.is_null() { String::new() } else { yaml::print(value) };
        let key = manifest.key();
        let version = manifest.value["apiVersion"].str().replace('/', ".");
        let name = format!("{version}.{}.{}.{}", key.kind, key.namespace, key.name);
        let old = format!("/tmp/LIVE/{name}");
        let new = format!("/tmp/MERGED/{name}");
        let hunks = unified::hunks(&text(&live), &text(&merged));
        if !hunks.is_empty() {
            files.push(format!("diff -u -N {old} {new}\n--- {old}\n+++ {new}\n{hunks}"));
        }
    }
    files.sort();
    Ok(files.concat())
}

/// Returns the live object (or `Null`), and the object as `apply` would leave it.
fn live_and_merged(call: &mut VerbCall, manifest: &Manifest) -> Result<(Value, Value)> {
    let key = manifest.key();
    let desired = &manifest.value;
    if key.name.is_empty() {
        bail!("resource name may not be empty");
    }
    let live = call.find(&key)?;
    let request = match &live {
        None => Request::create(desired.clone()),
        Some(live) => {
            let last = live.annotation(LAST_APPLIED).and_then(|text| json::parse(text).ok());
            let mut last = last.unwrap_or_default();
            // `apply` records an empty map here, whose absence must not remove the annotations.
            if last["metadata"]["annotations"].entries().is_empty() {
                last["metadata"].remove("annotations");
            }
            let [last, desired] = [&last, desired].map(|value| manifest.kind.converted(value));
            let change = patch::three_way(&last, &desired, live, manifest.kind.schema());
            Request::patch(key, manifest.kind.patch_of(change))
        }
    };
    let merged = call.send(request).inspect_err(|error| manifest.advise_on(call, error))?;
    Ok((live.as_ref().map(Object::to_value).unwrap_or_default(), merged.to_value()))
}

/// Hides a Secret's values, and shows only which differ.
fn mask(live: &mut Value, merged: &mut Value) {
    let masked = |own: &Value, other: &Value, when: &str| -> Option<Value> {
        let entry = |(key, value): (&setpoint_api::Text, &Value)| {
            let differs = other["data"].get(key).is_some_and(|theirs| theirs != value);
            (key.clone(), if differs { format!("*** ({when})").into() } else { "***".into() })
        };
        Some(own.get("data")?.entries().map(entry).collect())
    };
    let before = masked(live, merged, "before");
    let after = masked(merged, live, "after");
    live.set("data", before);
    merged.set("data", after);
}
