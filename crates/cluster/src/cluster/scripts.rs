//! Starting a learner's controllers, and switching any controller off and on.

use std::rc::Rc;
use std::time::Duration;

use super::Cluster;
use crate::faults::{ALL_CONTROLLERS, MANAGER};
use crate::journal::{Cause, What};
use crate::runtime::{ControlLoop, Inside, Process};
use crate::scripted::{Ballot, Program, ScriptedController};

const MOST_COPIES_IN_ALL: usize = 8;

impl Cluster {
    /// Takes the place of any script of this name. A copy keeps its log and its faults.
    ///
    /// With an `election`, one copy works, and goes on for that long after losing the Lease.
    pub fn start_script(
        &mut self,
        name: &str,
        program: Program,
        copies: usize,
        election: Option<Duration>,
        cause: &Cause,
    ) -> Result<(), String> {
        let is_built_in = |it: Inside| it.script().is_none() && it.profile().family() == name;
        if [ALL_CONTROLLERS, MANAGER].contains(&name) || self.controllers().any(is_built_in) {
            return Err(format!("the name {name:?} is taken by what is built in: rename the file"));
        }
        let is_other = |it: &Inside| it.script().is_some() && it.profile().family() != name;
        if self.controllers().filter(is_other).count() + copies > MOST_COPIES_IN_ALL {
            return Err(format!("a cluster has room for {MOST_COPIES_IN_ALL} copies of scripts"));
        }
        let earlier = Vec::from_iter(self.loops.extract_if(.., |it| it.profile().family() == name));
        for ballot in self.ballots.extract_if(.., |it| it.script == name) {
            ballot.dissolve(cause, &mut self.world);
        }
        self.ballots.extend(election.map(|shutdown| Ballot::new(name, copies, shutdown)));
        let program = Rc::new(program);
        for place in 0..copies {
            let name = if copies == 1 { name.into() } else { format!("{name}/{}", place + 1) };
            let earlier = earlier.get(place);
            let log = earlier.and_then(|it| it.controller::<ScriptedController>());
            let log = log.map(|it| it.log.clone()).unwrap_or_default();
            let mut copy =
                ControlLoop::new(Rc::new(ScriptedController::new(&name, program.clone(), log)));
            let faults = earlier.filter(|it| it.profile().name == name).map(ControlLoop::faults);
            *copy.faults_mut() = faults.cloned().unwrap_or_default();
            copy.number_reconciles_after(&self.world.journal);
            copy.set_cut_off(self.is_server_down());
            self.loops.push(copy);
            self.switch_on(self.loops.len() - 1, cause);
        }
        self.reschedule_all();
        self.announce_writes();
        Ok(())
    }

    /// Says whether that changed anything.
    pub fn switch(&mut self, target: &str, is_on: bool, cause: &Cause) -> Result<bool, String> {
        let called = self.controllers_called(target)?;
        if [ALL_CONTROLLERS, MANAGER].contains(&target) {
            return Err("name one controller. `sim manager stop` stops the whole manager".into());
        }
        if called.iter().any(|it| matches!(it.profile().process, Process::Kubelet | Process::Proxy))
        {
            return Err(format!(
                "{target:?} cannot be switched off; use `sim pause` or `sim node`"
            ));
        }
        let is_to_change = |it: &ControlLoop| {
            it.profile().answers_to(target) && it.switched_off_by.is_some() == is_on
        };
        let changing =
            Vec::from_iter((0..self.loops.len()).filter(|it| is_to_change(&self.loops[*it])));
        for &index in &changing {
            if is_on { self.switch_on(index, cause) } else { self.switch_off(index, cause) }
        }
        self.reschedule_all();
        Ok(!changing.is_empty())
    }

    pub fn copies_of<'a>(&'a self, script: &'a str) -> impl Iterator<Item = Inside<'a>> {
        self.controllers()
            .filter(move |it| it.script().is_some() && it.profile().answers_to(script))
    }

    /// A running script that reconciles this kind, unless a built-in controller is there to do so.
    pub fn script_in_charge_of(&self, kind: &str) -> Option<Inside<'_>> {
        let does_so = |it: &ScriptedController| it.program.reconciles.eq_ignore_ascii_case(kind);
        let script = self.controllers().find(|it| {
            it.is_running() && !it.is_standing_by() && it.script().is_some_and(does_so)
        })?;
        let built_in =
            self.controller(&kind.to_ascii_lowercase()).filter(|it| it.script().is_none());
        built_in.is_none_or(|it| it.switched_off_by().is_some()).then_some(script)
    }

    /// Call it whenever a copy of a script may have started, ended, or been given a fault.
    pub(super) fn align_ballots(&mut self) {
        let latest = self.world.journal.recent().next().filter(|_| !self.ballots.is_empty());
        let (Some(cause), is_server_down) = (latest.cloned(), self.is_server_down()) else {
            return;
        };
        for ballot in &mut self.ballots {
            ballot.align(&mut self.loops, is_server_down, &cause, &mut self.world);
        }
        self.announce_writes();
        (0..self.loops.len()).for_each(|index| self.reschedule(index));
    }

    fn switch_on(&mut self, index: usize, cause: &Cause) {
        self.loops[index].switched_off_by = None;
        let is_managed = self.loops[index].profile().process == Process::ControllerManager;
        if !is_managed || self.manager.term.as_ref().is_some_and(|term| term.is_working) {
            let news = self.tell_of(index, "started, and listed all that it watches", cause);
            self.loops[index].start(&news, &mut self.world);
        }
    }

    fn switch_off(&mut self, index: usize, cause: &Cause) {
        self.tell_of(index, "was switched off", cause);
        self.loops[index].switched_off_by = Some(cause.clone());
        self.loops[index].stop(self.world.now);
    }

    fn tell_of(&mut self, index: usize, text: &str, cause: &Cause) -> Cause {
        let what = What::Happening { subject: None, text: text.into() };
        self.world.note(&self.loops[index].actor(), Some(cause), what)
    }
}
