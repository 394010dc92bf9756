//! The functions through which a script reaches its cluster. The host decides what each does.

use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalAltResult, Position};
use setpoint_api::{Value, json, map};

use crate::mistake::mistake;
use crate::{RhaiResult, SharedPass, convert};

const DECLARATIONS: [&str; 3] = ["reconciles", "owns", "watches"];

/// The functions that the host implements, each with the numbers of arguments that it accepts.
const HOST_FUNCTIONS: &[(&str, &[usize])] = &[
    ("get", &[1, 2, 3]),
    ("list", &[1, 2]),
    ("owned", &[2]),
    ("fetch", &[1, 2, 3]),
    ("create", &[1]),
    ("update", &[1]),
    ("update_status", &[1]),
    ("patch", &[2]),
    ("delete", &[1]),
    ("bind", &[2]),
    ("add_finalizer", &[2]),
    ("remove_finalizer", &[2]),
    ("expectations_met", &[0]),
    ("requeue_after", &[1]),
    ("compare", &[2]),
    ("event", &[3]),
    ("log", &[1]),
    ("now", &[0]),
];

const MAX_CACHED_RESPONSES: usize = 8;

/// The host's latest responses, already converted to Rhai values. Each pass of a reconcile gets the
/// same responses as the pass before, so this saves parsing them again.
#[derive(Clone, Default)]
struct ResponseCache(Rc<RefCell<Vec<(String, Dynamic)>>>);

impl ResponseCache {
    fn get(&self, text: &str) -> Option<Dynamic> {
        let mut entries = self.0.borrow_mut();
        let index = entries.iter().position(|(known, _)| known == text)?;
        entries[..=index].rotate_right(1);
        Some(entries[0].1.clone())
    }

    fn insert(&self, text: String, value: Dynamic) -> Dynamic {
        let mut entries = self.0.borrow_mut();
        entries.truncate(MAX_CACHED_RESPONSES - 1);
        entries.insert(0, (text, value.clone()));
        value
    }
}

pub fn register(engine: &mut Engine, shared: &SharedPass) {
    for name in DECLARATIONS {
        let pass = shared.clone();
        engine.register_fn(name, move |kind: &str| -> RhaiResult<()> {
            let mut pass = pass.borrow_mut();
            if pass.host.is_some() {
                return Err(mistake(&format!("`{name}` belongs at the top of the script")));
            }
            pass.declared.push(setpoint_api::list![name, kind]);
            Ok(())
        });
    }
    let cache = ResponseCache::default();
    for (name, arities) in HOST_FUNCTIONS {
        for arity in *arities {
            let pass = shared.clone();
            let cache = cache.clone();
            let types = vec![TypeId::of::<Dynamic>(); *arity];
            engine.register_raw_fn(*name, types, move |context, arguments| {
                let arguments = arguments.iter().map(|argument| convert::to_json(argument));
                call_host(
                    &pass,
                    &cache,
                    name,
                    arguments.collect::<RhaiResult<_>>()?,
                    context.call_position(),
                )
            });
        }
    }
    let pass = shared.clone();
    let log = move |text: &str| {
        _ = call_host(&pass, &cache, "log", setpoint_api::list![text], Position::NONE)
    };
    engine.on_print(log.clone()).on_debug(move |text, _, _| log(text));
}

fn call_host(
    pass: &SharedPass,
    cache: &ResponseCache,
    name: &str,
    arguments: Value,
    position: Position,
) -> RhaiResult<Dynamic> {
    let mut pass = pass.borrow_mut();
    let misplaced = || mistake(&format!("`{name}` can be called only while reconciling"));
    let host = pass.host.as_mut().ok_or_else(misplaced)?;
    let line = position.line().and_then(|line| u32::try_from(line).ok());
    let call = json::compact(&map! { "call" => name, "with" => arguments, "line" => line });
    let text = host(&call);
    if let Some(value) = cache.get(&text) {
        return Ok(value);
    }
    let response = json::parse(&text).map_err(|reason| mistake(&reason))?;
    if let Some(value) = response.get("value") {
        return Ok(cache.insert(text, convert::to_script(value)));
    }
    if let Some(error) = response.get("refusal") {
        return Err(EvalAltResult::ErrorRuntime(convert::to_script(error), position).into());
    }
    pass.meter.line = position.line().or(pass.meter.line);
    Err(pass.meter.abort(response["mistake"].str()))
}
