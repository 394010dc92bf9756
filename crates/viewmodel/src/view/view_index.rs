//! What the parts of a view are built from.

use std::cell::RefCell;
use std::ops::Deref;

use setpoint_insight::diagnosis::Projection;
use setpoint_insight::index::ClusterIndex;

use super::VerdictView;

/// An index of the cluster, with the forecast and the verdicts that have been drawn from it.
pub struct ViewIndex<'a> {
    pub index: ClusterIndex<'a>,
    /// Where the cluster is heading, if that has been computed.
    pub projection: Option<&'a Projection>,
    /// The verdicts computed so far, or `None` if none are wanted. A verdict looks at every pod, so
    /// each is computed only once.
    pub verdicts: Option<RefCell<Vec<VerdictView>>>,
}

impl<'a> Deref for ViewIndex<'a> {
    type Target = ClusterIndex<'a>;

    fn deref(&self) -> &ClusterIndex<'a> {
        &self.index
    }
}
