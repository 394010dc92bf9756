//! The fields of the built-in kinds, as the Go types of Kubernetes 1.34 declare them.
//!
//! `table.txt` is generated. To add a kind or follow a release, list the kinds in
//! `crates/schemagen` and give it a `kube-apiserver` executable for 64-bit Linux:
//!
//! ```sh
//! cargo run -p schemagen -- PATH/TO/kube-apiserver > crates/api/src/schema/table.txt
//! ```
//!
//! A line at the margin defines a type, and the indented lines below it are a struct's fields:
//! name, Go type, then marks. `always` is a field that is written even when empty. `merge`, `key=`,
//! `retainKeys` and `replace` guide strategic patches. Primes tell apart types of the same name.

mod decode;
mod load;
mod outline;
mod timestamp;

use std::sync::LazyLock;

pub use decode::Decoded;
pub use outline::Form;

static TYPES: LazyLock<Vec<Type>> = LazyLock::new(|| load::types(include_str!("table.txt")));

/// What may stand at one place in an object.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    of: &'static Type,
    /// The struct field that leads here, or to the list that this is an item of.
    field: Option<&'static Field>,
}

#[derive(Clone, Debug)]
struct Type {
    name: &'static str,
    shape: Shape,
}

/// Numbers are positions in `TYPES`.
#[derive(Clone, Debug)]
enum Shape {
    Any,
    Bool,
    Int32,
    Int64,
    Float,
    String,
    Bytes,
    IntOrString,
    Quantity,
    Time,
    MicroTime,
    List(usize),
    Map(usize),
    /// In order of name.
    Struct(Vec<Field>),
}

#[derive(Clone, Debug)]
struct Field {
    name: &'static str,
    of: usize,
    is_pointer: bool,
    is_always_written: bool,
    marks: &'static str,
}

impl Schema {
    /// Allows anything, and merges no list.
    pub const ANY: Schema = Schema { of: &Type { name: "", shape: Shape::Any }, field: None };

    /// The type with this Go name, such as `v1.Pod`.
    pub fn named(name: &str) -> Schema {
        TYPES.iter().position(|it| it.name == name).map_or(Schema::ANY, |of| Schema::at(of, None))
    }

    fn at(position: usize, field: Option<&'static Field>) -> Schema {
        Schema { of: &TYPES[position], field }
    }

    /// A struct's field, or a map's value.
    pub fn field(self, name: &str) -> Schema {
        match self.of.shape {
            Shape::Map(of) => Schema::at(of, None),
            _ => self.declared(name).map_or(Schema::ANY, Field::schema),
        }
    }

    /// A list's item.
    pub fn item(self) -> Schema {
        match self.of.shape {
            Shape::List(of) => Schema::at(of, self.field),
            _ => Schema::ANY,
        }
    }

    /// Whether this is a list that a strategic patch merges into, instead of replacing it.
    pub(crate) fn merges(self) -> bool {
        matches!(self.of.shape, Shape::List(_)) && self.marks().any(|mark| mark == "merge")
    }

    /// The field that identifies a merged list's items. A list of scalars has none.
    pub(crate) fn merge_key(self) -> Option<&'static str> {
        self.marks().find_map(|mark| mark.strip_prefix("key="))
    }

    /// Whether this struct, or each item of this list, is a choice between its fields, so that a
    /// patch says which to keep.
    pub(crate) fn retains_keys(self) -> bool {
        self.marks().any(|mark| mark == "retainKeys")
    }

    /// Whether a strategic patch replaces this struct whole.
    pub(crate) fn replaces(self) -> bool {
        self.marks().any(|mark| mark == "replace")
    }

    fn marks(self) -> impl Iterator<Item = &'static str> {
        self.field.map_or("", |field| field.marks).split(' ')
    }

    fn fields(self) -> &'static [Field] {
        match &self.of.shape {
            Shape::Struct(fields) => fields,
            _ => &[],
        }
    }

    fn declared(self, name: &str) -> Option<&'static Field> {
        let fields = self.fields();
        fields.binary_search_by(|field| field.name.cmp(name)).ok().map(|at| &fields[at])
    }
}

impl Field {
    fn schema(&'static self) -> Schema {
        Schema::at(self.of, Some(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_know_how_they_merge() {
        let spec = Schema::named("v1.Pod").field("spec");
        let ports = spec.field("containers").item().field("ports");
        assert_eq!((ports.merges(), ports.merge_key()), (true, Some("containerPort")));
        let finalizers = Schema::named("v1.Pod").field("metadata").field("finalizers");
        assert_eq!((finalizers.merges(), finalizers.merge_key()), (true, None));
        assert!(!spec.field("tolerations").merges());
    }

    #[test]
    fn a_choice_retains_its_keys() {
        let volumes = Schema::named("v1.PodSpec").field("volumes");
        assert!(volumes.retains_keys() && volumes.item().retains_keys());
        assert!(!volumes.item().field("secret").retains_keys());
        assert!(Schema::named("v1.DeploymentSpec").field("strategy").retains_keys());
    }

    #[test]
    fn an_unknown_path_allows_anything() {
        let unknown = Schema::named("v1.Pod").field("colour").item().field("shade");
        assert!(matches!(unknown.of.shape, Shape::Any));
    }

    #[test]
    fn every_field_has_a_known_type_and_can_be_found() {
        assert!(TYPES.iter().all(|it| !it.name.is_empty()));
        for schema in (0..TYPES.len()).map(|at| Schema::at(at, None)) {
            assert!(schema.fields().is_sorted_by(|a, b| a.name < b.name), "{}", schema.of.name);
        }
    }
}
