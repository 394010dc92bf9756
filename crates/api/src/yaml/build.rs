//! Builds one document from the parser's events, within limits on depth and expansion.

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::{Document, Error, MAX_BYTES, mistakes, scalar};
use crate::{Text, Value, base64, json};

/// What is left for one input. An alias costs nothing to store, but all its weight to print.
pub struct Budget {
    aliased_bytes: usize,
    reread_bytes: usize,
}

impl Budget {
    pub fn new() -> Budget {
        Budget { aliased_bytes: MAX_BYTES, reread_bytes: MAX_BYTES / 4 }
    }
}

/// The first document in `text`.
pub fn document(text: &str, budget: &mut Budget) -> Result<Document, Error> {
    if let Some(at) = text.find(|letter: char| letter.is_control() && !"\t\n\r".contains(letter)) {
        let line = 1 + super::count_breaks(&text.as_bytes()[..at]);
        let message = "yaml: control characters are not allowed".into();
        return Err(Error { message, line, hint: None });
    }
    let mut text = text.to_owned();
    loop {
        let parser = Parser::new_from_str(&text);
        let mut builder = Builder { parser, line: 1, anchors: Vec::new(), budget };
        let (message, line) = match builder.document() {
            Ok(document) => return Ok(document),
            Err(Fault::Content(message)) => (message, builder.line),
            Err(Fault::Syntax(error)) => {
                if let Some(left) = budget.reread_bytes.checked_sub(text.len())
                    && mistakes::tolerate(&mut text, &error)
                {
                    budget.reread_bytes = left;
                    continue;
                }
                mistakes::reword(&text, &error)
            }
        };
        return Err(Error { message, line, hint: mistakes::hint(&text, line) });
    }
}

enum Fault {
    Syntax(ScanError),
    Content(String),
}

fn refuse<T>(why: &str) -> Result<T, Fault> {
    Err(Fault::Content(format!("yaml: {why}")))
}

pub fn too_deep() -> String {
    format!("exceeded max depth of {}", json::MAX_DEPTH)
}

/// A value, with the measures it would have if its aliases were written out.
#[derive(Clone, Default)]
struct Node {
    value: Value,
    bytes: usize,
    height: usize,
}

impl Node {
    /// Counts `child` in, and gives its value.
    fn hold(&mut self, child: Node) -> Value {
        self.bytes += child.bytes + 8;
        self.height = self.height.max(child.height + 1);
        child.value
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Of the latest event.
    line: u32,
    /// By the parser's number for each anchor. `None` until the node is complete.
    anchors: Vec<Option<Node>>,
    budget: &'a mut Budget,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>, Fault> {
        let Some(next) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (event, span) = next.map_err(Fault::Syntax)?;
        self.line = span.start.line() as u32;
        Ok(event)
    }

