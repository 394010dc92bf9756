//! The functions by which a script reaches its cluster. The host decides what each does.

use std::any::TypeId;
use std::cell::RefCell;
use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalAltResult, Position};
use setpoint_api::{Value, json, map};

use crate::failure::mistake;
use crate::{Fallible, SharedPass, convert};

const DECLARATIONS: [&str; 3] = ["reconciles", "owns", "watches"];

/// Each with the numbers of arguments that it takes.
const QUESTIONS: &[(&str, &[usize])] = &[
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

const ANSWERS_KEPT: usize = 8;

/// The latest answers, ready to use. Each pass of a reconcile is given those of the one before.
#[derive(Clone, Default)]
struct Answers(Rc<RefCell<Vec<(String, Dynamic)>>>);

impl Answers {
    fn recall(&self, text: &str) -> Option<Dynamic> {
        let mut kept = self.0.borrow_mut();
        let place = kept.iter().position(|(known, _)| known == text)?;
        kept[..=place].rotate_right(1);
        Some(kept[0].1.clone())
    }

    fn keep(&self, text: String, value: Dynamic) -> Dynamic {
        let mut kept = self.0.borrow_mut();
        kept.truncate(ANSWERS_KEPT - 1);
        kept.insert(0, (text, value.clone()));
        value
    }
}

pub fn register(engine: &mut Engine, shared: &SharedPass) {
    for name in DECLARATIONS {
        let pass = shared.clone();
        engine.register_fn(name, move |kind: &str| -> Fallible<()> {
            let mut pass = pass.borrow_mut();
            if pass.host.is_some() {
                return Err(mistake(&format!("`{name}` belongs at the top of the script")));
            }
            pass.declared.push(setpoint_api::list![name, kind]);
            Ok(())
        });
    }
    let answers = Answers::default();
    for (name, arities) in QUESTIONS {
        for arity in *arities {
            let (pass, answers) = (shared.clone(), answers.clone());
            let types = vec![TypeId::of::<Dynamic>(); *arity];
            engine.register_raw_fn(*name, types, move |context, arguments| {
                let arguments = arguments.iter().map(|argument| convert::to_json(argument));
                ask(
                    &pass,
                    &answers,
                    name,
                    arguments.collect::<Fallible<_>>()?,
                    context.call_position(),
                )
            });
        }
    }
    let pass = shared.clone();
    let log = move |text: &str| {
        _ = ask(&pass, &answers, "log", setpoint_api::list![text], Position::NONE)
    };
    engine.on_print(log.clone()).on_debug(move |text, _, _| log(text));
}

fn ask(
    pass: &SharedPass,
    answers: &Answers,
    name: &str,
    arguments: Value,
    place: Position,
) -> Fallible<Dynamic> {
    let mut pass = pass.borrow_mut();
    let misplaced = || mistake(&format!("`{name}` can be called only while reconciling"));
    let host = pass.host.as_mut().ok_or_else(misplaced)?;
    let line = place.line().and_then(|line| u32::try_from(line).ok());
    let question = json::compact(&map! { "call" => name, "with" => arguments, "line" => line });
    let text = host(&question);
    if let Some(value) = answers.recall(&text) {
        return Ok(value);
    }
    let answer = json::parse(&text).map_err(|reason| mistake(&reason))?;
    if let Some(value) = answer.get("value") {
        return Ok(answers.keep(text, convert::to_script(value)));
    }
    if let Some(refusal) = answer.get("refusal") {
        return Err(EvalAltResult::ErrorRuntime(convert::to_script(refusal), place).into());
    }
    pass.meter.line = place.line().or(pass.meter.line);
    Err(pass.meter.end(answer["mistake"].str()))
}
