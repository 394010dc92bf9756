//! `kubectl set env`

use setpoint_api::{Value, map};

use super::{COMMON_FLAGS, CONTAINERS, SetMessages, edit_containers, matches_wildcard, pod_spec};
use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::targets::{self, BareType, ResourceInfo};

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Change or list the environment variables of containers",
    examples: &["deployment/web MODE=fast DEBUG-", "deployment/web --list"],
    flags: &[
        &[
            Flag::text("env", "A variable, as NAME=VALUE. May be repeated").short('e'),
            Flag::boolean("list", "Print the variables, and change nothing"),
            Flag::boolean("overwrite", "Allow a variable to get another value (default true)"),
            CONTAINERS,
        ],
        COMMON_FLAGS,
    ],
    flags_not_simulated: &["--from", "--keys", "--local", "--prefix", "--resolve"],
    verb: Some(set_env),
    ..KubectlCommand::named("env")
};

const MESSAGES: SetMessages = SetMessages {
    operation: "env updated",
    error_prefix: "failed to patch env update to pod template:",
};

/// A variable's name, and its new value or `None` to remove it.
type EnvChange<'a> = (&'a str, Option<&'a str>);

fn set_env(call: &mut VerbCall) -> Result {
    let line = call.line();
    let (objects, words) = targets::split_changes(&line.args, "environment")?;
    let words = line.values("env").into_iter().chain(words.iter().map(String::as_str));
    let changes = words.map(parse_change).collect::<Result<Vec<_>>>()?;
    let pattern = line.text("containers").unwrap_or("*");
    if line.is_on("list") {
        return list(call, objects, pattern, &changes);
    }
    edit_containers(call, objects, &MESSAGES, &|call, target, containers| {
        let mut is_found = false;
        for container in containers
            .iter_mut()
            .filter(|container| matches_wildcard(pattern, container["name"].str()))
        {
            update(call, target, container, &changes)?;
            is_found = true;
        }
        if !is_found {
            let kind = &target.key.kind;
            let name = &target.key.name;
            call.warn(&format!("{kind}/{name} does not have any containers matching {pattern:?}"));
        }
        Ok(())
    })
}

fn parse_change(word: &str) -> Result<EnvChange<'_>> {
    match (word.split_once('='), word.strip_suffix('-')) {
        (Some((name, value)), _) => Ok((name, Some(value))),
        (None, Some("")) => Err(Error::not_simulated("reading variables from STDIN")),
        (None, Some(name)) => Ok((name, None)),
        (None, None) => bail!("unknown environment variable: {word}"),
    }
}

/// Applies the changes. An existing variable keeps its position, and a new one is appended.
fn update(
    call: &VerbCall,
    target: &ResourceInfo,
    container: &mut Value,
    changes: &[EnvChange],
) -> Result {
    let mut variables = container["env"].items().to_vec();
    for &(name, value) in changes {
        let Some(value) = value else {
            variables.retain(|variable| variable["name"] != name);
            continue;
        };
        let new = map! { "name" => name }.with("value", (!value.is_empty()).then_some(value));
        match variables.iter_mut().find(|variable| variable["name"] == name) {
            Some(old) if *old != new && call.line().boolean("overwrite") == Some(false) => bail!(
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

fn list(call: &mut VerbCall, objects: &[String], pattern: &str, changes: &[EnvChange]) -> Result {
    if call.line().text("output").is_some() {
        bail!("--list and --output may not be specified together");
    }
    let selection = targets::resolve(call, objects, BareType::IsAnError)?;
    for (target, object) in selection.fetch(call) {
        let spec = pod_spec(target, &mut object.to_value())?.clone();
        let containers = [spec["initContainers"].items(), spec["containers"].items()].concat();
        for mut container in containers
            .into_iter()
            .filter(|container| matches_wildcard(pattern, container["name"].str()))
        {
            update(call, target, &mut container, changes)?;
            let kind = object.kind();
            let name = object.name();
            call.println(&format!("# {kind} {name}, container {}", container["name"].str()));
            container["env"]
                .items()
                .iter()
                .for_each(|variable| call.println(&format_variable(variable)));
        }
    }
    Ok(())
}

fn format_variable(variable: &Value) -> String {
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
