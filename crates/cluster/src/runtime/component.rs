//! What a control loop runs: a controller, or a program on a node that also acts on the data plane.

use std::any::Any;
use std::rc::Rc;

use dyn_clone::DynClone;
use setpoint_api::store::{Change, Store};
use setpoint_api::{Key, Object, Text};

use super::{Controller, ControllerConfig, Halt, HandlerContext, Reconcile, Signal};

/// A [`Controller`] whose methods are also given the data plane, `D`.
///
/// Only the kubelet and the proxy implement this themselves. Every `Controller` is a component that
/// is never shown the data plane, and so knows the cluster only through the API.
pub trait Component<D>: Any + DynClone {
    fn config(&self) -> ControllerConfig;

    fn predicate(&self, _object: &Object, _cache: &Store) -> bool {
        true
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext, data_plane: &mut D);

    fn on_synced(&mut self, handler: &mut HandlerContext, data_plane: &mut D);

    /// Called when an alarm set by [`HandlerContext::set_alarm`] fires.
    fn on_alarm(&mut self, _name: &Text, _handler: &mut HandlerContext, _data_plane: &mut D) {}

    fn wants(&self, _signal: Signal) -> bool {
        false
    }

    fn on_signal(&mut self, _signal: Signal, _handler: &mut HandlerContext) {}

    /// The data plane is not part of the snapshot. So a reconcile that sends requests, and is
    /// therefore replayed, must use it only inside [`Reconcile::once`].
    fn reconcile(
        &self,
        key: &Key,
        reconcile: &mut Reconcile,
        data_plane: &mut D,
    ) -> Result<(), Halt>;

    /// Called after every step of the loop.
    fn after_step(&self, _data_plane: &mut D) {}

    fn on_stop(&mut self) {}
}

impl<C: Controller, D> Component<D> for C {
    fn config(&self) -> ControllerConfig {
        Controller::config(self)
    }

    fn predicate(&self, object: &Object, cache: &Store) -> bool {
        Controller::predicate(self, object, cache)
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext, _data_plane: &mut D) {
        Controller::on_change(self, change, handler);
    }

    fn on_synced(&mut self, handler: &mut HandlerContext, _data_plane: &mut D) {
        Controller::on_synced(self, handler);
    }

    fn wants(&self, signal: Signal) -> bool {
        Controller::wants(self, signal)
    }

    fn on_signal(&mut self, signal: Signal, handler: &mut HandlerContext) {
        Controller::on_signal(self, signal, handler);
    }

    fn reconcile(
        &self,
        key: &Key,
        reconcile: &mut Reconcile,
        _data_plane: &mut D,
    ) -> Result<(), Halt> {
        Controller::reconcile(self, key, reconcile)
    }

    fn on_stop(&mut self) {
        Controller::on_stop(self);
    }
}

/// A component's in-memory state, as its own reconcile updates it. The type is erased so that
/// [`Reconcile`] need not be generic.
pub(super) trait ComponentState {
    fn make_mut(&mut self) -> &mut dyn Any;
}

impl<D: 'static> ComponentState for Rc<dyn Component<D>> {
    fn make_mut(&mut self) -> &mut dyn Any {
        dyn_clone::rc_make_mut::<dyn Component<D>>(self)
    }
}
