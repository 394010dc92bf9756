//! Commands take no simulated time, but may take much real time. So their work is cut into steps
//! at one instant, between which a page can answer.
//!
//! The cuts fall in the same places on every machine, and nothing else happens in between.

use crate::diagnosis::Inquiry;
use crate::state::{Input, Moment};
use crate::{Origin, Run};

/// How many times in one step a shell may start or resume a statement.
pub(crate) const TURNS_OF_SHELLS: u32 = 8;
const TURNS_OF_A_FORECAST: u32 = 25;

/// What commands have done in the present step, and what they have left for the next.
#[derive(Clone, Default)]
pub(crate) struct Stint {
    /// One step runs one program.
    pub has_run_program: bool,
    pub is_unfinished: bool,
    /// What `sim diagnose` has got so far.
    projection: Option<Box<Inquiry>>,
}

impl Stint {
    /// Takes a forecast a little further, and gives it once it is done. Until then the program is
    /// started again at each step.
    pub fn project(&mut self, start: impl FnOnce() -> Inquiry) -> Option<Box<Inquiry>> {
        let start = || Box::new(start());
        let is_done = self.projection.get_or_insert_with(start).advance(TURNS_OF_A_FORECAST);
        self.projection.take_if(|_| is_done)
    }

    /// The shell has given up on the program, at its limit of time.
    pub fn abandon_projection(&mut self) {
        self.projection = None;
    }

    pub fn is_projecting(&self) -> bool {
        self.projection.is_some()
    }
}

/// Work in slices, for a page that must not stall.
#[doc(hidden)]
impl Run {
    /// As [`Run::submit`], but takes one step only. The run may then be [working](Run::is_working).
    pub fn begin(&mut self, text: &str, origin: Origin) {
        if !text.trim().is_empty() {
            let input = Input::Submit { text: text.to_owned(), origin };
            _ = self.drive(|history, outside| history.apply(input, outside));
        }
    }

    /// Whether commands have more to do before the clock can move.
    pub fn is_working(&self) -> bool {
        self.state().is_working()
    }

    /// How far `sim diagnose` has got, while it is what the run is working on.
    pub fn percent_diagnosed(&self) -> Option<u64> {
        self.state().world.stint.projection.as_deref().map(Inquiry::percent)
    }

    /// Lets them do it, until `must_yield` says to stop. Tells whether they have.
    pub fn work_within(&mut self, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let now = Moment::end_of(self.now_ms());
        while self.is_working() && self.drive(|history, outside| history.step(now, outside)) {
            if must_yield() {
                break;
            }
        }
        !self.is_working()
    }

    /// As [`Run::advance`], but gives up when `must_yield` says so. Tells whether it arrived.
    pub fn advance_within(&mut self, ms: u64, must_yield: &mut dyn FnMut() -> bool) -> bool {
        let until = Moment::end_of(self.now_ms().saturating_add(ms));
        self.drive(|history, outside| history.advance_within(until, outside, must_yield))
    }

    /// As [`Run::advance_until_act`], likewise.
    pub fn advance_until_act_within(
        &mut self,
        ms: u64,
        controller: &str,
        must_yield: &mut dyn FnMut() -> bool,
    ) -> Option<String> {
        let limit = Moment::end_of(self.now_ms().saturating_add(ms));
        self.drive(|history, outside| {
            history.advance_until_act(limit, controller, outside, must_yield)
        })
    }
}
