//! Reads the generated table.

use super::{Field, Schema, Shape, Type};

/// The types that the table uses without defining them.
static BASICS: [Type; 16] = [
    Type { name: "bool", shape: Shape::Bool },
    Type { name: "int32", shape: Shape::Int32 },
    Type { name: "int64", shape: Shape::Int64 },
    Type { name: "float64", shape: Shape::Float },
    Type { name: "string", shape: Shape::String },
    Type { name: "[]uint8", shape: Shape::Bytes },
    Type { name: "intstr.IntOrString", shape: Shape::IntOrString },
    Type { name: "resource.Quantity", shape: Shape::Quantity },
    Type { name: "runtime.RawExtension", shape: Shape::Any },
    Type { name: "v1.FieldsV1", shape: Shape::Any },
    Type { name: "v1.JSON", shape: Shape::Any },
    Type { name: "v1.JSONSchemaPropsOrArray", shape: Shape::Any },
    Type { name: "v1.JSONSchemaPropsOrBool", shape: Shape::Any },
    Type { name: "v1.JSONSchemaPropsOrStringArray", shape: Shape::Any },
    Type { name: "v1.MicroTime", shape: Shape::MicroTime },
    Type { name: "v1.Time", shape: Shape::Time },
];

struct Loader {
    /// The table's own types, in order of name, and then the others as they are met.
    types: Vec<Type>,
    defined: usize,
}

pub(super) fn types(table: &'static str) -> Vec<Type> {
    // Names come first, since a field may use a type that is defined further down.
    let names = table.lines().map(|line| first_word(line).0).filter(|name| !name.is_empty());
    let mut types: Vec<Type> = names.map(|name| Type { name, shape: Shape::Any }).collect();
    let defined = types.len();
    types.extend_from_slice(&BASICS);
    let mut loader = Loader { types, defined };

    let mut lines = table.lines().peekable();
    for position in 0..defined {
        loader.types[position].shape = match first_word(lines.next().unwrap_or_default()).1 {
            "struct" => {
                let field_lines = std::iter::from_fn(|| lines.next_if(|it| it.starts_with(' ')));
                Shape::Struct(field_lines.map(|line| loader.field(line.trim_start())).collect())
            }
            underlying => {
                let at = loader.position(underlying);
                loader.types[at].shape.clone()
            }
        };
    }
    loader.types
}

impl Loader {
    fn field(&mut self, line: &'static str) -> Field {
        let (name, rest) = first_word(line);
        let (go_type, marks) = first_word(rest);
        Field {
            name,
            of: self.position(go_type.trim_start_matches('*')),
            is_pointer: go_type.starts_with('*'),
            is_always_written: marks.starts_with("always"),
            marks,
        }
    }

    fn position(&mut self, name: &'static str) -> usize {
        let (defined, others) = self.types.split_at(self.defined);
        if let Ok(at) = defined.binary_search_by(|it| it.name.cmp(name)) {
            return at;
        }
        if let Some(at) = others.iter().position(|it| it.name == name) {
            return self.defined + at;
        }
        let new = match (name.strip_prefix("[]"), name.strip_prefix("map[string]")) {
            (Some(item), _) => Type { name, shape: Shape::List(self.position(item)) },
            (_, Some(value)) => Type { name, shape: Shape::Map(self.position(value)) },
            _ => Schema::ANY.of.clone(),
        };
        self.types.push(new);
        self.types.len() - 1
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
