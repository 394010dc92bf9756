//! Finds the fields that a schema does not allow, and guesses what was meant.

use setpoint_api::schema::{Form, Schema};
use setpoint_api::{Value, json};

use super::{Advice, MOST};
use crate::spelling::{distance, resembles};

/// How many levels down a misplaced field's home is looked for: from `spec` to a container's ports.
const SEARCH_DEPTH: usize = 4;

pub fn check(object: &Value, schema: Schema) -> Vec<Advice> {
    let mut walk = Walk { ancestors: Vec::new(), advice: Vec::new() };
    walk.value(object, schema, "");
    walk.advice
}

struct Walk {
    /// The structs around the present place, outermost first, with their paths.
    ancestors: Vec<(String, Schema)>,
    advice: Vec<Advice>,
}

impl Walk {
    fn value(&mut self, value: &Value, schema: Schema, path: &str) {
        match (schema.form(), value) {
            _ if self.advice.len() >= MOST => {}
            (Form::List, Value::List(items)) => {
                for (at, item) in items.iter().enumerate() {
                    self.value(item, schema.item(), &format!("{path}[{at}]"));
                }
            }
            (Form::Map, Value::Map(_)) => {
                for (key, entry) in value.entries() {
                    let own_path = format!("{path}[{key}]");
                    let is_nested = matches!(entry, Value::Map(_) | Value::List(_));
                    if is_nested && (key == "matchLabels" || key == "matchExpressions") {
                        let name = path.rsplit('.').next().unwrap_or(path);
                        let text = format!(
                            "Here `{name}` is a plain map of labels, without `{key}`. Put lines such as `app: web` directly under it."
                        );
                        self.advice.push(Advice::new(&own_path, text));
                    } else {
                        self.value(entry, schema.element(), &own_path);
                    }
                }
            }
            (Form::Struct, Value::Map(_)) => self.fields(value, schema, path),
            _ if schema.decode(value, &Value::Null).is_ok() => {}
            (form, _) => {
                let name = path.rsplit('.').next().unwrap_or(path);
                self.advice.push(Advice::new(path, format!("`{name}` {}", wanted(form, value))));
            }
        }
    }

    fn fields(&mut self, value: &Value, schema: Schema, path: &str) {
        self.ancestors.push((path.into(), schema));
        for (name, field) in value.entries() {
            let own_path = join(path, name);
            match schema.member(name) {
                Some(schema) => self.value(field, schema, &own_path),
                None if self.advice.len() >= MOST => break,
                None => self.advice.push(Advice::new(&own_path, self.unknown(name, schema, path))),
            }
        }
        self.ancestors.pop();
    }

    fn unknown(&self, name: &str, schema: Schema, path: &str) -> String {
        let similar = schema.members().map(|(known, _)| known).filter(|it| resembles(name, it));
        let similar = similar.min_by_key(|known| distance(name, known));
        let home = self.home_of(name).filter(|_| similar.is_none_or(|it| distance(name, it) > 1));
        match (home.as_deref(), similar) {
            (Some(""), _) => format!("`{name}` belongs at the left margin. Check its indentation."),
            (Some(home), _) => format!("`{name}` belongs under `{home}`. Check its indentation."),
            (None, Some(meant)) => format!("There is no field `{name}`. Did you mean `{meant}`?"),
            (None, None) => {
                let kind = self.ancestors[0].1.type_name().to_ascii_lowercase();
                let parent = without_positions(path);
                let topic = if path.is_empty() { kind } else { join(&kind, &parent) };
                format!("There is no field `{name}` here. `kubectl explain {topic}` lists them.")
            }
        }
    }

    /// The place with a field of this name that is the fewest levels of indentation away.
    fn home_of(&self, name: &str) -> Option<String> {
        let mut outwards = self.ancestors.iter().rev();
        let mut below = Vec::from_iter(outwards.next().cloned());
        let mut beside = Vec::new();
        for _ in 0..SEARCH_DEPTH {
            below = children(&below);
            let above = outwards.next();
            let mut level = above.into_iter().chain(&below).chain(&beside);
            if let Some((path, _)) = level.find(|(_, schema)| schema.member(name).is_some()) {
                return Some(path.clone());
            }
            beside = children(&Vec::from_iter(above.cloned()));
        }
        None
    }
}

/// The structs one level down, but for those in a status, which no one writes.
fn children(places: &[(String, Schema)]) -> Vec<(String, Schema)> {
    let mut children = Vec::new();
    for (path, schema) in places {
        for (name, field) in schema.members().filter(|(name, _)| *name != "status") {
            if field.element().form() == Form::Struct {
                children.push((join(path, name), field.element()));
            }
        }
    }
    children
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn without_positions(path: &str) -> String {
    path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

/// What follows the name of a field whose value is not of this form.
fn wanted(form: Form, found: &Value) -> String {
    let text = match (form, found) {
        (Form::Text, Value::Bool(_)) => {
            "must be text, so put it in quotes. Bare true, false, yes, no, on, off, y and n are \
             all booleans."
        }
        (Form::Text, Value::Int(_) | Value::Float(_)) => {
            return format!("must be text, so put it in quotes: `\"{}\"`.", json::compact(found));
        }
        (Form::Text, Value::Map(_)) => "must be text. If it contains `: `, put it in quotes.",
        (Form::Text | Form::Any, _) => "must be one piece of text.",
        (Form::Integer, Value::Int(_)) => "is too large.",
        (Form::Integer, _) => "must be a whole number, without quotes or a unit.",
        (Form::Boolean, _) => "must be `true` or `false`, without quotes.",
        (Form::Base64, _) => "must be base64. For plain text, a Secret has `stringData`.",
        (Form::IntOrString, _) => "must be a whole number, or text.",
        (Form::Quantity, _) => "must be an amount such as `250m`, `2` or `128Mi`.",
        (Form::Time, _) => "must be a time such as `2026-01-01T00:00:00Z`.",
        (Form::List, _) => "must be a list: start each of its items with `- `.",
        (Form::Map | Form::Struct, Value::List(_)) => "is not a list: remove the `- ` under it.",
        (Form::Map | Form::Struct, _) => {
            "must hold `name: value` lines, with a space after the colon."
        }
    };
    text.into()
}
