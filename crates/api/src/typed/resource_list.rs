//! The view of a `ResourceList`: the amount of each resource, by its name.

use crate::Value;
use crate::quantity::Quantity;

view!(ResourceList);

impl ResourceList {
    pub fn quantity(&self, resource: &str) -> Option<Quantity> {
        Quantity::of(&self.0[resource])
    }

    pub fn set_quantity(&mut self, resource: &str, amount: Option<Quantity>) {
        self.0.set(resource, amount.map(|amount| amount.to_string()));
    }

    pub fn cpu(&self) -> Option<Quantity> {
        self.quantity("cpu")
    }

    pub fn memory(&self) -> Option<Quantity> {
        self.quantity("memory")
    }

    pub fn pods(&self) -> Option<Quantity> {
        self.quantity("pods")
    }

    pub fn storage(&self) -> Option<Quantity> {
        self.quantity("storage")
    }

    /// Iterates over the names of the resources, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.entries().map(|(name, _)| name.as_str())
    }
}