    /// Like kubectl, this ignores what follows the first complete value, unless it starts with `%`.
    fn document(&mut self) -> Result<Document, Fault> {
        loop {
            match self.next()? {
                Event::StreamStart | Event::DocumentStart(_) => {}
                Event::StreamEnd => return Ok(Document { value: Value::Null, line: 1 }),
                event => {
                    let document = Document { line: self.line, value: self.node(event, 0)?.value };
                    return match self.next() {
                        Err(Fault::Syntax(error)) if error.info().contains("directive") => {
                            Err(Fault::Syntax(error))
                        }
                        _ => Ok(document),
                    };
                }
            }
        }
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Fault> {
        let (node, anchor) = match event {
            _ if depth > json::MAX_DEPTH => return refuse(&too_deep()),
            Event::Alias(anchor) => (self.alias(anchor)?, 0),
            Event::Scalar(text, style, anchor, tag) => {
                let value = scalar_value(&text, style, tag.as_deref())?;
                (Node { value, bytes: text.len(), height: 0 }, anchor)
            }
            Event::SequenceStart(anchor, ..) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, ..) => (self.mapping(depth + 1)?, anchor),
            _ => return refuse("did not find expected node content"),
        };
        if depth + node.height > json::MAX_DEPTH {
            return refuse(&too_deep());
        }
        if anchor > 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize) -> Result<Node, Fault> {
        let Some(Some(node)) = self.anchors.get(anchor) else {
            return refuse("anchor value contains itself");
        };
        let Some(left) = self.budget.aliased_bytes.checked_sub(node.bytes) else {
            return refuse("document contains excessive aliasing");
        };
        self.budget.aliased_bytes = left;
        Ok(node.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Node, Fault> {
        let (mut node, mut items) = (Node::default(), Vec::new());
        loop {
            json::check_members(items.len()).map_err(Fault::Content)?;
            match self.next()? {
                Event::SequenceEnd => return Ok(Node { value: items.into(), ..node }),
                event => items.push(node.hold(self.node(event, depth)?)),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, Fault> {
        let (mut node, mut entries) = (Node::default(), Vec::new());
        loop {
            json::check_members(entries.len()).map_err(Fault::Content)?;
            let event = self.next()?;
            let is_merge = match &event {
                Event::MappingEnd => return Ok(Node { value: Value::from_iter(entries), ..node }),
                Event::Scalar(text, ScalarStyle::Plain, ..) => text == "<<",
                _ => false,
            };
            let key = node.hold(self.node(event, depth)?);
            let event = self.next()?;
            let value = node.hold(self.node(event, depth)?);
            if is_merge {
                merge(&mut entries, &value)?;
            } else {
                entries.push((key_text(&key)?, value));
            }
        }
    }
}

/// `<<` overrides the keys above it, and of several maps the first wins.
fn merge(entries: &mut Vec<(Text, Value)>, source: &Value) -> Result<(), Fault> {
    let maps = if let Value::List(maps) = source { maps } else { std::slice::from_ref(source) };
    for map in maps.iter().rev() {
        if !matches!(map, Value::Map(_)) {
            return refuse("map merge requires map or sequence of maps as the value");
        }
        entries.extend(map.entries().map(|(key, value)| (key.clone(), value.clone())));
    }
    Ok(())
}

fn key_text(key: &Value) -> Result<Text, Fault> {
    match key {
        Value::Text(text) => Ok(text.clone()),
        Value::Null => Err(Fault::Content("unsupported map key of type: %!s(<nil>)".into())),
        Value::List(_) | Value::Map(_) => refuse(&format!("invalid map key: {}", go_syntax(key))),
        _ => Ok(json::compact(key).into()),
    }
}

/// Go's `%#v`, in which an unrendered `{{ template }}` is reported.
fn go_syntax(value: &Value) -> String {
    let entry =
        |(key, value): (&Text, &Value)| format!("{}:{}", json::quote(key), go_syntax(value));
    let (name, parts): (&str, Vec<String>) = match value {
        Value::Null => return "interface {}(nil)".into(),
        Value::List(items) => ("[]", items.iter().map(go_syntax).collect()),
        Value::Map(_) => ("map[interface {}]", value.entries().map(entry).collect()),
        _ => return json::compact(value),
    };
    format!("{name}interface {{}}{{{}}}", parts.join(", "))
}

fn scalar_value(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, Fault> {
    let wanted = match tag {
        Some(tag) if tag.is_yaml_core_schema() => tag.suffix.as_str(),
        None if style == ScalarStyle::Plain => "any",
        _ => "str",
    };
    if wanted == "binary" {
        return match base64::decode(text) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned().into()),
            Err(_) => refuse("!!binary value contains invalid base64 data"),
        };
    }
    if !matches!(wanted, "any" | "null" | "bool" | "int" | "float") {
        return Ok(text.into());
    }
    let value = scalar::resolve(text).unwrap_or_else(|| text.into());
    let found = match value {
        Value::Float(number) if !number.is_finite() => {
            let name = format!("{number:+}").replace("inf", "Inf");
            return Err(Fault::Content(format!("json: unsupported value: {name}")));
        }
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Int(_) if wanted != "float" => "int",
        Value::Int(_) | Value::Float(_) => "float",
        _ => "str",
    };
    if wanted != "any" && wanted != found {
        return refuse(&format!("cannot decode !!{found} `{text}` as a !!{wanted}"));
    }
    Ok(value)
}
