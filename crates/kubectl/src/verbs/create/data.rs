//! `kubectl create configmap` and `kubectl create secret generic`

use setpoint_api::{Value, base64, names};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, create_and_print, name, new_object};
use crate::manifests::read_text;

pub const CONFIG_MAP: KubectlCommand = KubectlCommand {
    aliases: &["cm"],
    summary: "Create a ConfigMap",
    examples: &["settings --from-literal=mode=fast"],
    flags: &[SOURCES, COMMON_FLAGS],
    flags_not_simulated: SOURCES_NOT_SIMULATED,
    verb: Some(create_config_map),
    ..KubectlCommand::named("configmap")
};

pub const SECRET: KubectlCommand = KubectlCommand {
    summary: "Create a Secret",
    subcommands: &[
        KubectlCommand {
            summary: "Create a Secret from values or files",
            examples: &["login --from-literal=user=learner"],
            flags: &[SOURCES, &[Flag::text("type", "The Secret's type")], COMMON_FLAGS],
            flags_not_simulated: SOURCES_NOT_SIMULATED,
            verb: Some(create_secret),
            ..KubectlCommand::named("generic")
        },
        KubectlCommand::named("docker-registry"),
        KubectlCommand::named("tls"),
    ],
    ..KubectlCommand::named("secret")
};

const SOURCES: &[Flag] = &[
    Flag::text("from-literal", "An entry, as KEY=VALUE. May be repeated"),
    Flag::text("from-file", "An entry with a file's text, as PATH or KEY=PATH"),
];
const SOURCES_NOT_SIMULATED: &[&str] = &["--append-hash", "--from-env-file"];

fn create_config_map(call: &mut VerbCall) -> Result {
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
    let config_map = new_object(call, "ConfigMap", name)?.with("data", data);
    create_and_print(call, config_map, Some("failed to create configmap:"))
}

fn create_secret(call: &mut VerbCall) -> Result {
    let line = call.line();
    let secret = new_object(call, "Secret", name(&line)?)?.with("type", line.text("type"));
    let mut data = Value::Null;
    for (key, text) in entries(call, "Secret")? {
        if data.get(&key).is_some() {
            bail!("cannot add key {key}, another key by that name already exists");
        }
        data[key.as_str()] = base64::encode(text.as_bytes()).into();
    }
    create_and_print(call, secret.with("data", data), Some("failed to create secret"))
}

fn entries(call: &VerbCall, kind: &str) -> Result<Vec<(String, String)>> {
    let line = call.line();
    let mut entries = Vec::new();
    for source in line.list("from-file") {
        let file_name = source.rsplit('/').next().unwrap_or(source);
        let (key, path) = source.split_once('=').unwrap_or((file_name, source));
        entries.push((key.to_owned(), read_text(call, path)?));
    }
    for source in line.values("from-literal") {
        match source.split_once('=') {
            Some((key, text)) if !key.is_empty() => entries.push((key.into(), text.into())),
            _ => bail!("invalid literal source {source}, expected key=value"),
        }
    }
    for (key, _) in &entries {
        let errors = names::config_key(key);
        if !errors.is_empty() {
            bail!("{key:?} is not a valid key name for a {kind}: {}", errors.join(","));
        }
    }
    Ok(entries)
}
