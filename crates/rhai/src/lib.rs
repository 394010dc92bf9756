//! Runs a controller's script. All that goes in or out is JSON text, so that the page can keep
//! this crate in a WebAssembly module of its own, and download it only when it is needed.
//!
//! | Text | Form |
//! | --- | --- |
//! | Job | `{source, request}`. With a null `request`, only the top level runs |
//! | Question to the host | `{call, with: [ARGUMENT…], line}` |
//! | Its answer | `{value}`; `{refusal}`, which the script may catch; `{mistake}`; or `{}`, to end the pass |
//! | Result | `{declared: [[FUNCTION, KIND]…]}`, with `{error, reason, line, isMistake}` if it failed |
//!
//! A job's result depends on nothing but the job and the host's answers.
//!
//! Pass [`run`] to `setpoint::interpreter::install`. The forms of the texts are internal to Setpoint,
//! with no promise of stability.

mod convert;
mod failure;
mod functions;
mod objects;
mod sandbox;
mod stand_ins;

use std::cell::RefCell;
use std::rc::Rc;

use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Scope};
use setpoint_api::{Value, json, map};

use sandbox::Meter;

/// Answers a script's questions about its cluster.
pub type Host = Box<dyn FnMut(&str) -> String>;

type Fallible<T> = Result<T, Box<EvalAltResult>>;

const ENTRY: &str = "reconcile";
const SCRIPTS_KEPT: usize = 8;

/// One run of a script, as the functions that it calls see it.
#[derive(Default)]
struct Pass {
    /// Absent while the top level runs.
    host: Option<Host>,
    declared: Vec<Value>,
    /// The top level's variables, which functions may read.
    constants: Vec<(String, Dynamic)>,
    meter: Meter,
}

type SharedPass = Rc<RefCell<Pass>>;

struct Interpreter {
    engine: Engine,
    pass: SharedPass,
    compiled: Vec<(String, Rc<AST>)>,
}

thread_local! {
    /// Building an engine takes far longer than a reconcile does.
    static INTERPRETER: RefCell<Interpreter> = RefCell::new(Interpreter::new());
}

/// Does one job, and gives its result.
pub fn run(job: &str, host: Host) -> String {
    let job = json::parse(job).unwrap_or_default();
    let result = INTERPRETER.with_borrow_mut(|interpreter| {
        let ending = interpreter.run(job["source"].str(), &job["request"], host);
        let Pass { declared, meter, .. } = interpreter.pass.take();
        ending
            .map_or_else(|error| failure::describe(&error, meter.line), |()| map! {})
            .with("declared", declared)
    });
    json::compact(&result)
}

impl Interpreter {
    fn new() -> Interpreter {
        let pass = SharedPass::default();
        let mut engine = sandbox::engine(&pass);
        functions::register(&mut engine, &pass);
        objects::register(&mut engine);
        stand_ins::register(&mut engine, &pass);
        Interpreter { engine, pass, compiled: Vec::new() }
    }

    /// The top level runs every time, so that nothing carries over from one pass to the next.
    fn run(&mut self, source: &str, request: &Value, host: Host) -> Fallible<()> {
        let (script, mut scope) = (self.compile(source)?, Scope::new());
        self.engine.run_ast_with_scope(&mut scope, &script)?;
        self.pass.borrow_mut().meter.line = None;
        if request.is_null() {
            let is_there =
                script.iter_functions().any(|it| it.name == ENTRY && it.params.len() == 1);
            let absence = || failure::mistake("it has no `fn reconcile(request)`");
            return is_there.then_some(()).ok_or_else(absence);
        }
        {
            let mut pass = self.pass.borrow_mut();
            pass.constants = scope.iter().map(|(name, _, value)| (name.into(), value)).collect();
            pass.host = Some(host);
        }
        let (options, request) =
            (CallFnOptions::new().eval_ast(false), convert::to_script(request));
        let scope = &mut Scope::new();
        self.engine
            .call_fn_with_options::<Dynamic>(options, scope, &script, ENTRY, (request,))
            .map(drop)
    }

    fn compile(&mut self, source: &str) -> Fallible<Rc<AST>> {
        if let Some((_, script)) = self.compiled.iter().find(|(known, _)| known == source) {
            return Ok(script.clone());
        }
        let script = Rc::new(self.engine.compile(source)?);
        self.compiled.truncate(SCRIPTS_KEPT - 1);
        self.compiled.insert(0, (source.into(), script.clone()));
        Ok(script)
    }
}
