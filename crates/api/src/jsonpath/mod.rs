//! JSONPath templates, in the dialect that kubectl speaks. Models client-go's `jsonpath`.

mod check;
mod parse;
mod search;
#[cfg(test)]
mod tests;

use crate::{Value, json};

pub use check::Stray;
use search::Search;

/// Text with `{…}` actions in it, as `-o jsonpath=` takes.
#[derive(Clone, Debug)]
pub struct Template(Vec<Part>);

/// One action, as a custom column, `--sort-by` or `wait --for` takes.
#[derive(Clone, Debug)]
pub struct Path(Vec<Step>);

#[derive(Clone, Debug)]
enum Part {
    Print(Vec<Step>),
    Range(Vec<Step>, Vec<Part>),
}

/// Turns the values found so far into the next ones.
#[derive(Clone, Debug)]
enum Step {
    Field(String),
    Wildcard,
    /// `..`
    Descend,
    Index(i64),
    Slice {
        start: Option<i64>,
        end: Option<i64>,
        stride: Option<i64>,
    },
    Union(Vec<Vec<Step>>),
    Exists(Vec<Step>),
    Compare {
        left: Vec<Step>,
        operator: String,
        right: Vec<Step>,
    },
    Literal(Value),
    /// `range`, `end`, or a mistake that kubectl reports only on reaching it.
    Word(String),
}

impl Template {
    pub fn parse(text: &str) -> Result<Template, String> {
        parse::template(text).map(Template)
    }

    /// Without `allow_missing`, a field that nothing has is an error.
    pub fn render(&self, root: &Value, allow_missing: bool) -> Result<String, String> {
        let mut out = String::new();
        render(&self.0, root, &mut Search::new(allow_missing), &mut out)?;
        Ok(out)
    }
}

fn render(parts: &[Part], at: &Value, search: &mut Search, out: &mut String) -> Result<(), String> {
    for part in parts {
        match part {
            Part::Print(steps) => {
                for (index, value) in search.follow(steps, vec![at])?.into_iter().enumerate() {
                    let text = show(value);
                    search.spend(text.len() / 8)?;
                    out.extend([if index > 0 { " " } else { "" }, &text]);
                }
            }
            Part::Range(steps, body) => {
                for item in search.follow(steps, vec![at])? {
                    render(body, item, search, out)?;
                }
            }
        }
    }
    Ok(())
}

fn show(value: &Value) -> String {
    match value {
        Value::Null | Value::List(_) | Value::Map(_) => json::compact(value),
        _ => json::go_style(value),
    }
}

impl Path {
    /// The braces and the leading dot may be left out.
    pub fn relaxed(text: &str) -> Result<Path, String> {
        let bare = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text);
        if bare.is_empty() || bare.contains(['{', '}']) {
            return Err("unexpected path string, expected a 'name1.name2' or '.name1.name2' or \
                        '{name1.name2}' or '{.name1.name2}'"
                .into());
        }
        parse::path(&format!(".{}", bare.strip_prefix('.').unwrap_or(bare))).map(Path)
    }

    /// Every value at the path. A missing field gives none.
    pub fn find(&self, root: &Value) -> Result<Vec<Value>, String> {
        Ok(Search::new(true).follow(&self.0, vec![root])?.into_iter().cloned().collect())
    }
}
