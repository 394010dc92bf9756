//! Waits for a condition by polling.

use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it can allow for a very busy machine.
const TIMEOUT: Duration = Duration::from_secs(60);
const INTERVAL: Duration = Duration::from_millis(50);

/// Repeats `attempt` until it succeeds. On timeout, panics with the last error.
#[track_caller]
pub fn poll_until<T>(goal: &str, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) if start.elapsed() > TIMEOUT => panic!("gave up on {goal}:\n{error}"),
            Err(_) => thread::sleep(INTERVAL),
        }
    }
}
