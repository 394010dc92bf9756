//! The describer for kinds without their own. It prints every field, titled after its name.

use setpoint_api::{Object, Server, Value, json};

use super::prefix_writer::PrefixWriter;

pub fn describe(writer: &mut PrefixWriter, object: &Object, _: &mut dyn Server) {
    writer.metadata(object);
    let mut rest = object.to_value();
    for shown in ["name", "namespace", "labels", "annotations", "managedFields"] {
        rest["metadata"].remove(shown);
    }
    fields(writer, 0, &rest);
}

fn fields(writer: &mut PrefixWriter, level: usize, map: &Value) {
    for (name, value) in map.entries() {
        if !matches!(value, Value::Map(_) | Value::List(_)) {
            writer.field(level, &title(name), &json::go_style(value));
            continue;
        }
        writer.line(level, &format!("{}:", title(name)));
        fields(writer, level + 1, value);
        for item in value.items() {
            match item {
                Value::Map(_) => fields(writer, level + 1, item),
                _ => writer.line(level + 1, &json::go_style(item)),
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
    let starts_word = |index: &usize| match letters[index - 1..] {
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
