//! The Lease kind and its columns.

use super::{Kind, LEASE, metadata};

pub(super) fn kind() -> Kind {
    Kind {
        columns: "NAME,HOLDER,AGE",
        cells: |lease, now| {
            let holder = lease["spec"]["holderIdentity"].str();
            vec![lease.name().into(), holder.into(), metadata::age(lease, now)]
        },
        ..Kind::new("coordination.k8s.io/v1", LEASE, "leases")
    }
}
