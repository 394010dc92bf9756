//! The simulator without its screen. `js/headless.js` wraps it, and `js/index.d.ts` documents that.
//!
//! Arguments arrive as `JsValue` and are checked here, since wasm-bindgen's own conversions would
//! wrap a negative seed or read a number as a string.

use js_sys::{Array, Object, Reflect};
use serde::Serialize;
use setpoint::Run;
use setpoint::lesson::{self, Lesson};
use wasm_bindgen::prelude::*;

use crate::options::DEFAULT_SEED;

/// A simulated cluster. The same seed and calls always give the same results.
#[wasm_bindgen]
pub struct Cluster {
    run: Run,
}

#[derive(Serialize)]
struct Outcome {
    command: String,
    stdout: String,
    stderr: String,
    status: u8,
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Problem {
    line: u32,
    message: String,
}

#[wasm_bindgen]
impl Cluster {
    /// An empty cluster. `options` is `{ seed }`, and may be left out.
    #[wasm_bindgen(constructor)]
    pub fn new(options: &JsValue) -> Result<Cluster, JsError> {
        Ok(Cluster { run: Run::new(seed_in(options)?) })
    }

    /// Runs each command to its end, and gives `{ command, stdout, stderr, status, notices }` for
    /// each. A failing command throws nothing, and does not stop the script.
    pub fn run(&mut self, script: &JsValue) -> Result<JsValue, JsError> {
        outcomes_of(self.run.execute(&script_in(script)?))
    }

    /// Lets simulated time pass.
    pub fn advance(&mut self, ms: &JsValue) -> Result<(), JsError> {
        self.run.advance(whole_number("ms", ms)?.into());
        Ok(())
    }

    /// Goes to the next notable event and describes it, or gives `undefined` if none is due.
    pub fn step(&mut self) -> Option<String> {
        self.run.step()
    }

    /// Everything that the page would draw.
    pub fn state(&self) -> Result<JsValue, JsError> {
        plain(&self.run.view())
    }
}

/// As `setpoint lesson test`: the problems of the first seed that has any.
#[wasm_bindgen(js_name = testLesson)]
pub fn test_lesson(file: &[u8], seeds: &JsValue) -> Result<JsValue, JsError> {
    let seeds = seeds.dyn_ref::<Array>().filter(|seeds| seeds.length() > 0);
    let seeds = seeds.ok_or_else(|| JsError::new("seeds must be a list, such as [1, 2, 3]"))?;
    let seeds = seeds.iter().map(|seed| whole_number("a seed", &seed));
    let seeds = seeds.collect::<Result<Vec<_>, _>>()?;
    let text = setpoint::decode(file).map_err(|reason| JsError::new(&reason))?;

    let (lead, errors) = match Lesson::parse("lesson", &text) {
        Err(errors) => (String::new(), errors),
        Ok(lesson) => {
            let play = |seed| (format!("(seed {seed}) "), lesson::test(&lesson, seed));
            seeds.into_iter().map(play).find(|(_, errors)| !errors.is_empty()).unwrap_or_default()
        }
    };
    let problem =
        |it: lesson::Error| Problem { line: it.line, message: lead.clone() + &it.message };
    plain(&Vec::from_iter(errors.into_iter().map(problem)))
}

pub fn script_in(script: &JsValue) -> Result<String, JsError> {
    script.as_string().ok_or_else(|| JsError::new("script must be a string"))
}

pub fn outcomes_of(outcomes: Vec<setpoint::Outcome>) -> Result<JsValue, JsError> {
    let outcomes = outcomes.into_iter().map(|outcome| {
        let setpoint::Outcome { command, stdout, stderr, status, notices, .. } = outcome;
        Outcome { command, stdout, stderr, status, notices }
    });
    plain(&outcomes.collect::<Vec<_>>())
}

fn seed_in(options: &JsValue) -> Result<u32, JsError> {
    if options.is_undefined() {
        return Ok(DEFAULT_SEED);
    }
    let misshapen = || JsError::new("options must be an object, such as { seed: 1 }");
    let seed = Reflect::get(options, &"seed".into()).map_err(|_| misshapen())?;
    let mut names = Object::keys::<JsValue>(options.unchecked_ref())
        .into_iter()
        .filter_map(|name| name.as_string());
    if let Some(unknown) = names.find(|name| name != "seed") {
        return Err(JsError::new(&format!("unknown option \"{unknown}\": the only one is seed")));
    }
    if seed.is_undefined() { Ok(DEFAULT_SEED) } else { whole_number("seed", &seed) }
}

fn whole_number(name: &str, value: &JsValue) -> Result<u32, JsError> {
    let exact = value.as_f64().filter(|number| f64::from(*number as u32) == *number);
    let complaint =
        || JsError::new(&format!("{name} must be a whole number from 0 to {}", u32::MAX));
    exact.map(|number| number as u32).ok_or_else(complaint)
}

/// Only what JSON can hold: no `Map`, `undefined` or `BigInt`.
pub fn plain(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
