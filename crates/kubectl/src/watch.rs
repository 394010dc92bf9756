//! `--watch`: a command that goes on printing objects as they change.

use std::rc::Rc;

use setpoint_api::{Object, Time};

use crate::call::Call;
use crate::error::{Result, bail};
use crate::flags::{Flag, Takes};

pub const WATCH: Flag =
    Flag::switch("watch", "Then print each change, until interrupted").short('w');
pub const TIMEOUT: Flag =
    Flag::new("request-timeout", Takes::Duration, "End the watch after this long: 30s");

/// `ADDED`, `MODIFIED` or `DELETED`, and the object.
pub type Change = (&'static str, Object);

/// What is printed so far decides how the rest is.
#[derive(Clone, Default)]
pub struct Printed {
    pub is_begun: bool,
    /// Columns only ever widen.
    pub widths: Vec<usize>,
}

pub type Show = dyn Fn(&mut Call, &mut Printed, &[Change]) -> Result;

pub struct Watch {
    pub covers: Box<dyn Fn(&Object) -> bool>,
    pub show: Box<Show>,
}

impl Watch {
    /// Shows the objects that are there, and then each change.
    pub fn start(self, call: &mut Call, present: Vec<Object>) -> Result {
        let deadline = call.deadline("request-timeout");
        if deadline.is_none() {
            call.notice(
                "A watch goes on until Ctrl-C. To pipe it or use it in a script, give it an end: \
                 `--request-timeout=30s`.",
            );
        }
        let present = present.into_iter().map(|object| ("ADDED", object)).collect();
        Rc::new(self).go_on(call, present, Printed::default(), deadline)
    }

    fn go_on(
        self: Rc<Watch>,
        call: &mut Call,
        changes: Vec<Change>,
        mut printed: Printed,
        deadline: Option<Time>,
    ) -> Result {
        if !changes.is_empty() {
            (self.show)(call, &mut printed, &changes)?;
            printed.is_begun = true;
        }
        if deadline.is_none_or(|deadline| call.now() < deadline) {
            call.cx.server.keep_watching(&self.covers);
            let seen = call.cx.server.revision();
            call.pause(deadline, move |call| {
                self.clone().go_on(call, self.changes_since(call, seen)?, printed.clone(), deadline)
            });
        }
        Ok(())
    }

    /// An object that enters or leaves the selection counts as added or deleted.
    fn changes_since(&self, call: &Call, seen: u64) -> Result<Vec<Change>> {
        let Some(writes) = call.cx.server.writes_since(seen) else {
            bail!("too old resource version: more changed at once than a watch can follow");
        };
        let covered = |state: Option<Object>| state.filter(&self.covers);
        let change = |(before, after)| match (covered(before), covered(after)) {
            (None, Some(new)) => Some(("ADDED", new)),
            (Some(_), Some(new)) => Some(("MODIFIED", new)),
            (last, None) => Some(("DELETED", last?)),
        };
        Ok(writes.into_iter().filter_map(change).collect())
    }
}
