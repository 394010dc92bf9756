//! Checks that each pass of a reconcile repeats what the earlier passes did.
//!
//! A replay is given its replies and its results of `once` by position, so one that strayed would
//! silently get the answer to another question. Only builds with debug assertions have this module.

use std::panic::Location;

use setpoint_api::{Key, Request};

/// Something that a reconcile does on one pass, and must do again on each later one.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Once(&'static Location<'static>),
    Send(Vec<Request>),
}

#[derive(Clone, Default)]
pub struct ReplayCheck {
    recorded: Vec<Action>,
    /// How many actions the present pass has taken.
    taken: usize,
}

impl ReplayCheck {
    /// Records a new action, or compares a replayed one with its record.
    pub fn check(&mut self, key: &Key, action: Action) {
        match self.recorded.get(self.taken) {
            Some(recorded) => assert_eq!(
                action, *recorded,
                "the reconcile of {key} is impure: its replay (left) differs from its record (right)"
            ),
            None => self.recorded.push(action),
        }
        self.taken += 1;
    }

    pub fn end_pass(&mut self, key: &Key) {
        let skipped = self.recorded.get(std::mem::take(&mut self.taken));
        assert_eq!(skipped, None, "the reconcile of {key} is impure: its replay ended early");
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use setpoint_api::kinds::NAMESPACE;
    use setpoint_api::store::Change;
    use setpoint_api::{Key, Request};
    use setpoint_apiserver::AlwaysAllow;

    use crate::journal::{Actor, EntryKind};
    use crate::runtime::{
        ControlLoop, Controller, ControllerConfig, Halt, HandlerContext, Reconcile,
    };
    use crate::world::{NoMetrics, World};

    /// A reconcile that is told the number of its pass, which no pure one can know.
    type Body = fn(u32, &mut Reconcile) -> Result<(), Halt>;

    #[derive(Clone)]
    struct PassCounter {
        passes: Rc<Cell<u32>>,
        body: Body,
    }

    impl Controller for PassCounter {
        fn config(&self) -> ControllerConfig {
            ControllerConfig::new("test", "Test controller", &[])
        }

        fn on_change(&mut self, _change: &Change, _handler: &mut HandlerContext) {}

        fn on_synced(&mut self, handler: &mut HandlerContext) {
            handler.enqueue(&Key::new(NAMESPACE, "", "default"));
        }

        fn reconcile(&self, _key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
            self.passes.set(self.passes.get() + 1);
            (self.body)(self.passes.get(), reconcile)
        }
    }

    /// Runs one reconcile to its end, and returns the number of passes that it took.
    fn count_passes(body: Body) -> u32 {
        let passes = Rc::new(Cell::new(0));
        let (mut world, _) = World::new(1, Rc::new(AlwaysAllow));
        let startup = world.record(&Actor::Installer, None, EntryKind::Startup);
        let controller = PassCounter { passes: passes.clone(), body };
        let mut control_loop = ControlLoop::new(Rc::new(controller));
        control_loop.start(&startup, &mut world, &mut NoMetrics);
        while let Some(at) = control_loop.next_step_at(world.now) {
            world.now = at;
            control_loop.step(&mut world, &mut NoMetrics);
        }
        passes.get()
    }

    fn get(number: u32) -> Request {
        Request::get(Key::new(NAMESPACE, "", &format!("team-{number}")))
    }

    #[test]
    fn a_pure_reconcile_is_replayed_once_for_each_round_of_requests() {
        let passes = count_passes(|pass, reconcile| {
            assert_eq!(*reconcile.once(|| pass), 1);
            reconcile.send(get(1))?;
            assert_eq!(*reconcile.once(|| pass), 2);
            reconcile.send_all([get(2), get(3)]).map(drop)
        });
        assert_eq!(passes, 3);
    }

    #[test]
    #[should_panic(expected = "differs from its record")]
    fn a_replay_may_not_send_another_request() {
        count_passes(|pass, reconcile| reconcile.send(get(pass)).map(drop));
    }

    #[test]
    #[should_panic(expected = "differs from its record")]
    fn a_replay_may_not_send_more_requests_together() {
        count_passes(|pass, reconcile| reconcile.send_all((0..pass).map(get)).map(drop));
    }

    #[test]
    #[should_panic(expected = "differs from its record")]
    fn a_replay_may_not_call_once_at_another_place() {
        count_passes(|pass, reconcile| {
            match pass {
                1 => reconcile.once(|| 1),
                _ => reconcile.once(|| 2),
            };
            reconcile.send(get(1)).map(drop)
        });
    }

    #[test]
    #[should_panic(expected = "ended early")]
    fn a_replay_may_not_leave_a_request_out() {
        count_passes(|pass, reconcile| reconcile.send_all((pass == 1).then(|| get(1))).map(drop));
    }
}
