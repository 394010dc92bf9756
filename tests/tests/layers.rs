//! No crate's top-level modules form a cycle.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

/// Each module, with the other modules that it uses.
type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_crates_top_level_modules_form_a_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let crates = children(&root.join("crates")).chain(children(&root.join("tools")));
    for folder in crates.chain([root.join("web")]) {
        let cycle = in_a_cycle(imports_in(&folder.join("src")));
        assert_eq!(cycle, Imports::new(), "in {}", folder.display());
    }
}

#[test]
fn imports_are_found_by_path_and_through_the_crates_root() {
    let imports = imports_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/api/src"));
    assert!(imports["pod"].contains("typed"));
    assert!(imports["pod"].contains("object"));
}

#[test]
fn a_cycle_is_found() {
    let edges = [("a", "b"), ("b", "a"), ("c", "d"), ("e", "a")];
    let imports = edges.map(|(from, to)| (from.into(), [to.into()].into()));
    assert_eq!(Vec::from_iter(in_a_cycle(imports.into()).into_keys()), ["a", "b"]);
}

/// Removes each module that uses no remaining module or is used by none, while there are any.
fn in_a_cycle(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.retain(|name| before.contains_key(name));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

fn imports_in(source: &Path) -> Imports {
    let is_root = |path: &PathBuf| ["lib", "main"].contains(&stem(path).as_str());
    let (roots, modules): (Vec<_>, Vec<_>) = children(source).partition(is_root);
    let exporters = BTreeMap::from_iter(roots.iter().flat_map(|root| imported_names(root)));
    let used_by = |module: &PathBuf| {
        let names = names_used_in(module, 1).into_iter();
        let modules = names.map(|name| exporters.get(&name).cloned().unwrap_or(name));
        modules.filter(|name| *name != stem(module)).collect()
    };
    modules.iter().map(|module| (stem(module), used_by(module))).collect()
}

/// Each name in the `use` lines of a crate's root, with the module that it comes from.
fn imported_names(root: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(root).unwrap();
    let mut names = Vec::new();
    for statement in text.split("use ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let words = statement.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut words = words.filter(|word| !word.is_empty() && *word != "crate");
        if let Some(module) =
            words.next().filter(|module| statement.contains(&format!("{module}::")))
        {
            names.extend(words.map(|name| (name.to_owned(), module.to_owned())));
        }
    }
    names.retain(|(name, _)| !children(root.parent().unwrap()).any(|path| stem(&path) == *name));
    names
}

/// The names that a module, `depth` levels down, takes from the crate's root. Tests do not count.
fn names_used_in(path: &Path, depth: usize) -> Vec<String> {
    if ["tests", "testing"].contains(&stem(path).as_str()) {
        return Vec::new();
    }
    if path.is_dir() {
        let depth_of = |child: &Path| depth + usize::from(stem(child) != "mod");
        return children(path).flat_map(|child| names_used_in(&child, depth_of(&child))).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
    let roots = if depth == 1 { &["crate", "super"][..] } else { &["crate"] };
    names_after(roots, code.parse().unwrap())
}

/// Finds the `a` of `crate::a::b`, and the `a` and `c` of `crate::{a::b, c}`.
fn names_after(roots: &[&str], tokens: TokenStream) -> Vec<String> {
    let tokens = Vec::from_iter(tokens);
    let mut names = Vec::new();
    for index in 0..tokens.len() {
        match &tokens[index..] {
            [TokenTree::Group(group), ..] => names.extend(names_after(roots, group.stream())),
            [TokenTree::Ident(root), _, _, next, ..] if roots.iter().any(|name| root == name) => {
                let items = next.to_string();
                let items = items.trim_matches(['{', '}']).split(',');
                names.extend(items.filter_map(|item| Some(item.split("::").next()?.trim().into())));
            }
            _ => {}
        }
    }
    names
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}
