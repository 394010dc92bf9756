//! What a statement may still use: time, text and steps.

use super::Halt;
use crate::limits::{STEPS, STEPS_AT_ONCE, STEPS_PER_SECOND, TEXT_BYTES, WAIT_HOURS};

/// How long a process that is out of steps must wait for more.
const BREATHER_MS: u64 = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub until_ms: u64,
    bytes: usize,
    steps_taken: u64,
    /// When the steps taken so far will have been earned back.
    rested_at_ms: u64,
    /// A process lives for ever, so it is slowed down where a command would be stopped.
    is_process: bool,
    pub was_slowed: bool,
    /// A sleep has been refused, so a loop around it would only spin.
    pub is_out_of_time: bool,
}

impl Allowance {
    pub fn new(now_ms: u64, is_process: bool) -> Allowance {
        let wait_ms = if is_process { u64::MAX } else { WAIT_HOURS * 3_600_000 };
        Allowance {
            until_ms: now_ms.saturating_add(wait_ms),
            bytes: TEXT_BYTES,
            steps_taken: 0,
            rested_at_ms: now_ms,
            is_process,
            was_slowed: false,
            is_out_of_time: false,
        }
    }

    /// A process is limited in the text that it handles at once, not in all.
    pub fn renew(&mut self) {
        if self.is_process {
            self.bytes = TEXT_BYTES;
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Halt> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or(Halt::TooMuchText)?;
        Ok(())
    }

    pub fn count(&mut self, steps: u64, now_ms: u64) -> Result<(), Halt> {
        self.steps_taken += steps;
        self.rested_at_ms = self.rested_at_ms.max(now_ms) + steps * 1000 / STEPS_PER_SECOND;
        // Scripts that call scripts can be busy without a loop.
        if self.steps_owed(now_ms) > STEPS {
            return Err(Halt::TooManySteps);
        }
        Ok(())
    }

    /// Whether a loop may go round again now.
    pub fn check_pace(&mut self, now_ms: u64) -> Result<(), Halt> {
        if self.is_out_of_time {
            self.until_ms = now_ms;
            return Err(Halt::Blocked { deadline_ms: None });
        }
        let is_busy = self.steps_owed(now_ms) > STEPS_AT_ONCE;
        if !self.is_process && (is_busy || self.steps_taken > STEPS) {
            return Err(Halt::TooManySteps);
        }
        self.was_slowed |= is_busy;
        if is_busy {
            Err(Halt::Blocked { deadline_ms: Some(now_ms + BREATHER_MS) })
        } else {
            Ok(())
        }
    }

    pub fn steps_taken(&self) -> u64 {
        self.steps_taken
    }

    fn steps_owed(&self, now_ms: u64) -> u64 {
        self.rested_at_ms.saturating_sub(now_ms) * STEPS_PER_SECOND / 1000
    }
}
