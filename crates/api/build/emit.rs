//! Writes the Rust source of the views.

use std::collections::BTreeSet;

use crate::choices::{ENUMS, KINDS, OTHER_ROOTS, PLAIN_POINTERS, RENAMED, VOLUME_SOURCES};
use crate::table::{Field, Table};

/// How the values of a Go type are read and written.
enum Shape {
    /// A string, a number or a boolean: the Rust type that setters name, and the one that is read.
    Scalar(&'static str, &'static str),
    /// A type that reads as an `Option`, because it has no zero value of any use.
    Parsed(&'static str),
    Enum(&'static str),
    /// A struct, or another type that is read by reference and is written even when empty.
    View(String),
    /// A list or a map, which `omitempty` leaves out when it is empty.
    Collection(String),
}

impl Shape {
    fn rust_type(&self) -> &str {
        match self {
            Shape::Scalar(name, _) | Shape::Parsed(name) | Shape::Enum(name) => name,
            Shape::View(name) | Shape::Collection(name) => name,
        }
    }
}

struct Generator<'a> {
    table: &'a Table,
    /// The structs that have been met, and those of them that have yet to be written.
    seen: BTreeSet<&'static str>,
    pending: Vec<&'static str>,
    views: String,
    /// The contents of the module `fields`, which `build!` calls.
    builders: String,
}

pub fn views(table: &Table) -> Result<String, String> {
    let roots = [KINDS, OTHER_ROOTS].concat();
    let mut generator = Generator {
        table,
        seen: roots.iter().copied().collect(),
        pending: roots,
        views: String::new(),
        builders: String::new(),
    };
    for (name, values) in ENUMS {
        generator.views += &format!("string_enum!({name}: {});\n", values.join(", "));
    }
    while let Some(go_name) = generator.pending.pop() {
        generator.write_struct(go_name)?;
    }
    let Generator { views, builders, .. } = generator;
    Ok(format!("{views}#[doc(hidden)]\npub mod fields {{\nuse super::*;\n{builders}}}\n"))
}

impl Generator<'_> {
    fn write_struct(&mut self, go_name: &'static str) -> Result<(), String> {
        let fields = self.table.structs.get(go_name).ok_or(format!("no struct {go_name}"))?;
        let name = struct_name(go_name);
        let mut methods = String::new();
        let mut builders = String::new();
        // `Object` has these fields of a stored object already.
        let mut kind_getters = String::new();
        for field in fields {
            let shape = self.shape(field.go_type)?;
            let getter = getter(type_name(go_name), field, &shape);
            methods += &getter;
            methods += &setters(&name, field, &shape);
            builders += &builder(field, &shape);
            if !["apiVersion", "kind", "metadata"].contains(&field.name) {
                kind_getters += &getter;
            }
            if let ("conditions", Some(item)) = (field.name, field.go_type.strip_prefix("[]")) {
                methods += &format!("condition_getter!({});\n", type_name(item));
            }
        }
        if go_name.ends_with("Condition") {
            methods += "condition_tests!();\n";
        }
        if KINDS.contains(&go_name) {
            let kind = type_name(go_name);
            if fields.iter().any(|field| field.name == "status") {
                kind_getters += &format!("status_replacer!({name}, {kind}Status);\n");
            }
            self.views += &format!("kind!({kind}, {name});\nimpl {kind} {{\n{kind_getters}}}\n");
        }
        self.views += &format!("view!({name});\nimpl {name} {{\n{methods}}}\n");
        self.builders +=
            &format!("pub enum {name}Fields {{}}\nimpl {name}Fields {{\n{builders}}}\n");
        self.builders += &format!("impl Build for {name} {{ type Fields = {name}Fields; }}\n");
        Ok(())
    }

