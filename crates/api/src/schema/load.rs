//! Parses the generated schema table, `table.txt`.

use super::{Schema, StructField, TypeDef, TypeShape};

/// The types that the table uses without defining them.
static BUILT_IN_TYPES: [TypeDef; 16] = [
    TypeDef { name: "bool", shape: TypeShape::Bool },
    TypeDef { name: "int32", shape: TypeShape::Int32 },
    TypeDef { name: "int64", shape: TypeShape::Int64 },
    TypeDef { name: "float64", shape: TypeShape::Float },
    TypeDef { name: "string", shape: TypeShape::String },
    TypeDef { name: "[]uint8", shape: TypeShape::Bytes },
    TypeDef { name: "intstr.IntOrString", shape: TypeShape::IntOrString },
    TypeDef { name: "resource.Quantity", shape: TypeShape::Quantity },
    TypeDef { name: "runtime.RawExtension", shape: TypeShape::Any },
    TypeDef { name: "v1.FieldsV1", shape: TypeShape::Any },
    TypeDef { name: "v1.JSON", shape: TypeShape::Any },
    TypeDef { name: "v1.JSONSchemaPropsOrArray", shape: TypeShape::Any },
    TypeDef { name: "v1.JSONSchemaPropsOrBool", shape: TypeShape::Any },
    TypeDef { name: "v1.JSONSchemaPropsOrStringArray", shape: TypeShape::Any },
    TypeDef { name: "v1.MicroTime", shape: TypeShape::MicroTime },
    TypeDef { name: "v1.Time", shape: TypeShape::Time },
];

struct SchemaLoader {
    /// The types that the table defines, sorted by name, and then the others in order of first use.
    types: Vec<TypeDef>,
    /// How many types the table defines.
    defined: usize,
}

pub(super) fn types(table: &'static str) -> Vec<TypeDef> {
    // Names come first, since a field may use a type that is defined further down.
    let names = table.lines().map(|line| first_word(line).0).filter(|name| !name.is_empty());
    let mut types: Vec<TypeDef> =
        names.map(|name| TypeDef { name, shape: TypeShape::Any }).collect();
    let defined = types.len();
    types.extend_from_slice(&BUILT_IN_TYPES);
    let mut loader = SchemaLoader { types, defined };

    let mut lines = table.lines().peekable();
    for position in 0..defined {
        loader.types[position].shape = match first_word(lines.next().unwrap_or_default()).1 {
            "struct" => {
                let field_lines =
                    std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
                TypeShape::Struct(field_lines.map(|line| loader.field(line.trim_start())).collect())
            }
            underlying => {
                let index = loader.index_of(underlying);
                loader.types[index].shape.clone()
            }
        };
    }
    loader.types
}

impl SchemaLoader {
    fn field(&mut self, line: &'static str) -> StructField {
        let (name, rest) = first_word(line);
        let (go_type, marks) = first_word(rest);
        StructField {
            name,
            type_index: self.index_of(go_type.trim_start_matches('*')),
            is_pointer: go_type.starts_with('*'),
            is_always_written: marks.starts_with("always"),
            markers: marks,
        }
    }

    /// Returns the index of the named type. A list or map type is added on first use.
    fn index_of(&mut self, name: &'static str) -> usize {
        let (defined, others) = self.types.split_at(self.defined);
        if let Ok(index) = defined.binary_search_by(|known| known.name.cmp(name)) {
            return index;
        }
        if let Some(index) = others.iter().position(|known| known.name == name) {
            return self.defined + index;
        }
        let new = match (name.strip_prefix("[]"), name.strip_prefix("map[string]")) {
            (Some(item), _) => TypeDef { name, shape: TypeShape::List(self.index_of(item)) },
            (_, Some(value)) => TypeDef { name, shape: TypeShape::Map(self.index_of(value)) },
            _ => Schema::ANY.type_def.clone(),
        };
        self.types.push(new);
        self.types.len() - 1
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
