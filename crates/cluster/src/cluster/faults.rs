//! Setting faults on controllers, listing them and lifting them.

use super::Cluster;
use crate::faults::{ALL_CONTROLLERS, ActiveFault, Fault, MANAGER};
use crate::journal::Cause;
use crate::runtime::Inside;

impl Cluster {
    /// Replaces any fault of the same sort on the target. A restart after 0 writes strikes at once.
    pub fn inject(&mut self, target: &str, fault: Fault, cause: &Cause) -> Result<(), String> {
        let mut victims = self.victims(target, fault)?;
        if fault == (Fault::Restart { after_writes: 0 }) {
            victims.retain(|index| self.loops[*index].is_running());
            if victims.is_empty() {
                return Err(format!("\"{target}\" is not running"));
            }
            victims.iter().for_each(|index| self.loops[*index].crash(cause, &mut self.world));
        } else {
            let active = ActiveFault { target: target.into(), fault, cause: cause.clone() };
            victims.iter().for_each(|index| self.loops[*index].faults_mut().set(active.clone()));
        }
        self.reschedule_all();
        Ok(())
    }

    /// Lifts the target's fault of the same sort as `sort`, and says whether it had one.
    pub fn lift(&mut self, target: &str, sort: Fault) -> Result<bool, String> {
        let victims = self.victims(target, sort)?;
        let lifted = victims.iter().filter(|index| self.loops[**index].lift(&sort));
        let had_one = lifted.count() > 0;
        self.reschedule_all();
        Ok(had_one)
    }

    /// The faults in force, oldest first. One that was set on many controllers is listed once,
    /// for as long as they all have it.
    pub fn faults(&self) -> Vec<ActiveFault> {
        let mut faults = Vec::new();
        for inside in self.controllers() {
            let profile = inside.profile();
            for active in inside.faults() {
                let mut targets = [&active.target, profile.family()].into_iter();
                let target = targets.find(|target| self.all_have(target, active));
                let target = target.unwrap_or(&profile.name).into();
                let listed = ActiveFault { target, ..active.clone() };
                if !faults.contains(&listed) {
                    faults.push(listed);
                }
            }
        }
        faults.sort_by_key(|active| active.cause.id);
        faults
    }

    /// The controllers that a name stands for. The error lists the names.
    pub fn controllers_called(&self, target: &str) -> Result<Vec<Inside<'_>>, String> {
        let called = self.controllers().filter(|inside| inside.profile().answers_to(target));
        let called = Vec::from_iter(called);
        if called.is_empty() {
            let mut names = Vec::new();
            for family in self.loops.iter().map(|each| each.profile().family()) {
                if !names.contains(&family) {
                    names.push(family);
                }
            }
            let names = names.join(", ");
            return Err(format!(
                "no controller is called {target:?}; choose {names}, kubelet/NODE, {MANAGER} or {ALL_CONTROLLERS}"
            ));
        }
        Ok(called)
    }

    fn all_have(&self, target: &str, active: &ActiveFault) -> bool {
        let has = |index: &usize| self.loops[*index].faults().all().contains(active);
        self.victims(target, active.fault).is_ok_and(|victims| victims.iter().all(has))
    }

    /// The loops of the target that the fault could touch, by index. There is at least one.
    fn victims(&self, target: &str, fault: Fault) -> Result<Vec<usize>, String> {
        let called = self.controllers_called(target)?;
        let is_victim = |index: &usize| {
            let profile = self.loops[*index].profile();
            profile.answers_to(target) && profile.immunity_to(fault).is_none()
        };
        let victims = Vec::from_iter((0..self.loops.len()).filter(is_victim));
        match called.iter().find_map(|inside| inside.profile().immunity_to(fault)) {
            Some(immunity) if victims.is_empty() => Err(format!("{target:?} {immunity}")),
            _ => Ok(victims),
        }
    }
}
