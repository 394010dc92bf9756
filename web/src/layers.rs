//! Tests that the crate's top-level modules form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each module, with the other modules that it uses.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn the_top_level_modules_form_no_cycle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let imports = Imports::from_iter(children(&source).map(|path| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let mut used = modules_used_in(&path);
        used.remove(&name);
        (name, used)
    }));
    assert!(imports["ui"].contains("session"), "the imports were not found");
    assert_eq!(in_or_above_a_cycle(imports), Imports::new());
}

#[test]
fn a_cycle_is_found() {
    let edges = [("a", "b"), ("b", "a"), ("c", "d")];
    let imports = edges.map(|(from, to)| (from.into(), [to.into()].into()));
    assert_eq!(Vec::from_iter(in_or_above_a_cycle(imports.into()).into_keys()), ["a", "b"]);
}

/// Removes the modules that use no remaining module, for as long as there are any.
fn in_or_above_a_cycle(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|_, used| used.iter().any(|name| before.contains_key(name)));
        if imports == before {
            return imports;
        }
    }
}

fn modules_used_in(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        return children(path).flat_map(|child| modules_used_in(&child)).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let first_segment = |rest: &str| {
        rest.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
    };
    text.split("crate::").skip(1).map(first_segment).collect()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}
