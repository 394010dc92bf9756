//! Waiting by polling.

use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long, so it can allow for a very busy machine.
const LIMIT: Duration = Duration::from_secs(60);
const INTERVAL: Duration = Duration::from_millis(50);

/// Repeats `attempt` until it succeeds. Its error says what stands in the way.
#[track_caller]
pub fn until<T>(goal: &str, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(obstacle) if start.elapsed() > LIMIT => panic!("gave up on {goal}:\n{obstacle}"),
            Err(_) => thread::sleep(INTERVAL),
        }
    }
}
