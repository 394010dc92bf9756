//! `kubectl explain`
//!
//! Fields and types come from the schema. `notes.txt` describes those that a learner meets. Each of
//! its lines has a type or `Type.field`, followed by the description.

pub mod custom;

use setpoint_api::schema::Schema;

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::help::wrap;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "List the fields that a manifest may have",
    examples: &["deployment.spec", "pod.spec.containers.readinessProbe --recursive"],
    flags: &[&[Flag::boolean(
        "recursive",
        "List the fields of the fields too, without descriptions",
    )]],
    flags_not_simulated: &["--api-version", "-o", "--output"],
    verb: Some(explain),
    ..KubectlCommand::named("explain")
};

const NOTES: &str = include_str!("notes.txt");

fn explain(call: &mut VerbCall) -> Result {
    let line = call.line();
    let mut steps = match line.args.as_slice() {
        [topic] => topic.trim_end_matches('.').split('.'),
        [] => bail!(
            "You must specify the type of resource to explain. Use \"kubectl api-resources\" for a \
             complete list of supported resources."
        ),
        _ => bail!("We accept only this format: explain RESOURCE"),
    };
    let kind = call.kind(steps.next().unwrap_or_default())?;
    if !kind.group.is_empty() {
        call.println(&format!("GROUP:      {}", kind.group));
    }
    call.println(&format!("KIND:       {}\nVERSION:    {}\n", kind.manifest_name(), kind.version));

    if let Some(own) = kind.custom() {
        let schema = custom::with_common_fields(own.schema());
        let steps = Vec::from_iter(steps);
        call.println(&custom::explain(&schema, &steps, line.is_on("recursive"))?);
        return Ok(());
    }
    let mut schema = kind.schema();
    let mut heading = String::new();
    let mut about = note(&kind.name);
    for name in steps {
        let owner = schema.element();
        let Some(field) = owner.member(name) else { bail!("field {name:?} does not exist") };
        heading = format!("FIELD: {name} <{}>\n\n\n", field.type_name());
        schema = field;
        about = field_note(owner, name);
    }
    let mut text = heading + "DESCRIPTION:\n" + &paragraph(about.unwrap_or("<empty>")) + "\n";
    if schema.element().members().next().is_some() {
        text += "FIELDS:\n";
        list_fields(&mut text, schema.element(), line.is_on("recursive").then_some(1));
    }
    call.println(&text);
    call.notice(
        "Fields and types are those of Kubernetes. The descriptions are Setpoint's own and cover \
         only common fields; real kubectl describes them all, and marks the required ones.",
    );
    Ok(())
}

/// Lists the fields. With a `depth`, each is followed by its nested fields instead of its
/// description.
fn list_fields(text: &mut String, owner: Schema, depth: Option<usize>) {
    for (name, field) in owner.members() {
        *text += &format!("{}{name}\t<{}>\n", "  ".repeat(depth.unwrap_or(1)), field.type_name());
        match (depth, field_note(owner, name)) {
            // This is the only recursive type.
            (Some(_), _) if owner.type_name() == "JSONSchemaProps" => {}
            (Some(depth), _) => list_fields(text, field.element(), Some(depth + 1)),
            (None, Some(note)) => *text += &(paragraph(note) + "\n"),
            (None, None) => {}
        }
    }
}

fn note(topic: &str) -> Option<&'static str> {
    NOTES.lines().find_map(|line| line.strip_prefix(topic)?.strip_prefix(' '))
}

/// Returns a field's description. A note on `*.field` applies to every type without its own.
fn field_note(owner: Schema, name: &str) -> Option<&'static str> {
    note(&format!("{}.{name}", owner.type_name())).or_else(|| note(&format!("*.{name}")))
}

fn paragraph(text: &str) -> String {
    wrap(text.split(' ').collect()).concat().iter().map(|line| format!("    {line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use setpoint_api::schema::FieldType;

    use super::*;

    #[test]
    fn every_note_is_about_a_type_or_field_that_exists() {
        let topics = NOTES.lines().map(|line| line.split(' ').next().unwrap());
        for topic in topics.filter(|topic| !topic.starts_with('*')) {
            let mut steps = topic.split('.');
            let owner = Schema::named(&format!("v1.{}", steps.next().unwrap()));
            assert_eq!(owner.field_type(), FieldType::Struct, "{topic}");
            assert!(steps.all(|name| owner.member(name).is_some()), "{topic}");
        }
    }
}
