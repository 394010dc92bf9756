//! Injecting faults into controllers, listing them and removing them.

use super::{Cluster, ControlLoopInspector};
use crate::faults::{ALL_CONTROLLERS, Fault, MANAGER};
use crate::journal::ActiveFault;
use crate::journal::EntryRef;

impl Cluster {
    /// Injects a fault, replacing any of the same type on the target. A restart after 0 writes
    /// happens at once.
    pub fn inject_fault(
        &mut self,
        target: &str,
        fault: Fault,
        cause: &EntryRef,
    ) -> Result<(), String> {
        let mut affected = self.affected_loops(target, fault)?;
        if fault == (Fault::Restart { after_writes: 0 }) {
            affected.retain(|index| self.loops[*index].is_running());
            if affected.is_empty() {
                return Err(format!("\"{target}\" is not running"));
            }
            affected.iter().for_each(|index| self.loops[*index].crash(cause, &mut self.world));
        } else {
            let active = ActiveFault { target: target.into(), fault, cause: cause.clone() };
            affected.iter().for_each(|index| self.loops[*index].faults_mut().set(active.clone()));
        }
        self.reschedule_all();
        Ok(())
    }

    /// Removes the target's fault of the same type as `fault`. Returns whether it had one.
    pub fn remove_fault(&mut self, target: &str, fault: Fault) -> Result<bool, String> {
        let affected = self.affected_loops(target, fault)?;
        let removed = affected.iter().filter(|index| self.loops[**index].remove_fault(&fault));
        let had_one = removed.count() > 0;
        self.reschedule_all();
        Ok(had_one)
    }

    /// The active faults, oldest first. A fault that was injected into many controllers is listed
    /// once, for as long as they all have it.
    pub fn faults(&self) -> Vec<ActiveFault> {
        let mut faults = Vec::new();
        for controller in self.controllers() {
            let config = controller.config();
            for active in controller.faults() {
                let mut targets = [&active.target, config.base_name()].into_iter();
                let target = targets.find(|target| self.all_have(target, active));
                let target = target.unwrap_or(&config.name).into();
                let listed = ActiveFault { target, ..active.clone() };
                if !faults.contains(&listed) {
                    faults.push(listed);
                }
            }
        }
        faults.sort_by_key(|active| active.cause.id);
        faults
    }

    /// The controllers that a target name selects. If there is none, the error lists the valid
    /// names.
    pub fn controllers_named(&self, target: &str) -> Result<Vec<ControlLoopInspector<'_>>, String> {
        let named =
            self.controllers().filter(|controller| controller.config().matches_target(target));
        let named = Vec::from_iter(named);
        if named.is_empty() {
            let mut names = Vec::new();
            for family in self.loops.iter().map(|control_loop| control_loop.config().base_name()) {
                if !names.contains(&family) {
                    names.push(family);
                }
            }
            let names = names.join(", ");
            return Err(format!(
                "no controller is called {target:?}; choose {names}, kubelet/NODE, {MANAGER} or {ALL_CONTROLLERS}"
            ));
        }
        Ok(named)
    }

    fn all_have(&self, target: &str, active: &ActiveFault) -> bool {
        let has = |index: &usize| self.loops[*index].faults().all().contains(active);
        self.affected_loops(target, active.fault).is_ok_and(|affected| affected.iter().all(has))
    }

    /// The indexes of the target's loops that the fault can affect. There is at least one.
    fn affected_loops(&self, target: &str, fault: Fault) -> Result<Vec<usize>, String> {
        let named = self.controllers_named(target)?;
        let is_affected = |index: &usize| {
            let config = self.loops[*index].config();
            config.matches_target(target) && config.why_unaffected_by(fault).is_none()
        };
        let affected = Vec::from_iter((0..self.loops.len()).filter(is_affected));
        match named.iter().find_map(|controller| controller.config().why_unaffected_by(fault)) {
            Some(reason) if affected.is_empty() => Err(format!("{target:?} {reason}")),
            _ => Ok(affected),
        }
    }
}
