//! The ServiceAccount kind and its columns.

use super::{Kind, SERVICE_ACCOUNT, metadata};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "sa".into(),
        columns: "NAME,SECRETS,AGE",
        cells: |account, now| {
            let secrets = account["secrets"].items().len().to_string();
            vec![account.name().into(), secrets, metadata::age(account, now)]
        },
        ..Kind::new("v1", SERVICE_ACCOUNT, "serviceaccounts")
    }
}
