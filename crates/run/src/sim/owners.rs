//! `sim owners`, which draws the tree of owners and dependents.

use setpoint_api::Key;
use setpoint_insight::facts::owners::{self, OwnerTreeRow};

use super::SimCall;

pub(super) fn tree(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let store = call.cluster.stored();
    let owners = if arguments.is_empty() {
        owners::in_namespace(call.cluster, call.line.namespace)
    } else {
        let key = call.any_key(arguments)?;
        owners::around(store, store.get(&key).ok_or(format!("there is no {key}"))?)
    };
    let lines = owners.rows.iter().map(|branch| line(branch, call.namespace));
    Ok(Vec::from_iter(lines.chain(owners.footnote)).join("\n"))
}

fn line(OwnerTreeRow { subject, lines, notes, .. }: &OwnerTreeRow, here: &str) -> String {
    let mut text = String::new();
    for (depth, continues) in lines.iter().enumerate() {
        text += match (depth + 1 == lines.len(), continues) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
    }
    text += &Key::new(&subject.kind, &subject.namespace, &subject.name).to_string();
    if lines.is_empty() && !subject.namespace.is_empty() && subject.namespace != here {
        text += &format!(" in {}", subject.namespace);
    }
    if !notes.is_empty() {
        text += &format!("  ({})", notes.join("; ").replace('`', ""));
    }
    text
}
