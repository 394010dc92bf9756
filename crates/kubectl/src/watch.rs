//! `--watch`: a command that goes on printing objects as they change.

use std::rc::Rc;

use setpoint_api::{Object, Time};

use crate::call::VerbCall;
use crate::error::{Result, bail};
use crate::flags::{Flag, FlagType};

pub const WATCH: Flag =
    Flag::boolean("watch", "Then print each change, until interrupted").short('w');
pub const TIMEOUT: Flag =
    Flag::new("request-timeout", FlagType::Duration, "End the watch after this long: 30s");

/// A watch event's type (`ADDED`, `MODIFIED` or `DELETED`) and its object.
pub type WatchChange = (&'static str, Object);

/// What has been printed so far, which affects how later changes are printed.
#[derive(Clone, Default)]
pub struct WatchPrintState {
    pub has_started: bool,
    /// The widths of the columns, which only ever grow.
    pub widths: Vec<usize>,
}

pub type PrintChanges = dyn Fn(&mut VerbCall, &mut WatchPrintState, &[WatchChange]) -> Result;

pub struct WatchPrinter {
    pub matches: Box<dyn Fn(&Object) -> bool>,
    pub print: Box<PrintChanges>,
}

impl WatchPrinter {
    /// Prints the existing objects, and then each change.
    pub fn start(self, call: &mut VerbCall, existing: Vec<Object>) -> Result {
        let deadline = call.deadline("request-timeout");
        if deadline.is_none() {
            call.notice(
                "A watch goes on until Ctrl-C. To pipe it or use it in a script, give it an end: \
                 `--request-timeout=30s`.",
            );
        }
        let existing = existing.into_iter().map(|object| ("ADDED", object)).collect();
        Rc::new(self).print_and_wait(call, existing, WatchPrintState::default(), deadline)
    }

    fn print_and_wait(
        self: Rc<WatchPrinter>,
        call: &mut VerbCall,
        changes: Vec<WatchChange>,
        mut printed: WatchPrintState,
        deadline: Option<Time>,
    ) -> Result {
        if !changes.is_empty() {
            (self.print)(call, &mut printed, &changes)?;
            printed.has_started = true;
        }
        if deadline.is_none_or(|deadline| call.now() < deadline) {
            call.cx.server.keep_watching(&self.matches);
            let seen = call.cx.server.revision();
            call.pause(deadline, move |call| {
                self.clone().print_and_wait(
                    call,
                    self.changes_since(call, seen)?,
                    printed.clone(),
                    deadline,
                )
            });
        }
        Ok(())
    }

    /// An object that enters or leaves the selection counts as added or deleted.
    fn changes_since(&self, call: &VerbCall, seen: u64) -> Result<Vec<WatchChange>> {
        let Some(writes) = call.cx.server.writes_since(seen) else {
            bail!("too old resource version: more changed at once than a watch can follow");
        };
        let if_matching = |state: Option<Object>| state.filter(&self.matches);
        let change = |(before, after)| match (if_matching(before), if_matching(after)) {
            (None, Some(new)) => Some(("ADDED", new)),
            (Some(_), Some(new)) => Some(("MODIFIED", new)),
            (last, None) => Some(("DELETED", last?)),
        };
        Ok(writes.into_iter().filter_map(change).collect())
    }
}
