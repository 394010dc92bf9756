//! Runs a controller's script. All that goes in or out is JSON text, so that the page can keep
//! this crate in a WebAssembly module of its own, and download it only when it is needed.
//!
//! | Text | Form |
//! | --- | --- |
//! | Job | `{source, request}`. With a null `request`, only the top level runs |
//! | Call to the host | `{call, with: [ARGUMENT…], line}` |
//! | Host's response | `{value}`; `{refusal}`, an API error that the script may catch; `{mistake}`, a bug in the script; or `{}`, to end the pass |
//! | Result | `{declared: [[FUNCTION, KIND]…]}`, with `{error, reason, line, isMistake}` if it failed |
//!
//! A job's result depends only on the job and the host's responses.
//!
//! Pass [`run`] to `setpoint::interpreter::install`. The JSON formats are internal to Setpoint,
//! with no promise of stability.

mod convert;
mod failure;
mod functions;
mod mistake;
mod objects;
mod overrides;
mod sandbox;

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Scope};
use setpoint_api::{Value, json, map};

use mistake::mistake;
use sandbox::ResourceMeter;

/// Handles a script's calls to its cluster. It takes a call and returns the response, both as JSON.
pub type Host = Box<dyn FnMut(&str) -> String>;

type RhaiResult<T> = Result<T, Box<EvalAltResult>>;

const ENTRY_POINT: &str = "reconcile";
const MAX_CACHED_SCRIPTS: usize = 8;

/// The state of one run of a script, shared with the functions that it calls.
#[derive(Default)]
struct ScriptPass {
    /// The host, or `None` while the top level runs.
    host: Option<Host>,
    declared: Vec<Value>,
    /// The top level's variables, which functions may read.
    constants: Vec<(String, Dynamic)>,
    meter: ResourceMeter,
}

type SharedPass = Rc<RefCell<ScriptPass>>;

struct RhaiInterpreter {
    engine: Engine,
    pass: SharedPass,
    compiled: Vec<(String, Rc<AST>)>,
}

thread_local! {
    /// Building an engine takes far longer than a reconcile does.
    static INTERPRETER: RefCell<RhaiInterpreter> = RefCell::new(RhaiInterpreter::new());
}

/// Runs one job, and returns its result as JSON.
pub fn run(job: &str, host: Host) -> String {
    let job = json::parse(job).unwrap_or_default();
    let result = INTERPRETER.with_borrow_mut(|interpreter| {
        let outcome = interpreter.run(job["source"].str(), &job["request"], host);
        let ScriptPass { declared, meter, .. } = interpreter.pass.take();
        outcome
            .map_or_else(|error| failure::describe(&error, meter.line), |()| map! {})
            .with("declared", declared)
    });
    json::compact(&result)
}

impl RhaiInterpreter {
    fn new() -> RhaiInterpreter {
        let pass = SharedPass::default();
        let mut engine = sandbox::engine(&pass);
        functions::register(&mut engine, &pass);
        objects::register(&mut engine);
        overrides::register(&mut engine, &pass);
        RhaiInterpreter { engine, pass, compiled: Vec::new() }
    }

    /// The top level runs every time, so that nothing carries over from one pass to the next.
    fn run(&mut self, source: &str, request: &Value, host: Host) -> RhaiResult<()> {
        let script = self.compile(source)?;
        let mut scope = Scope::new();
        self.engine.run_ast_with_scope(&mut scope, &script)?;
        self.pass.borrow_mut().meter.line = None;
        if request.is_null() {
            let has_entry_point = script
                .iter_functions()
                .any(|function| function.name == ENTRY_POINT && function.params.len() == 1);
            let missing = || mistake("it has no `fn reconcile(request)`");
            return has_entry_point.then_some(()).ok_or_else(missing);
        }
        {
            let mut pass = self.pass.borrow_mut();
            pass.constants = scope.iter().map(|(name, _, value)| (name.into(), value)).collect();
            pass.host = Some(host);
        }
        let options = CallFnOptions::new().eval_ast(false);
        let request = convert::to_script(request);
        let scope = &mut Scope::new();
        self.engine
            .call_fn_with_options::<Dynamic>(options, scope, &script, ENTRY_POINT, (request,))
            .map(drop)
    }

    fn compile(&mut self, source: &str) -> RhaiResult<Rc<AST>> {
        if let Some((_, script)) = self.compiled.iter().find(|(known, _)| known == source) {
            return Ok(script.clone());
        }
        let script = Rc::new(self.engine.compile(source)?);
        self.compiled.truncate(MAX_CACHED_SCRIPTS - 1);
        self.compiled.insert(0, (source.into(), script.clone()));
        Ok(script)
    }
}
