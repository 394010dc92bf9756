//! Cuts a WebAssembly module in two: the functions that a rehearsal ran, with their data, and the
//! rest. Knows nothing of Setpoint. web/js/halves.js joins them again.

mod data;
mod halves;
mod module;
mod plan;
mod probe;

use anyhow::{Result, ensure};

use module::Module;
pub use module::without_custom_sections;
use plan::Plan;
pub use probe::with_probes;

pub struct Halves {
    pub first: Vec<u8>,
    pub rest: Vec<u8>,
}

/// `linked` is the linker's output, with its relocations, and `bound` is what wasm-bindgen made of
/// it. `marks` is the start of the memory of [`with_probes`]`(bound)`, after the rehearsal.
pub fn split(linked: &[u8], bound: &[u8], marks: &[u8]) -> Result<Halves> {
    let module = Module::read(bound)?;
    ensure!(marks.len() >= module.bodies.len(), "the rehearsal reported too few functions");
    let ran = module.functions().zip(marks).filter(|(_, mark)| **mark != 0);
    let plan = Plan::new(&module, &ran.map(|(function, _)| function).collect())?;
    let late_data = data::only_for(&plan.late_names(), &Module::read(linked)?)?;
    Ok(Halves { first: halves::first(&plan, &late_data)?, rest: halves::rest(&plan, &late_data)? })
}
