//! `kubectl create configmap` and `kubectl create secret generic`

use setpoint_api::{Value, base64, names};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, blank, finish, name};
use crate::manifests::read_text;

pub const CONFIG_MAP: Command = Command {
    aliases: &["cm"],
    summary: "Create a ConfigMap",
    examples: &["settings --from-literal=mode=fast"],
    flags: &[SOURCES, COMMON_FLAGS],
    flags_not_simulated: SOURCES_NOT_SIMULATED,
    verb: Some(create_config_map),
    ..Command::named("configmap")
};

pub const SECRET: Command = Command {
    summary: "Create a Secret",
    subcommands: &[
        Command {
            summary: "Create a Secret from values or files",
            examples: &["login --from-literal=user=learner"],
            flags: &[SOURCES, &[Flag::text("type", "The Secret's type")], COMMON_FLAGS],
            flags_not_simulated: SOURCES_NOT_SIMULATED,
            verb: Some(create_secret),
            ..Command::named("generic")
        },
        Command::named("docker-registry"),
        Command::named("tls"),
    ],
    ..Command::named("secret")
};

const SOURCES: &[Flag] = &[
    Flag::text("from-literal", "An entry, as KEY=VALUE. May be repeated"),
    Flag::text("from-file", "An entry with a file's text, as PATH or KEY=PATH"),
];
const SOURCES_NOT_SIMULATED: &str = "--append-hash --from-env-file";

fn create_config_map(call: &mut Call) -> Result {
    let line = call.line();
    let name = name(&line)?;
    let mut data = Value::Null;
    for (key, text) in entries(call, "ConfigMap")? {
        if data.get(&key).is_some() {
            bail!(
                "cannot add key {key:?}, another key by that name already exists in Data for \
                 ConfigMap {name:?}"
            );
        }
        data[key.as_str()] = text.into();
    }
    let config_map = blank(call, "ConfigMap", name)?.with("data", data);
    finish(call, config_map, Some("failed to create configmap:"))
}

fn create_secret(call: &mut Call) -> Result {
    let line = call.line();
    let secret = blank(call, "Secret", name(&line)?)?.with("type", line.text("type"));
    let mut data = Value::Null;
    for (key, text) in entries(call, "Secret")? {
        if data.get(&key).is_some() {
            bail!("cannot add key {key}, another key by that name already exists");
        }
        data[key.as_str()] = base64::encode(text.as_bytes()).into();
    }
    finish(call, secret.with("data", data), Some("failed to create secret"))
}

fn entries(call: &Call, kind: &str) -> Result<Vec<(String, String)>> {
    let line = call.line();
    let mut entries = Vec::new();
    for source in line.list("from-file") {
        let file_name = source.rsplit('/').next().unwrap_or(source);
        let (key, path) = source.split_once('=').unwrap_or((file_name, source));
        entries.push((key.to_owned(), read_text(call, path)?));
    }
    for source in line.each("from-literal") {
        match source.split_once('=') {
            Some((key, text)) if !key.is_empty() => entries.push((key.into(), text.into())),
            _ => bail!("invalid literal source {source}, expected key=value"),
        }
    }
    for (key, _) in &entries {
        let faults = names::config_key(key);
        if !faults.is_empty() {
            bail!("{key:?} is not a valid key name for a {kind}: {}", faults.join(","));
        }
    }
    Ok(entries)
}
