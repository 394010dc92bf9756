//! The tables of `kubectl get`: the server's columns, and those that flags add.

use setpoint_api::kinds::Kind;
use setpoint_api::table::TableColumn;
use setpoint_api::{Object, Value};

use crate::flags::CommandLine;
use crate::server_tables::ServerTables;

/// Returns the rows of one kind's table, header first. `with_kind` puts the kind before each name.
pub fn rows(
    kind: &Kind,
    objects: &[Object],
    tables: &ServerTables,
    line: &CommandLine,
    with_kind: bool,
) -> Vec<Vec<String>> {
    let table = tables.table_of(kind, objects);
    let is_shown = |column: &TableColumn| !column.wide || line.text("output") == Some("wide");
    let with_namespace = kind.namespaced && line.is_on("all-namespaces");
    let label_keys = line.list("label-columns");
    let with_labels = line.is_on("show-labels");

    let mut header = Vec::from_iter(with_namespace.then(|| "NAMESPACE".to_owned()));
    let shown = table.columns.iter().filter(|column| is_shown(column));
    header.extend(shown.map(|column| column.name.to_ascii_uppercase()));
    let last_part = |key: &&str| key.rsplit('/').next().unwrap_or(key).to_ascii_uppercase();
    header.extend(label_keys.iter().map(last_part));
    header.extend(with_labels.then(|| "LABELS".to_owned()));
    let mut rows = vec![header];
    for (object, cells) in objects.iter().zip(table.rows) {
        let mut row = Vec::from_iter(with_namespace.then(|| object.namespace().to_owned()));
        for (column, cell) in table.columns.iter().zip(cells).filter(|(column, _)| is_shown(column))
        {
            row.push(match column.name.as_str() {
                "NAME" if with_kind => format!("{}/{cell}", kind.singular_resource()),
                _ => first_line(cell),
            });
        }
        row.extend(label_keys.iter().map(|key| object.labels()[*key].str().to_owned()));
        row.extend(with_labels.then(|| label_list(object.labels())));
        rows.push(row);
    }
    rows
}

fn first_line(cell: String) -> String {
    match cell.split_once(['\n', '\r']) {
        Some((first, _)) => format!("{first}..."),
        None => cell,
    }
}

fn label_list(labels: &Value) -> String {
    let pairs: Vec<String> =
        labels.entries().map(|(key, value)| format!("{key}={}", value.str())).collect();
    if pairs.is_empty() { "<none>".into() } else { pairs.join(",") }
}
