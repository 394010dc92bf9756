//! `kubectl set env`

use setpoint_api::{Value, map};

use super::{COMMON_FLAGS, CONTAINERS, Wording, edit_containers, fits, pod_spec};
use crate::call::Call;
use crate::command::Command;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::targets::{self, BareType, Target};

pub const COMMAND: Command = Command {
    summary: "Change or list the environment variables of containers",
    examples: &["deployment/web MODE=fast DEBUG-", "deployment/web --list"],
    flags: &[
        &[
            Flag::text("env", "A variable, as NAME=VALUE. May be repeated").short('e'),
            Flag::switch("list", "Print the variables, and change nothing"),
            Flag::switch("overwrite", "Allow a variable to get another value (default true)"),
            CONTAINERS,
        ],
        COMMON_FLAGS,
    ],
    flags_not_simulated: "--from --keys --local --prefix --resolve",
    verb: Some(set_env),
    ..Command::named("env")
};

const WORDING: Wording =
    Wording { done: "env updated", failed: "failed to patch env update to pod template:" };

/// A name, and its new value or `None` to remove it.
type Change<'a> = (&'a str, Option<&'a str>);

fn set_env(call: &mut Call) -> Result {
    let line = call.line();
    let (objects, words) = targets::split_changes(&line.words, "environment")?;
    let words = line.each("env").into_iter().chain(words.iter().map(String::as_str));
    let changes = words.map(parse_change).collect::<Result<Vec<_>>>()?;
    let pattern = line.text("containers").unwrap_or("*");
    if line.is_on("list") {
        return list(call, objects, pattern, &changes);
    }
    edit_containers(call, objects, &WORDING, &|call, target, containers| {
        let mut is_found = false;
        for container in containers.iter_mut().filter(|c| fits(pattern, c["name"].str())) {
            update(call, target, container, &changes)?;
            is_found = true;
        }
        if !is_found {
            let (kind, name) = (&target.key.kind, &target.key.name);
            call.warn(&format!("{kind}/{name} does not have any containers matching {pattern:?}"));
        }
        Ok(())
    })
}

fn parse_change(word: &str) -> Result<Change<'_>> {
    match (word.split_once('='), word.strip_suffix('-')) {
        (Some((name, value)), _) => Ok((name, Some(value))),
        (None, Some("")) => Err(Error::not_simulated("reading variables from STDIN")),
        (None, Some(name)) => Ok((name, None)),
        (None, None) => bail!("unknown environment variable: {word}"),
    }
}

/// A variable keeps its place, and a new one goes last.
fn update(call: &Call, target: &Target, container: &mut Value, changes: &[Change]) -> Result {
    let mut variables = container["env"].items().to_vec();
    for &(name, value) in changes {
        let Some(value) = value else {
            variables.retain(|variable| variable["name"] != name);
            continue;
        };
        let new = map! { "name" => name }.with("value", (!value.is_empty()).then_some(value));
        match variables.iter_mut().find(|variable| variable["name"] == name) {
            Some(old) if *old != new && call.line().switch("overwrite") == Some(false) => bail!(
                "{} '{name}' already has a value ({}), and --overwrite is false",
                target.plural_name(),
                old["value"].str()
            ),
            Some(old) => *old = new,
            None => variables.push(new),
        }
    }
    container.set("env", (!variables.is_empty()).then_some(variables));
    Ok(())
}

fn list(call: &mut Call, objects: &[String], pattern: &str, changes: &[Change]) -> Result {
    if call.line().text("output").is_some() {
        bail!("--list and --output may not be specified together");
    }
    let selection = targets::resolve(call, objects, BareType::IsAMistake)?;
    for (target, object) in selection.fetch(call) {
        let spec = pod_spec(target, &mut object.to_value())?.clone();
        let containers = [spec["initContainers"].items(), spec["containers"].items()].concat();
        for mut container in containers.into_iter().filter(|c| fits(pattern, c["name"].str())) {
            update(call, target, &mut container, changes)?;
            let (kind, name) = (object.kind(), object.name());
            call.say(&format!("# {kind} {name}, container {}", container["name"].str()));
            container["env"].items().iter().for_each(|variable| call.say(&listed(variable)));
        }
    }
    Ok(())
}

fn listed(variable: &Value) -> String {
    let name = variable["name"].str();
    let Some((source, reference)) = variable["valueFrom"].entries().next() else {
        return format!("{name}={}", variable["value"].str());
    };
    let field = |field: &str| reference[field].str();
    let origin = match source.as_str() {
        "configMapKeyRef" => format!("configmap {}, key {}", field("name"), field("key")),
        "secretKeyRef" => format!("secret {}, key {}", field("name"), field("key")),
        "fieldRef" => format!("field path {}", field("fieldPath")),
        "resourceFieldRef" => format!("resource field {}", field("resource")),
        other => other.into(),
    };
    format!("# {name} from {origin}")
}
