//! The Lease kind and its columns.

use super::{Kind, LEASE, metadata};
use crate::table::Column::Always;

pub(super) fn kind() -> Kind {
    Kind {
        columns: &[Always("NAME"), Always("HOLDER"), Always("AGE")],
        cells: |lease, now| {
            let holder = lease["spec"]["holderIdentity"].str();
            vec![lease.name().into(), holder.into(), metadata::age(lease, now)]
        },
        ..Kind::new("coordination.k8s.io/v1", LEASE, "leases")
    }
}
