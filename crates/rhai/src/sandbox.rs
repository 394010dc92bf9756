//! An engine with the bare language, and bounds on all that a script can use up.

use rhai::debugger::{DebuggerCommand, DebuggerEvent};
use rhai::packages::{self, Package};
use rhai::{Dynamic, Engine, EvalAltResult, FnPtr, Scope};

use crate::convert::Fraction;
use crate::failure::mistake;
use crate::{Fallible, SharedPass};

pub const MOST_DEPTH: u32 = 64;
const MOST_STEPS: u64 = 100_000;
const MOST_CALL_LEVELS: usize = 12;
const MOST_NESTING: usize = 64;
const MOST_VARIABLES: usize = 200;
pub const MOST_TEXT_BYTES: usize = 1 << 20;
const MOST_ITEMS: usize = 100_000;

/// Rhai bounds each value's size, but neither its depth, nor their sum, nor the time spent copying
/// them. So now and then all variables are weighed, and the weights may add up to only so much.
const READS_BETWEEN_WEIGHINGS: u32 = 16;
const MOST_WEIGHT: u64 = 4_000_000;
const BYTES_PER_WEIGHT: usize = 32;

#[derive(Default)]
pub struct Meter {
    /// The last that it reached. Rhai loses the place of any error that cannot be caught.
    pub line: Option<usize>,
    reads: u32,
    weight: u64,
    /// A few built-in functions swallow errors, so the next step raises this again.
    ending: Option<Dynamic>,
}

pub fn engine(shared: &SharedPass) -> Engine {
    let mut engine = Engine::new_raw();
    // Not the language's core package, whose `sleep` would block for real.
    packages::ArithmeticPackage::new().register_into_engine(&mut engine);
    packages::LogicPackage::new().register_into_engine(&mut engine);
    packages::BasicMathPackage::new().register_into_engine(&mut engine);
    packages::BasicIteratorPackage::new().register_into_engine(&mut engine);
    packages::BasicStringPackage::new().register_into_engine(&mut engine);
    packages::MoreStringPackage::new().register_into_engine(&mut engine);
    packages::BasicArrayPackage::new().register_into_engine(&mut engine);
    packages::BasicMapPackage::new().register_into_engine(&mut engine);
    engine
        .disable_symbol("eval")
        // A way to build a value without reading a variable, and so without being weighed.
        .disable_symbol("this")
        .set_max_call_levels(MOST_CALL_LEVELS)
        .set_max_expr_depths(MOST_NESTING, MOST_NESTING)
        .set_max_variables(MOST_VARIABLES)
        .set_max_string_size(MOST_TEXT_BYTES)
        .set_max_array_size(MOST_ITEMS)
        .set_max_map_size(MOST_ITEMS)
        .register_type_with_name::<Fraction>("fraction");

    let pass = shared.clone();
    engine.on_progress(move |steps| {
        let endless =
            || format!("it is still running after {MOST_STEPS} steps. Is a loop endless?");
        pass.borrow()
            .meter
            .ending
            .clone()
            .or_else(|| (steps > MOST_STEPS).then(|| endless().into()))
    });
    let pass = shared.clone();
    #[expect(deprecated, reason = "Rhai marks it so only because it may change")]
    engine.on_var(move |name, place, context| {
        let mut pass = pass.borrow_mut();
        pass.meter.note_read(context.scope())?;
        let is_local = place > 0 || context.scope().contains(name);
        let constant = pass.constants.iter().find(|(known, _)| !is_local && known == name);
        Ok(constant.map(|(_, value)| value.clone()))
    });
    let pass = shared.clone();
    #[expect(deprecated, reason = "Rhai marks it so only because it may change")]
    engine.register_debugger(
        |_, debugger| debugger,
        move |_, event, _, _, place| {
            let meter = &mut pass.borrow_mut().meter;
            if matches!(event, DebuggerEvent::Start | DebuggerEvent::Step) && meter.ending.is_none()
            {
                meter.line = place.line().or(meter.line);
            }
            Ok(DebuggerCommand::StepInto)
        },
    );
    engine
}

impl Meter {
    /// Ends the pass, whatever the script does next.
    pub fn end(&mut self, message: &str) -> Box<EvalAltResult> {
        self.ending = Some(message.into());
        mistake(message)
    }

    fn note_read(&mut self, scope: &Scope) -> Fallible<()> {
        self.reads += 1;
        if !self.reads.is_multiple_of(READS_BETWEEN_WEIGHINGS) {
            return Ok(());
        }
        scope.iter_raw().try_for_each(|(.., value)| self.charge(value))
    }

    pub fn charge(&mut self, value: &Dynamic) -> Fallible<()> {
        self.weigh(value, MOST_DEPTH).map_err(|message| self.end(message))
    }

    fn weigh(&mut self, value: &Dynamic, depth: u32) -> Result<(), &'static str> {
        let depth = depth.checked_sub(1).ok_or("a value is nested too deeply")?;
        let bytes = value.as_immutable_string_ref().map_or(0, |text| text.len());
        self.weight += 1 + (bytes / BYTES_PER_WEIGHT) as u64;
        if self.weight > MOST_WEIGHT {
            Err("it holds too much data for too long")
        } else if let Ok(entries) = value.as_map_ref() {
            entries.values().try_for_each(|it| self.weigh(it, depth))
        } else if let Ok(items) = value.as_array_ref() {
            items.iter().try_for_each(|it| self.weigh(it, depth))
        } else if let Some(closure) = value.read_lock::<FnPtr>() {
            closure.iter_curry().try_for_each(|it| self.weigh(it, depth))
        } else {
            Ok(())
        }
    }
}
