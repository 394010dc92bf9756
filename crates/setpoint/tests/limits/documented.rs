//! Checks the numbers in docs/reference/limits.md against the constants that it names.

use std::fs;
use std::path::Path;

#[test]
fn each_documented_limit_is_the_value_of_its_constant() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let page = fs::read_to_string(root.join("docs/reference/limits.md")).unwrap();
    let mut checked = 0;
    for row in page.lines() {
        let ["", _, limit, source, ""] = Vec::from_iter(row.split('|'))[..] else { continue };
        let Some((package, name)) = source.trim_matches([' ', '`']).split_once("::") else {
            continue;
        };
        let (number, unit) = limit.trim().split_once(' ').unwrap_or((limit.trim(), ""));
        let number: u64 = number.replace(',', "").parse().unwrap();
        let bytes = number
            << [("KiB", 10), ("MiB", 20)]
                .iter()
                .find(|entry| entry.0 == unit)
                .map_or(0, |entry| entry.1);
        let values = constants(&root.join("crates").join(package).join("src"), name);
        assert!(values.contains(&number) || values.contains(&bytes), "{row}: {values:?}");
        checked += 1;
    }
    assert!(checked > 30);
}

/// The values of the constants of this name in a file or folder.
fn constants(path: &Path, name: &str) -> Vec<u64> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().flat_map(|entry| constants(&entry.path(), name)).collect();
    }
    let source = fs::read_to_string(path).unwrap_or_default();
    let opening = format!("const {name}:");
    let definitions = source.split(&opening).skip(1);
    definitions.filter_map(|rest| evaluate(rest.split(['=', ';']).nth(1)?)).collect()
}

fn evaluate(expression: &str) -> Option<u64> {
    if let Some((number, shift)) = expression.split_once("<<") {
        return Some(evaluate(number)? << evaluate(shift)?);
    }
    let factor =
        |text: &str| text.trim().replace('_', "").replace("MIB", "1048576").parse::<u64>().ok();
    expression.split('*').map(factor).product()
}
