//! `kubectl explain`
//!
//! Fields and types come from the schema. `notes.txt` describes those that a learner meets: on each
//! line a type or `Type.field`, then the words.

pub mod custom;

use setpoint_api::schema::Schema;

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::help::wrap;

pub const COMMAND: Command = Command {
    summary: "List the fields that a manifest may have",
    examples: &["deployment.spec", "pod.spec.containers.readinessProbe --recursive"],
    flags: &[&[Flag::switch(
        "recursive",
        "List the fields of the fields too, without descriptions",
    )]],
    flags_not_simulated: "--api-version -o --output",
    verb: Some(explain),
    ..Command::named("explain")
};

const NOTES: &str = include_str!("notes.txt");

fn explain(call: &mut Call) -> Result {
    let line = call.line();
    let mut steps = match line.words.as_slice() {
        [topic] => topic.trim_end_matches('.').split('.'),
        [] => bail!(
            "You must specify the type of resource to explain. Use \"kubectl api-resources\" for a \
             complete list of supported resources."
        ),
        _ => bail!("We accept only this format: explain RESOURCE"),
    };
    let kind = call.kind(steps.next().unwrap_or_default())?;
    if !kind.group.is_empty() {
        call.say(&format!("GROUP:      {}", kind.group));
    }
    call.say(&format!("KIND:       {}\nVERSION:    {}\n", kind.name, kind.version));

    if let Some(own) = kind.custom() {
        let (schema, steps) = (custom::whole(own.schema()), Vec::from_iter(steps));
        call.say(&custom::explain(&schema, &steps, line.is_on("recursive"))?);
        return Ok(());
    }
    let (mut schema, mut heading, mut about) = (kind.schema(), String::new(), note(&kind.name));
    for name in steps {
        let owner = schema.element();
        let Some(field) = owner.member(name) else { bail!("field {name:?} does not exist") };
        heading = format!("FIELD: {name} <{}>\n\n\n", field.type_name());
        (schema, about) = (field, field_note(owner, name));
    }
    let mut text = heading + "DESCRIPTION:\n" + &paragraph(about.unwrap_or("<empty>")) + "\n";
    if schema.element().members().next().is_some() {
        text += "FIELDS:\n";
        list_fields(&mut text, schema.element(), line.is_on("recursive").then_some(1));
    }
    call.say(&text);
    call.notice(
        "Fields and types are those of Kubernetes. The descriptions are Setpoint's own and cover \
         only common fields; real kubectl describes them all, and marks the required ones.",
    );
    Ok(())
}

/// With a `depth`, the fields within follow each field in place of its description.
fn list_fields(text: &mut String, owner: Schema, depth: Option<usize>) {
    for (name, field) in owner.members() {
        *text += &format!("{}{name}\t<{}>\n", "  ".repeat(depth.unwrap_or(1)), field.type_name());
        match (depth, field_note(owner, name)) {
            // The one type that holds itself.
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

/// A note on `*.field` holds in any type that has none of its own.
fn field_note(owner: Schema, name: &str) -> Option<&'static str> {
    note(&format!("{}.{name}", owner.type_name())).or_else(|| note(&format!("*.{name}")))
}

fn paragraph(text: &str) -> String {
    wrap(text.split(' ').collect()).concat().iter().map(|line| format!("    {line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use setpoint_api::schema::Form;

    use super::*;

    #[test]
    fn every_note_is_about_a_type_or_field_that_exists() {
        let topics = NOTES.lines().map(|line| line.split(' ').next().unwrap());
        for topic in topics.filter(|topic| !topic.starts_with('*')) {
            let mut steps = topic.split('.');
            let owner = Schema::named(&format!("v1.{}", steps.next().unwrap()));
            assert_eq!(owner.form(), Form::Struct, "{topic}");
            assert!(steps.all(|name| owner.member(name).is_some()), "{topic}");
        }
    }
}
