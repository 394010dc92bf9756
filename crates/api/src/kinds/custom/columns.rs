//! Builds a custom kind's table from its `additionalPrinterColumns`. Models `tableconvertor`.

use super::{CustomKind, validation};
use crate::jsonpath::JsonPath;
use crate::table::{self, Table, TableColumn};
use crate::{Object, Time, Value, json, list, map};

impl CustomKind {
    pub(in crate::kinds) fn table(&self, objects: &[Object], now: Time) -> Table {
        let column = |name, data_type, path| map! { "name" => name, "type" => data_type, "jsonPath" => path };
        let age = list![column("Age", "date", ".metadata.creationTimestamp")];
        let name = [column("Name", "string", ".metadata.name")];
        let all =
            [&name, self.version.get("additionalPrinterColumns").unwrap_or(&age).items()].concat();
        let heading = |column: &Value| TableColumn {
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

/// Formats the first value at the column's path. Returns `None` if it is not of the column's type.
fn cell(column: &Value, object: &Value, now: Time) -> Option<String> {
    let found = JsonPath::parse_relaxed(column["jsonPath"].str()).ok()?.find(object).ok()?;
    match (column["type"].str(), found.first()?) {
        ("string", value @ (Value::List(_) | Value::Map(_))) => Some(json::compact(value)),
        (_, Value::Null) => None,
        ("string", value) | ("boolean", value @ Value::Bool(_)) => Some(json::go_style(value)),
        ("number", value) => validation::number(value).map(|_| json::go_style(value)),
        ("integer", Value::Int(number)) => Some(number.to_string()),
        ("integer", Value::Float(number)) => Some((*number as i64).to_string()),
        ("date", value @ Value::Text(_)) => Some(match Time::of(value) {
            Some(then) if then <= now => table::age(now - then),
            _ => "<invalid>".into(),
        }),
        _ => None,
    }
}
