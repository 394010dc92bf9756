//! Why a script stopped, in words for its author.

use rhai::{EvalAltResult, Position};
use setpoint_api::{Value, map};

use crate::convert;

/// A fault in the script itself. Trying again cannot help, so no `catch` hears of it.
pub fn mistake(message: &str) -> Box<EvalAltResult> {
    EvalAltResult::ErrorTerminated(message.into(), Position::NONE).into()
}

pub fn describe(outermost: &EvalAltResult, last_line: Option<usize>) -> Value {
    let (mut error, mut line) = (outermost, outermost.position().line());
    while let EvalAltResult::ErrorInFunctionCall(.., inner, _) = error {
        (error, line) = (inner, inner.position().line().or(line));
    }
    if error.is_system_exception() || line.is_none() {
        line = last_line.or(line);
    }
    let mut refusal = Value::Null;
    let message = match error {
        EvalAltResult::ErrorRuntime(thrown, _) => {
            refusal = convert::to_json(thrown).unwrap_or_default();
            refusal["message"].as_str().map_or_else(|| thrown.to_string(), String::from)
        }
        EvalAltResult::ErrorTerminated(message, _) => message.to_string(),
        EvalAltResult::ErrorParsing(fault, _) => format!("syntax error: {fault}"),
        EvalAltResult::ErrorStackOverflow(_) => "functions call each other too deeply".into(),
        _ => {
            let text = error.to_string();
            let text = text.rsplit_once(" (line ").map_or(&*text, |(text, _)| text);
            let is_about_nothing =
                ["'()'", "(()", " ())", " (),"].iter().any(|it| text.contains(it));
            let hint =
                ". `()` is what a missing field or object gives: test for it, or use `?.` and `??`";
            format!("{text}{}", if is_about_nothing { hint } else { "" })
        }
    };
    map! {
        "error" => message,
        "reason" => &refusal["reason"],
        "line" => line.and_then(|line| u32::try_from(line).ok()),
        "isMistake" => !matches!(error, EvalAltResult::ErrorRuntime(..)),
    }
}
