//! Any kind without a describer of its own: every field, under a title made from its name.

use setpoint_api::{Object, Server, Value, json};

use super::sheet::Sheet;

pub fn describe(sheet: &mut Sheet, object: &Object, _: &dyn Server) {
    sheet.metadata(object);
    let mut rest = object.to_value();
    for shown in ["name", "namespace", "labels", "annotations", "managedFields"] {
        rest["metadata"].remove(shown);
    }
    fields(sheet, 0, &rest);
}

fn fields(sheet: &mut Sheet, level: usize, map: &Value) {
    for (name, value) in map.entries() {
        if !matches!(value, Value::Map(_) | Value::List(_)) {
            sheet.field(level, &title(name), &json::go_style(value));
            continue;
        }
        sheet.line(level, &format!("{}:", title(name)));
        fields(sheet, level + 1, value);
        for item in value.items() {
            match item {
                Value::Map(_) => fields(sheet, level + 1, item),
                _ => sheet.line(level + 1, &json::go_style(item)),
            }
        }
    }
}

/// `hostIPCMode` becomes `Host IPC Mode`. A name with digits or punctuation stays as it is.
fn title(name: &str) -> String {
    let letters = name.as_bytes();
    if !letters.iter().all(|letter| letter.is_ascii_alphabetic() || *letter == b'-') {
        return name.into();
    }
    let starts_word = |at: &usize| match letters[at - 1..] {
        [b'-', b'-', ..] => false,
        [b'-', ..] | [_, b'-', ..] => true,
        [b'a'..=b'z', b'A'..=b'Z', ..] | [_, b'A'..=b'Z', b'a'..=b'z', ..] => true,
        _ => false,
    };
    let mut start = 0;
    let ends = (1..name.len()).filter(starts_word).chain((!name.is_empty()).then_some(name.len()));
    let words = ends.map(|end| {
        let word = &name[std::mem::replace(&mut start, end)..end];
        match word.to_ascii_uppercase() {
            upper if ["API", "URL", "UID", "OSB", "GUID"].contains(&upper.as_str()) => upper,
            upper => format!("{}{}", &upper[..1], &word[1..]),
        }
    });
    Vec::from_iter(words).join(" ")
}