    fn shape(&mut self, go_type: &'static str) -> Result<Shape, String> {
        let name = type_name(go_type);
        Ok(match go_type {
            "bool" => Shape::Scalar("bool", "bool"),
            "int32" | "int64" => Shape::Scalar("i64", "i64"),
            "string" | "[]uint8" => Shape::Scalar("str", "&str"),
            "v1.Time" => Shape::Parsed("Time"),
            "resource.Quantity" => Shape::Parsed("Quantity"),
            "intstr.IntOrString" | "runtime.RawExtension" | "v1.FieldsV1" => {
                Shape::View("Value".into())
            }
            "v1.ResourceList" => Shape::Collection(name.into()),
            // The keys of a map are data, so it stays plain JSON.
            _ if go_type.starts_with("map[") => Shape::Collection("Value".into()),
            _ if go_type.starts_with("[]") => {
                Shape::Collection(format!("List<{}>", self.shape(&go_type[2..])?.rust_type()))
            }
            _ if ENUMS.iter().any(|(known, _)| *known == name) => Shape::Enum(name),
            _ if name.ends_with("VolumeSource") && !VOLUME_SOURCES.contains(&go_type) => {
                Shape::View("Value".into())
            }
            _ if self.table.structs.contains_key(go_type) => {
                if self.seen.insert(go_type) {
                    self.pending.push(go_type);
                }
                Shape::View(struct_name(go_type))
            }
            _ => {
                self.shape(self.table.aliases.get(go_type).ok_or(format!("no type {go_type}"))?)?
            }
        })
    }
}

fn getter(owner: &str, field: &Field, shape: &Shape) -> String {
    let key = field.name;
    let rust_type = shape.rust_type();
    let is_plain = PLAIN_POINTERS.iter().any(|(name, keys)| *name == owner && keys.contains(&key));
    let (returned, read) = match shape {
        Shape::Scalar(_, read) if field.is_pointer && !is_plain => {
            (format!("Option<{read}>"), "read_pointer")
        }
        Shape::Scalar(_, read) | Shape::Enum(read) => (read.to_string(), "read"),
        Shape::Parsed(_) => (format!("Option<{rust_type}>"), "read"),
        Shape::View(_) | Shape::Collection(_) => (format!("&{rust_type}"), "read"),
    };
    let method = method_name(key);
    let body = format!("{read}::<{rust_type}>(&self.0, {key:?})");
    format!("#[inline] pub fn {method}(&self) -> {returned} {{ {body} }}\n")
}

fn setters(owner: &str, field: &Field, shape: &Shape) -> String {
    let key = field.name;
    let stem = snake_case(key);
    let rust_type = shape.rust_type();
    let entry = format!("fields::{owner}Fields::{}(value)", method_name(key));
    let mut source = format!(
        "pub fn set_{stem}(&mut self, value: impl IntoField<{rust_type}>) \
         {{ write(&mut self.0, {entry}) }}\n"
    );
    if field.is_pointer {
        source += &format!(
            "#[inline] pub fn clear_{stem}(&mut self) {{ write(&mut self.0, ({key:?}, None)) }}\n"
        );
    }
    if let Shape::View(_) | Shape::Collection(_) = shape {
        source += &format!(
            "#[inline] pub fn {stem}_mut(&mut self) -> &mut {rust_type} {{ edit(&mut self.0, {key:?}) }}\n"
        );
    }
    source
}

fn builder(field: &Field, shape: &Shape) -> String {
    let key = field.name;
    let omit = match shape {
        _ if field.is_always_written => "Some",
        Shape::View(_) => "omit_null",
        _ if field.is_pointer => "omit_null",
        _ => "omit_empty",
    };
    let value = format!("{omit}(value.into_field())");
    let method = method_name(key);
    let rust_type = shape.rust_type();
    format!(
        "pub fn {method}(value: impl IntoField<{rust_type}>) -> Entry {{ ({key:?}, {value}) }}\n"
    )
}

/// Drops the package from a Go name.
fn type_name(go_name: &'static str) -> &'static str {
    let unqualified = go_name.rsplit('.').next().unwrap_or(go_name).trim_end_matches('\'');
    RENAMED.iter().find(|(known, _)| *known == go_name).map_or(unqualified, |(_, name)| name)
}

/// A kind's own name goes to the view of a stored object, so its bare JSON is a `…Manifest`.
fn struct_name(go_name: &'static str) -> String {
    let suffix = if KINDS.contains(&go_name) { "Manifest" } else { "" };
    format!("{}{suffix}", type_name(go_name))
}

fn method_name(key: &str) -> String {
    if key == "type" { "type_".into() } else { snake_case(key) }
}

/// Keeps an abbreviation whole, so that `podIPs` becomes `pod_ips`.
fn snake_case(key: &str) -> String {
    let mut name = String::new();
    let mut is_after_lower_case = false;
    for letter in key.chars() {
        if letter.is_uppercase() && is_after_lower_case {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
        is_after_lower_case = !letter.is_uppercase();
    }
    name
}
