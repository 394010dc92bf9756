//! Reads the schema table, whose format `src/schema/mod.rs` describes.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Table {
    pub structs: BTreeMap<&'static str, Vec<Field>>,
    /// The underlying type of each named type that is not a struct.
    pub aliases: BTreeMap<&'static str, &'static str>,
}

pub struct Field {
    pub name: &'static str,
    /// The Go type, without the `*` of a pointer.
    pub go_type: &'static str,
    pub is_pointer: bool,
    pub is_always_written: bool,
}

impl Table {
    pub fn parse(texts: &[&'static str]) -> Table {
        let mut table = Table::default();
        let mut current = "";
        for line in texts.iter().flat_map(|text| text.lines()) {
            match Vec::from_iter(line.split(' '))[..] {
                ["", name, go_type, ref markers @ ..] => {
                    table.structs.entry(current).or_default().push(Field {
                        name,
                        go_type: go_type.trim_start_matches('*'),
                        is_pointer: go_type.starts_with('*'),
                        is_always_written: markers.contains(&"always"),
                    });
                }
                [name, "struct"] => {
                    current = name;
                    table.structs.entry(name).or_default();
                }
                [name, underlying] if name != "#" => _ = table.aliases.insert(name, underlying),
                _ => {}
            }
        }
        table
    }
}
