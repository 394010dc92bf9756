//! The subject of an explanation or of a search for a fix.

/// What to explain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// The latest object of this name, even if it is gone.
    Object {
        /// The kind, as in a manifest: `Pod`.
        kind: String,
        /// The namespace. It is empty for a cluster-scoped kind.
        namespace: String,
        /// The name of the object.
        name: String,
    },
    /// A recent entry of the journal, by its id.
    #[doc(hidden)]
    Change(u64),
    /// The latest request to a Service that failed.
    FailedRequest {
        /// The namespace of the Service.
        namespace: String,
        /// The name of the Service.
        service: String,
    },
}

impl Question {
    /// Short for [`Question::Object`].
    pub fn object(kind: &str, namespace: &str, name: &str) -> Question {
        Question::Object { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }
}
