//! The ServiceAccount kind and its columns.

use super::{Kind, SERVICE_ACCOUNT, metadata};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["sa"]),
        columns: &[Always("NAME"), Always("SECRETS"), Always("AGE")],
        cells: |account, now| {
            let secrets = account["secrets"].items().len().to_string();
            vec![account.name().into(), secrets, metadata::age(account, now)]
        },
        ..Kind::new("v1", SERVICE_ACCOUNT, "serviceaccounts")
    }
}
