//! A saved run as JSON. What is written here must stay readable for ever.

use setpoint_api::{Text, Value, json, map};

use super::{Census, SavedInput, SavedRun};
use crate::Origin;
use crate::state::Input;

const FORMAT: &str = "setpoint-run";
const VERSION: i64 = 1;

pub(super) const MOST_BYTES: usize = 16 << 20;
const MOST_DAYS: u64 = 30;
const MOST_MS: u64 = MOST_DAYS * 86_400_000;

pub(super) fn write(saved: &SavedRun, print: fn(&Value) -> String) -> Result<String, String> {
    if saved.end_ms > MOST_MS {
        return Err(too_long());
    }
    let statuses = saved.statuses.iter().map(|status| status.map(u32::from).into());
    let text = print(&map! {
        "format" => FORMAT,
        "version" => VERSION,
        "seed" => saved.seed,
        "inputs" => saved.inputs.iter().map(write_input).collect::<Value>(),
        "endMs" => saved.end_ms.cast_signed(),
        "nowMs" => saved.now_ms.cast_signed(),
        "census" => saved.census.write(),
        "statuses" => statuses.collect::<Vec<Value>>(),
    });
    if text.len() < MOST_BYTES { Ok(text) } else { Err(too_large()) }
}

fn write_input(saved: &SavedInput) -> Value {
    let fields = match &saved.input {
        Input::Submit { text, origin } => {
            let kind = match origin {
                Origin::Typed => "typed",
                Origin::Click => "click",
                Origin::Scene => "scene",
            };
            map! { "type" => kind, "text" => &**text }
        }
        Input::Interrupt => map! { "type" => "interrupt" },
        Input::CloseEditor { saved } => {
            map! { "type" => "closeEditor" }.with("text", saved.clone())
        }
        Input::GiveUp => map! { "type" => "giveUp" },
        Input::AddFile { name, text } => {
            map! { "type" => "file", "name" => &**name, "text" => &**text }
        }
    };
    let names =
        saved.names.iter().map(|(name, lineage)| (Text::from(name), lineage.as_str().into()));
    fields
        .with("atMs", saved.at_ms.cast_signed())
        .with("census", saved.census.write())
        .with("names", (!saved.names.is_empty()).then(|| names.collect::<Value>()))
}

pub(super) fn read(text: &str) -> Result<SavedRun, String> {
    if text.len() > MOST_BYTES {
        return Err(too_large());
    }
    let not_a_run = "This is neither a saved Setpoint run nor a link to one.";
    if !text.starts_with('{') {
        return Err(not_a_run.into());
    }
    let value = json::parse(text).map_err(|reason| damaged(&reason))?;
    if value["format"] != FORMAT {
        return Err(not_a_run.into());
    }
    let version: i64 = number(&value, "version").map_err(|reason| damaged(&reason))?;
    if version > VERSION {
        return Err(newer(&format!("is in format {version}, and this one reads {VERSION}")));
    }
    let end_ms = number(&value, "endMs").map_err(|reason| damaged(&reason))?;
    if end_ms > MOST_MS {
        return Err(too_long());
    }
    let Value::List(items) = &value["inputs"] else { return Err(damaged("it has no inputs")) };
    let mut inputs: Vec<SavedInput> = Vec::new();
    for (item, place) in items.iter().zip(1..) {
        let at_fault = |reason: String| damaged(&format!("in input {place}, {reason}"));
        let input = read_input(item).map_err(at_fault)?.ok_or_else(|| {
            newer(&format!("has an input of the unknown type {:.40}", json::compact(&item["type"])))
        })?;
        let at_ms = number(item, "atMs").map_err(at_fault)?;
        if !(inputs.last().map_or(0, |last| last.at_ms)..=end_ms).contains(&at_ms) {
            return Err(at_fault("the time is out of order".into()));
        }
        let names = item["names"].entries();
        let names = names.map(|(name, lineage)| (name.to_string(), lineage.str().into())).collect();
        inputs.push(SavedInput { at_ms, input, names, census: Census::read(&item["census"]) });
    }
    let statuses = value["statuses"].items().iter();
    Ok(SavedRun {
        seed: number(&value, "seed").map_err(|reason| damaged(&reason))?,
        inputs,
        end_ms,
        now_ms: number(&value, "nowMs").unwrap_or(end_ms).min(end_ms),
        census: Census::read(&value["census"]),
        statuses: statuses.map(|status| status.as_int()?.try_into().ok()).collect(),
    })
}

/// `None` for a type that is not known here.
fn read_input(item: &Value) -> Result<Option<Input>, String> {
    let text =
        |key: &str| item[key].as_str().map(String::from).ok_or(format!("\"{key}\" is missing"));
    Ok(Some(match text("type")?.as_str() {
        "typed" => Input::Submit { text: text("text")?, origin: Origin::Typed },
        "click" => Input::Submit { text: text("text")?, origin: Origin::Click },
        "scene" => Input::Submit { text: text("text")?, origin: Origin::Scene },
        "interrupt" => Input::Interrupt,
        "closeEditor" => Input::CloseEditor { saved: text("text").ok() },
        "giveUp" => Input::GiveUp,
        "file" => Input::AddFile { name: text("name")?, text: text("text")? },
        _ => return Ok(None),
    }))
}

fn number<T: TryFrom<i64>>(value: &Value, key: &str) -> Result<T, String> {
    let number = value[key].as_int().filter(|number| *number >= 0);
    let number = number.and_then(|number| number.try_into().ok());
    number.ok_or_else(|| format!("\"{key}\" is missing or out of range"))
}

fn damaged(reason: &str) -> String {
    format!("This run is damaged: {reason}.")
}

fn newer(how: &str) -> String {
    format!("This run was saved by a newer Setpoint: it {how}. Open it in the latest version.")
}

fn too_long() -> String {
    format!("This run is too long: a saved run may last {MOST_DAYS} simulated days.")
}

pub(super) fn too_large() -> String {
    format!("This run is too large: a saved run may hold {} MiB.", MOST_BYTES >> 20)
}
