//! Typed views of the JSON of Kubernetes objects, generated from the schema table by `build/`.
//!
//! A view is the JSON itself under another type, so taking one costs nothing, and an accessor that
//! nothing calls is not compiled. Types have Kubernetes' names, and fields are in snake case. The
//! field `type` is read with `type_`.
//!
//! ```
//! use setpoint_api::typed::{Pod, PodManifest, PodPhase, PodSpec, PodStatus};
//! use setpoint_api::{Object, build};
//!
//! let mut manifest = build!(PodManifest { spec: build!(PodSpec { node_name: "node-1" }) });
//! manifest.status_mut().set_phase(PodPhase::Running);
//!
//! let object = Object::new(manifest.into());
//! let pod = Pod::of(&object);
//! assert_eq!(pod.spec().node_name(), "node-1");
//! assert_eq!(pod.status().phase(), PodPhase::Running);
//! assert!(!pod.status().condition("Ready").is_true());
//! ```
//!
//! A misspelt field does not compile, whether it is read or written, and nor does a value of the
//! wrong type:
//!
//! ```compile_fail,E0599
//! # use setpoint_api::typed::PodSpec;
//! PodSpec::default().node_nmae();
//! ```
//!
//! ```compile_fail,E0599
//! # use setpoint_api::{build, typed::PodSpec};
//! build!(PodSpec { node_nmae: "node-1" });
//! ```
//!
//! ```compile_fail,E0277
//! # use setpoint_api::typed::PodStatus;
//! PodStatus::default().set_phase("Runing");
//! ```
//!
//! | Go type | Reads as | When absent |
//! | --- | --- | --- |
//! | `string`, `int32`, `bool` | `&str`, `i64`, `bool` | The zero value |
//! | A pointer to one of those | An `Option`, unless the API server always fills it in | `None` |
//! | A closed set, such as `PodPhase` | An enum | `Unset` |
//! | `Time`, `Quantity` | An `Option` | `None` |
//! | A struct, or a pointer to one | A reference to its view | An empty view; see `if_set` |
//! | A slice | A reference to a [`List`] | An empty list |
//! | A map, `IntOrString` | `&Value` | `Null` |
//!
//! Each field also has `set_…`, a pointer has `clear_…`, and what is read by reference has `…_mut`.
//! Setters and [`build!`](crate::build) follow Go's `omitempty`: they leave out an empty value
//! wherever the API server would. So a status that a controller builds equals the stored one. A
//! patch that must hold an empty value or a null assigns it through `…_mut`.
//!
//! Each kind has two views. [`Pod`] is a stored [`Object`], and [`PodManifest`] is bare JSON, to
//! edit or send. Every view dereferences to what it wraps, for code that handles any JSON. So
//! a [`Pod`] also has the methods of [`Object`], such as `name` and `annotation`.
//!
//! [`Workload`] is not a kind. It has the fields that Deployments, ReplicaSets, StatefulSets and
//! DaemonSets share.

mod field;
mod list;
#[macro_use]
mod macros;
mod resource_list;
#[cfg(test)]
mod tests;

use crate::quantity::Quantity;
use crate::{Object, Time, Value, build};
pub use field::{Build, FieldCodec, IntoField, View, from_entries};
use field::{Entry, edit, omit_empty, omit_null, read, read_pointer, write};
pub use list::List;
pub use resource_list::ResourceList;

include!(concat!(env!("OUT_DIR"), "/typed.rs"));

impl Object {
    pub fn metadata(&self) -> &ObjectMeta {
        read::<ObjectMeta>(self, "metadata")
    }

    pub fn api_version(&self) -> &str {
        read::<str>(self, "apiVersion")
    }

    /// Returns an owner reference that names this object as controller. Models `NewControllerRef`.
    pub fn controller_reference(&self) -> OwnerReference {
        build!(OwnerReference {
            api_version: self.api_version(),
            kind: read::<str>(self, "kind"),
            name: self.name(),
            uid: self.uid(),
            controller: true,
            block_owner_deletion: true,
        })
    }

    /// Returns a reference to this version of the object. Models `GetReference`.
    pub fn reference(&self) -> ObjectReference {
        build!(ObjectReference {
            api_version: self.api_version(),
            kind: read::<str>(self, "kind"),
            namespace: self.namespace(),
            name: self.name(),
            uid: self.uid(),
            resource_version: self.resource_version(),
        })
    }
}

impl From<bool> for ConditionStatus {
    fn from(is_true: bool) -> ConditionStatus {
        if is_true { ConditionStatus::True } else { ConditionStatus::False }
    }
}
