//! Switching a controller off and on.

use super::Cluster;
use super::renewals::watches_leases;
use crate::faults::{ALL_CONTROLLERS, MANAGER};
use crate::journal::{EntryKind, EntryRef};
use crate::runtime::{ControlLoop, Process};

impl Cluster {
    /// Switches the target on or off. Returns whether that changed anything.
    pub fn switch(&mut self, target: &str, is_on: bool, cause: &EntryRef) -> Result<bool, String> {
        let named = self.controllers_named(target)?;
        if [ALL_CONTROLLERS, MANAGER].contains(&target) {
            return Err("name one controller. `sim manager stop` stops the whole manager".into());
        }
        if named.iter().any(|controller| {
            matches!(controller.config().process, Process::Kubelet | Process::Proxy)
        }) {
            return Err(format!(
                "{target:?} cannot be switched off; use `sim pause` or `sim node`"
            ));
        }
        let is_to_change = |control_loop: &ControlLoop<_>| {
            control_loop.config().matches_target(target)
                && control_loop.switched_off_by.is_some() == is_on
        };
        let changing =
            Vec::from_iter((0..self.loops.len()).filter(|index| is_to_change(&self.loops[*index])));
        if is_on && changing.iter().any(|index| watches_leases(self.loops[*index].config())) {
            self.write_all_renewals();
        }
        for &index in &changing {
            if is_on { self.switch_on(index, cause) } else { self.switch_off(index, cause) }
        }
        self.reschedule_all();
        Ok(!changing.is_empty())
    }

    pub(super) fn switch_on(&mut self, index: usize, cause: &EntryRef) {
        self.loops[index].switched_off_by = None;
        let is_managed = self.loops[index].config().process == Process::ControllerManager;
        if !is_managed || self.manager.term.as_ref().is_some_and(|term| term.is_working) {
            let entry = self.record_note(index, "started, and listed all that it watches", cause);
            self.loops[index].start(&entry, &mut self.world, &mut self.data_plane);
        }
    }

    fn switch_off(&mut self, index: usize, cause: &EntryRef) {
        self.record_note(index, "was switched off", cause);
        self.loops[index].switched_off_by = Some(cause.clone());
        self.loops[index].stop(self.world.now);
    }

    fn record_note(&mut self, index: usize, text: &str, cause: &EntryRef) -> EntryRef {
        let kind = EntryKind::Note { subject: None, text: text.into() };
        self.world.record(&self.loops[index].actor(), Some(cause), kind)
    }
}
