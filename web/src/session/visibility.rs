//! Which panels and controls are shown. A lesson or the host may restrict them.

use leptos::prelude::*;
use setpoint_course::lesson::PANELS;

use crate::options::Options;

#[derive(Clone, Copy)]
pub struct Visibility {
    /// The only panels to show. `None` shows them all.
    pub panels: RwSignal<Option<Vec<String>>>,
    /// The only controls to show. `None` shows them all.
    pub controls: RwSignal<Option<Vec<String>>>,
}

impl Visibility {
    pub fn new(options: &Options) -> Visibility {
        Visibility {
            panels: RwSignal::new(options.panels.clone()),
            controls: RwSignal::new(options.controls.clone()),
        }
    }

    /// Whether the panel of this name is to be shown.
    pub fn shows(self, name: &str) -> bool {
        self.panels.read().as_ref().is_none_or(|shown| shown.iter().any(|listed| listed == name))
    }

    /// Whether the panel was asked for by its name, and not as one of all the panels.
    pub fn asks_for(self, name: &str) -> bool {
        self.shows(name)
            && self.panels.read().as_ref().is_some_and(|shown| shown.len() < PANELS.len())
    }

    /// Whether the control of this name is to be shown.
    pub fn offers(self, name: &str) -> bool {
        self.controls.read().as_ref().is_none_or(|shown| shown.iter().any(|listed| listed == name))
    }

    /// Whether a lesson or the host has chosen what is shown.
    pub fn is_restricted(self) -> bool {
        self.panels.read().is_some() || self.controls.read().is_some()
    }
}
