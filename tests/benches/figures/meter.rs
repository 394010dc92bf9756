//! Measures CPU time and heap use.

use std::alloc::System;
use std::time::Duration;

use cap::Cap;
use cpu_time::ThreadTime;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Measures the growth of the heap since it was started.
pub struct HeapMeter(usize);

impl HeapMeter {
    pub fn start() -> HeapMeter {
        HeapMeter(HEAP.allocated())
    }

    pub fn bytes(&self) -> f64 {
        HEAP.allocated().saturating_sub(self.0) as f64
    }
}

pub fn mib(bytes: f64) -> f64 {
    bytes / f64::from(1 << 20)
}

pub fn processor_time(action: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    action();
    start.elapsed()
}
