//! Starting a learner's controllers, and keeping their elections in step with them.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::LEASE;

use super::{Cluster, ControlLoopInspector, ScriptInspector};
use crate::faults::{ALL_CONTROLLERS, MANAGER};
use crate::journal::EntryRef;
use crate::runtime::ControlLoop;
use crate::scripted::{ScriptElection, ScriptProgram, ScriptedController};

const MAX_TOTAL_COPIES: usize = 8;

impl Cluster {
    /// Starts a script, replacing any of the same name. A replaced copy keeps its log and its
    /// faults.
    ///
    /// If `election` is set, only the leader works. The duration is how long it keeps working after
    /// it loses the Lease.
    pub fn start_script(
        &mut self,
        name: &str,
        program: ScriptProgram,
        copies: usize,
        election: Option<Duration>,
        cause: &EntryRef,
    ) -> Result<(), String> {
        let is_built_in = |controller: ControlLoopInspector| {
            controller.script().is_none() && controller.config().base_name() == name
        };
        if [ALL_CONTROLLERS, MANAGER].contains(&name) || self.controllers().any(is_built_in) {
            return Err(format!("the name {name:?} is taken by what is built in: rename the file"));
        }
        let is_other = |controller: &ControlLoopInspector| {
            controller.script().is_some() && controller.config().base_name() != name
        };
        if self.controllers().filter(is_other).count() + copies > MAX_TOTAL_COPIES {
            return Err(format!("a cluster has room for {MAX_TOTAL_COPIES} copies of scripts"));
        }
        if program.kinds().any(|kind| kind == LEASE) {
            self.write_all_renewals();
        }
        let earlier = Vec::from_iter(
            self.loops.extract_if(.., |control_loop| control_loop.config().base_name() == name),
        );
        for replaced in self.script_elections.extract_if(.., |other| other.script == name) {
            replaced.shut_down(cause, &mut self.world);
        }
        self.script_elections
            .extend(election.map(|shutdown| ScriptElection::new(name, copies, shutdown)));
        let program = Rc::new(program);
        self.scripts.insert(name.into(), program.clone());
        for index in 0..copies {
            let name = if copies == 1 { name.into() } else { format!("{name}/{}", index + 1) };
            let earlier = earlier.get(index);
            let mut copy =
                ControlLoop::new(Rc::new(ScriptedController::new(&name, program.clone())));
            if let Some(earlier) = earlier {
                copy.continue_log_of(earlier);
            }
            let faults = earlier
                .filter(|control_loop| control_loop.config().name == name)
                .map(ControlLoop::faults);
            *copy.faults_mut() = faults.cloned().unwrap_or_default();
            copy.number_reconciles_after(&self.world.journal);
            copy.set_cut_off(self.is_server_down());
            self.loops.push(copy);
            self.switch_on(self.loops.len() - 1, cause);
        }
        self.reschedule_all();
        self.dispatch_watch_events();
        Ok(())
    }

    pub fn copies_of<'a>(
        &'a self,
        script: &'a str,
    ) -> impl Iterator<Item = ControlLoopInspector<'a>> {
        self.controllers().filter(move |controller| {
            controller.script().is_some() && controller.config().matches_target(script)
        })
    }

    /// The built-in controller that is named after this kind, whether or not it is running.
    pub fn built_in_controller_of(&self, kind: &str) -> Option<ControlLoopInspector<'_>> {
        self.controller(&kind.to_ascii_lowercase())
            .filter(|controller| controller.script().is_none())
    }

    /// A running script that reconciles this kind, unless the kind's built-in controller is on.
    pub fn script_in_charge_of(&self, kind: &str) -> Option<ControlLoopInspector<'_>> {
        let reconciles_kind =
            |script: ScriptInspector| script.program.reconciles.eq_ignore_ascii_case(kind);
        let script = self.controllers().find(|controller| {
            controller.is_running()
                && !controller.is_standing_by()
                && controller.script().is_some_and(reconciles_kind)
        })?;
        let built_in = self.built_in_controller_of(kind);
        built_in.is_none_or(|controller| controller.switched_off_by().is_some()).then_some(script)
    }

    /// Updates the scripts' elections. Call it whenever a copy of a script may have started,
    /// stopped or been given a fault.
    pub(super) fn sync_script_elections(&mut self) {
        let latest =
            self.world.journal.recent().next().filter(|_| !self.script_elections.is_empty());
        let Some(cause) = latest.cloned() else { return };
        let is_server_down = self.is_server_down();
        for election in &mut self.script_elections {
            election.sync(&mut self.loops, is_server_down, &cause, &mut self.world);
        }
        self.dispatch_watch_events();
        (0..self.loops.len()).for_each(|index| self.reschedule(index));
        self.reschedule_elections();
    }
}
