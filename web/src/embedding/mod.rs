//! What the JavaScript in `js/` needs to put a simulator in a page. `js/generated/bindings.d.ts`
//! declares the same interface from the other side.

mod clock;
mod host;
mod lab;

pub use host::LabHost;
