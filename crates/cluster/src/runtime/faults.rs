//! The faults that are active in one controller.

use crate::faults::Fault;
use crate::journal::{ActiveFault, EntryRef};

/// The faults of one controller.
#[derive(Clone, Default)]
pub struct Faults(Vec<ActiveFault>);

impl Faults {
    pub fn all(&self) -> &[ActiveFault] {
        &self.0
    }

    pub fn set(&mut self, active: ActiveFault) {
        self.remove(&active.fault);
        self.0.push(active);
    }

    pub fn remove(&mut self, fault: &Fault) -> Option<ActiveFault> {
        let index = self.0.iter().position(|active| active.fault.is_same_type(fault))?;
        Some(self.0.remove(index))
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.0.iter().any(|active| active.fault == fault)
    }

    /// Counts a write towards a `Restart` fault. Returns the fault's cause if the restart is now
    /// due.
    pub fn count_write(&mut self) -> Option<EntryRef> {
        let mut armed = self.remove(&Fault::Restart { after_writes: 0 })?;
        match &mut armed.fault {
            Fault::Restart { after_writes: left @ 2.. } => *left -= 1,
            _ => return Some(armed.cause),
        }
        self.0.push(armed);
        None
    }
}
