//! The ControllerRevision kind: its validation and columns.

use super::field::Field;
use super::{CONTROLLER_REVISION, Kind, metadata};
use crate::table::Column::Always;
use crate::table::or_none;
use crate::{Object, Time, Value};

pub(super) fn kind() -> Kind {
    Kind {
        rules,
        columns: &[Always("NAME"), Always("CONTROLLER"), Always("REVISION"), Always("AGE")],
        cells,
        ..Kind::new("apps/v1", CONTROLLER_REVISION, "controllerrevisions")
    }
}

fn rules(revision: &Field, old: Option<&Value>) {
    let data = revision.child("data");
    revision.child("revision").check_non_negative();
    match old {
        Some(old) => data.check_immutable(&old["data"]),
        None if data.is_null() => data.required("data is mandatory"),
        None => {}
    }
}

fn cells(revision: &Object, now: Time) -> Vec<String> {
    let controller = revision.controller().map(|owner| {
        let group = owner.0["apiVersion"].str().split_once('/');
        let group = group.map_or_else(String::new, |(group, _)| format!(".{group}"));
        format!("{}{group}/{}", owner.kind().to_ascii_lowercase(), owner.name())
    });
    vec![
        revision.name().into(),
        or_none(&controller.unwrap_or_default()),
        revision["revision"].int().to_string(),
        metadata::age(revision, now),
    ]
}
