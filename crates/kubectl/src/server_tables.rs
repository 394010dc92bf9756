//! The tables that the server sends with the objects that a command reads.

use std::collections::BTreeMap;

use setpoint_api::kinds::Kind;
use setpoint_api::table::{Table, TableColumn};
use setpoint_api::{Key, Object, Text};

/// The tables that the server has sent, kept by object because kubectl sorts and regroups rows.
#[derive(Default)]
pub struct ServerTables {
    columns: BTreeMap<Text, Vec<TableColumn>>,
    /// A watch can show several versions of one object.
    cells: BTreeMap<(Key, Text), Vec<String>>,
}

impl ServerTables {
    pub fn add(&mut self, objects: &[Object], table: Table) {
        if let Some(first) = objects.first() {
            self.columns.insert(first.key().kind.clone(), table.columns);
        }
        self.cells.extend(objects.iter().map(version_of).zip(table.rows));
    }

    pub fn table_of(&self, kind: &Kind, objects: &[Object]) -> Table {
        let cells = |object| self.cells.get(&version_of(object)).cloned().unwrap_or_default();
        let columns = self.columns.get(&kind.name).cloned().unwrap_or_default();
        Table { columns, rows: objects.iter().map(cells).collect() }
    }
}

fn version_of(object: &Object) -> (Key, Text) {
    (object.key().clone(), object.resource_version().into())
}
