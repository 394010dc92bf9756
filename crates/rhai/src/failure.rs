//! Describes why a script stopped, for its author.

use rhai::EvalAltResult;
use setpoint_api::{Value, map};

use crate::convert;

pub fn describe(outermost: &EvalAltResult, last_line: Option<usize>) -> Value {
    let mut error = outermost;
    let mut line = outermost.position().line();
    while let EvalAltResult::ErrorInFunctionCall(.., inner, _) = error {
        error = inner;
        line = inner.position().line().or(line);
    }
    if error.is_system_exception() || line.is_none() {
        line = last_line.or(line);
    }
    let mut thrown_json = Value::Null;
    let message = match error {
        EvalAltResult::ErrorRuntime(thrown, _) => {
            thrown_json = convert::to_json(thrown).unwrap_or_default();
            thrown_json["message"].as_str().map_or_else(|| thrown.to_string(), String::from)
        }
        EvalAltResult::ErrorTerminated(message, _) => message.to_string(),
        EvalAltResult::ErrorParsing(parse_error, _) => format!("syntax error: {parse_error}"),
        EvalAltResult::ErrorStackOverflow(_) => "functions call each other too deeply".into(),
        _ => {
            let text = error.to_string();
            let text = text.rsplit_once(" (line ").map_or(&*text, |(text, _)| text);
            let mentions_unit =
                ["'()'", "(()", " ())", " (),"].iter().any(|pattern| text.contains(pattern));
            let hint =
                ". `()` is what a missing field or object gives: test for it, or use `?.` and `??`";
            format!("{text}{}", if mentions_unit { hint } else { "" })
        }
    };
    map! {
        "error" => message,
        "reason" => &thrown_json["reason"],
        "line" => line.and_then(|line| u32::try_from(line).ok()),
        "isMistake" => !matches!(error, EvalAltResult::ErrorRuntime(..)),
    }
}
