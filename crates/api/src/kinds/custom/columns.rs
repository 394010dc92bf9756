//! `additionalPrinterColumns`. Models `tableconvertor`.

use super::{Custom, check};
use crate::jsonpath::Path;
use crate::table::{self, Column, Table};
use crate::{Object, Time, Value, json, list, map};

impl Custom {
    pub(in crate::kinds) fn table(&self, objects: &[Object], now: Time) -> Table {
        let column = |name, of, path| map! { "name" => name, "type" => of, "jsonPath" => path };
        let age = list![column("Age", "date", ".metadata.creationTimestamp")];
        let name = [column("Name", "string", ".metadata.name")];
        let all =
            [&name, self.version.get("additionalPrinterColumns").unwrap_or(&age).items()].concat();
        let heading = |column: &Value| Column {
            name: column["name"].str().to_ascii_uppercase(),
            wide: column["priority"].int() > 0,
        };
        let row = |object: &Object| {
            all.iter().map(|column| cell(column, object, now).unwrap_or_default()).collect()
        };
        Table {
            columns: all.iter().map(heading).collect(),
            rows: objects.iter().map(row).collect(),
        }
    }
}

/// The first value at the column's path, unless it is of another type.
fn cell(column: &Value, object: &Value, now: Time) -> Option<String> {
    let found = Path::relaxed(column["jsonPath"].str()).ok()?.find(object).ok()?;
    match (column["type"].str(), found.first()?) {
        ("string", value @ (Value::List(_) | Value::Map(_))) => Some(json::compact(value)),
        (_, Value::Null) => None,
        ("string", value) | ("boolean", value @ Value::Bool(_)) => Some(json::go_style(value)),
        ("number", value) => check::number(value).map(|_| json::go_style(value)),
        ("integer", Value::Int(number)) => Some(number.to_string()),
        ("integer", Value::Float(number)) => Some((*number as i64).to_string()),
        ("date", value @ Value::Text(_)) => Some(match Time::of(value) {
            Some(then) if then <= now => table::age(now - then),
            _ => "<invalid>".into(),
        }),
        _ => None,
    }
}
