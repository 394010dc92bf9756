//! What the stage and the inspector show, given the selection, the cluster and the visible panels.

use leptos::prelude::*;
use setpoint_insight::facts::objects::InspectTarget;
use setpoint_viewmodel::view::{Lane, View};

use super::{Session, StageView};

impl Session {
    /// Whether an inspector stands beside the stage. Cards then leave most controls to it.
    pub fn has_inspector(self) -> bool {
        self.visibility.shows("inspector")
    }

    pub fn stage_view(self) -> StageView {
        let has_map = self.visibility.shows("map");
        let is_offered = |view: &StageView| match view {
            StageView::Map => has_map,
            StageView::ControlPlane => {
                self.has_inspector() && self.visibility.shows("control-plane")
            }
            StageView::Workload | StageView::Nodes => true,
        };
        self.selection.view.get().filter(is_offered).unwrap_or_else(|| {
            let needs_map = || {
                !self.visibility.shows("stage")
                    || self.snapshot.view.read().has_separate_workloads()
            };
            if has_map && needs_map() { StageView::Map } else { StageView::Workload }
        })
    }

    /// The selected object, or else the focused workload.
    pub fn subject(self) -> Option<InspectTarget> {
        self.selection.object.get().or_else(|| {
            let view = self.snapshot.view.read();
            let workload = self.selection.focused_workload(&view)?;
            Some(InspectTarget::new(&workload.kind, &workload.namespace, &workload.name))
        })
    }

    /// Whether the inspector shows this object.
    pub fn is_selected(self, object: &InspectTarget) -> bool {
        self.has_inspector() && self.subject().as_ref() == Some(object)
    }

    /// The one lane that the Workload view shows. Without a map to choose from, it shows them all.
    pub fn only_lane(self, view: &View) -> Option<&Lane> {
        if !self.visibility.shows("map") || !view.has_separate_workloads() {
            return None;
        }
        let selected = self.selection.object.read().as_ref().and_then(|it| view.id_of(it));
        view.lane_of(selected.or_else(|| Some(&self.selection.focused_workload(view)?.id))?)
    }

    /// Keeps the ladder and the timeline on the workload of whatever is selected.
    pub(super) fn focus_on_selected(self) {
        Effect::new(move || {
            let object = self.selection.object.get().filter(|_| self.has_inspector());
            let view = self.snapshot.view.read_untracked();
            self.selection.focus(object.and_then(|object| view.workload_for(&object).cloned()));
        });
    }
}
