//! A Rhai engine with only the core language, and limits on every resource that a script can use.

use rhai::debugger::{DebuggerCommand, DebuggerEvent};
use rhai::packages::{self, Package};
use rhai::{Dynamic, Engine, EvalAltResult, FnPtr, Scope};

use crate::convert::{Fraction, MAX_DEPTH};
use crate::mistake::mistake;
use crate::{RhaiResult, SharedPass};

const MAX_STEPS: u64 = 100_000;
const MAX_CALL_LEVELS: usize = 12;
const MAX_NESTING: usize = 64;
const MAX_VARIABLES: usize = 200;
pub const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_ITEMS: usize = 100_000;

/// Rhai limits the size of each value, but not its depth, the total size, or the time spent
/// copying. So all variables are measured at intervals, and the sum of those costs is limited.
const READS_BETWEEN_MEASUREMENTS: u32 = 16;
const MAX_COST: u64 = 4_000_000;
const BYTES_PER_COST_UNIT: usize = 32;

#[derive(Default)]
pub struct ResourceMeter {
    /// The last line that the script reached. Rhai loses the position of any uncatchable error.
    pub line: Option<usize>,
    reads: u32,
    cost: u64,
    /// The error that ends the pass. A few built-in functions swallow errors, so the next step
    /// raises it again.
    fatal_error: Option<Dynamic>,
}

pub fn engine(shared: &SharedPass) -> Engine {
    let mut engine = Engine::new_raw();
    // Rhai's core package is left out, because its `sleep` would really block.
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
        // `this` could build a value without reading a variable, and so without being measured.
        .disable_symbol("this")
        .set_max_call_levels(MAX_CALL_LEVELS)
        .set_max_expr_depths(MAX_NESTING, MAX_NESTING)
        .set_max_variables(MAX_VARIABLES)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .register_type_with_name::<Fraction>("fraction");

    let pass = shared.clone();
    engine.on_progress(move |steps| {
        let endless = || format!("it is still running after {MAX_STEPS} steps. Is a loop endless?");
        pass.borrow()
            .meter
            .fatal_error
            .clone()
            .or_else(|| (steps > MAX_STEPS).then(|| endless().into()))
    });
    let pass = shared.clone();
    #[expect(deprecated, reason = "Rhai marks it so only because it may change")]
    engine.on_var(move |name, index, context| {
        let mut pass = pass.borrow_mut();
        pass.meter.count_read(context.scope())?;
        let is_local = index > 0 || context.scope().contains(name);
        let constant = pass.constants.iter().find(|(known, _)| !is_local && known == name);
        Ok(constant.map(|(_, value)| value.clone()))
    });
    let pass = shared.clone();
    #[expect(deprecated, reason = "Rhai marks it so only because it may change")]
    engine.register_debugger(
        |_, debugger| debugger,
        move |_, event, _, _, position| {
            let meter = &mut pass.borrow_mut().meter;
            if matches!(event, DebuggerEvent::Start | DebuggerEvent::Step)
                && meter.fatal_error.is_none()
            {
                meter.line = position.line().or(meter.line);
            }
            Ok(DebuggerCommand::StepInto)
        },
    );
    engine
}

impl ResourceMeter {
    /// Ends the pass, whatever the script does next.
    pub fn abort(&mut self, message: &str) -> Box<EvalAltResult> {
        self.fatal_error = Some(message.into());
        mistake(message)
    }

    fn count_read(&mut self, scope: &Scope) -> RhaiResult<()> {
        self.reads += 1;
        if !self.reads.is_multiple_of(READS_BETWEEN_MEASUREMENTS) {
            return Ok(());
        }
        scope.iter_raw().try_for_each(|(.., value)| self.charge(value))
    }

    pub fn charge(&mut self, value: &Dynamic) -> RhaiResult<()> {
        self.measure(value, MAX_DEPTH).map_err(|message| self.abort(message))
    }

    fn measure(&mut self, value: &Dynamic, depth: u32) -> Result<(), &'static str> {
        let depth = depth.checked_sub(1).ok_or("a value is nested too deeply")?;
        let bytes = value.as_immutable_string_ref().map_or(0, |text| text.len());
        self.cost += 1 + (bytes / BYTES_PER_COST_UNIT) as u64;
        if self.cost > MAX_COST {
            Err("it holds too much data for too long")
        } else if let Ok(entries) = value.as_map_ref() {
            entries.values().try_for_each(|item| self.measure(item, depth))
        } else if let Ok(items) = value.as_array_ref() {
            items.iter().try_for_each(|item| self.measure(item, depth))
        } else if let Some(closure) = value.read_lock::<FnPtr>() {
            closure.iter_curry().try_for_each(|item| self.measure(item, depth))
        } else {
            Ok(())
        }
    }
}
