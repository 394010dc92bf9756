//! `kubectl label` and `kubectl annotate`, which differ in little but their words.

use setpoint_api::{Object, Patch, Request, Value, map, names, patch};

use crate::call::{Call, DRY_RUN};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{self, ALL, ALL_NAMESPACES, BareType, FIELD_SELECTOR, SELECTOR, Target};

pub const LABEL: Command = Command {
    summary: "Add, change or remove labels",
    examples: &["pod NAME tier=front", "pod NAME app=debug --overwrite", "pods --all tier-"],
    verb: Some(|call| edit(call, Field::Labels)),
    name: "label",
    ..ANNOTATE
};

pub const ANNOTATE: Command = Command {
    summary: "Add, change or remove annotations",
    examples: &["deployment web note='ask the blue team'", "deployment web note-"],
    flags: &[&[
        Flag::switch("overwrite", "Allow a key that has a value to get another"),
        Flag::switch("list", "Print the keys and values, and change nothing"),
        SELECTOR,
        FIELD_SELECTOR,
        ALL,
        ALL_NAMESPACES,
        FILENAME,
        DRY_RUN,
        OUTPUT,
    ]],
    flags_not_simulated: "--local --resource-version",
    verb: Some(|call| edit(call, Field::Annotations)),
    ..Command::named("annotate")
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Labels,
    Annotations,
}

impl Field {
    fn name(self) -> &'static str {
        match self {
            Field::Labels => "labels",
            Field::Annotations => "annotations",
        }
    }

    fn singular(self) -> &'static str {
        self.name().trim_end_matches('s')
    }
}

fn edit(call: &mut Call, field: Field) -> Result {
    let line = call.line();
    let (objects, changes) = targets::split_changes(&line.words, field.singular())?;
    let changes = parse_changes(changes, field)?;
    if objects.is_empty() && line.text("filename").is_none() {
        bail!("one or more resources must be specified as <resource> <name> or <resource>/<name>");
    }
    if changes.entries().is_empty() && !line.is_on("list") {
        bail!("at least one {} update is required", field.singular());
    }
    if line.is_on("list") && line.text("output").is_some() {
        bail!("--list and --output may not be specified together");
    }
    let mut printer = Printer::new(call)?;
    let selection = targets::resolve(call, objects, BareType::IsAMistake)?;
    for (target, before) in selection.fetch(call) {
        call.attempt(|call| {
            let old = &before["metadata"][field.name()];
            check(call, field, old, &changes)?;
            let change = Patch::Merge(map! { "metadata" => map! { field.name() => &changes } });
            let forecast = Object::new(patch::apply(&before, &change, target.kind.schema())?);
            let new = forecast["metadata"][field.name()].clone();
            if line.is_on("list") {
                list(call, field, (!selection.is_single).then_some(target), &new);
                return Ok(());
            }
            let after = call.write(Request::Patch(target.key.clone(), change), forecast)?;
            printer.print(call, &after, fate(field, old, &new))
        });
    }
    Ok(())
}

/// `a=1 b-` as a merge patch: `{a: "1", b: null}`.
fn parse_changes(words: &[String], field: Field) -> Result<Value> {
    let mut changes = map! {};
    for word in words {
        let (key, value) = match word.split_once('=') {
            Some((key, value)) => (key, Some(value)),
            None => (word.strip_suffix('-').unwrap_or(word), None),
        };
        if let (Field::Labels, Some(value)) = (field, value) {
            if value.contains('=') {
                bail!("invalid label spec: {word}");
            }
            let faults = names::label_value(value);
            if !faults.is_empty() {
                bail!("invalid label value: {word:?}: {}", faults.join(";"));
            }
        }
        if changes.get(key).is_some_and(|earlier| earlier.is_null() != value.is_none()) {
            match field {
                Field::Labels => {
                    bail!("can not both modify and remove a label in the same command")
                }
                Field::Annotations => bail!(
                    "can not both modify and remove the following annotation(s) in the same \
                     command: {key}"
                ),
            }
        }
        changes[key] = value.into();
    }
    Ok(changes)
}

/// Guards values against being overwritten, and mentions labels that are not there to remove.
fn check(call: &mut Call, field: Field, old: &Value, changes: &Value) -> Result {
    let mut clashes = Vec::new();
    for (key, new) in changes.entries() {
        match old.get(key) {
            None if new.is_null() && field == Field::Labels => {
                call.say(&format!("label {key:?} not found."));
            }
            Some(value) if !new.is_null() && value != new && !call.line().is_on("overwrite") => {
                clashes.push(format!("'{key}' already has a value ({})", value.str()));
            }
            _ => {}
        }
    }
    match (field, clashes.first()) {
        (_, None) => Ok(()),
        (Field::Labels, Some(clash)) => bail!("{clash}, and --overwrite is false"),
        (Field::Annotations, _) => bail!(
            "--overwrite is false but found the following declared annotation(s): {}",
            clashes.join("; ")
        ),
    }
}

fn fate(field: Field, old: &Value, new: &Value) -> &'static str {
    match field {
        Field::Annotations => "annotated",
        Field::Labels if old.entries().eq(new.entries()) => "not labeled",
        Field::Labels if old.entries().len() > new.entries().len() => "unlabeled",
        Field::Labels => "labeled",
    }
}

/// `heading` is the object, if it is one of several.
fn list(call: &mut Call, field: Field, heading: Option<&Target>, pairs: &Value) {
    if let Some(Target { kind, key, .. }) = heading {
        let (field, name) = (field.name(), &key.name);
        call.say(&format!("Listing {field} for {}.{}/{name}:", kind.name, kind.group));
    }
    let indent = if heading.is_some() { " " } else { "" };
    for (key, value) in pairs.entries() {
        call.say(&format!("{indent}{key}={}", value.str()));
    }
}
