//! What a container's command line means, and which of its programs Setpoint understands.

use setpoint_api::Value;
use setpoint_script::{Statement, SyntaxError};
use setpoint_script::{base_name, is_built_in, is_shell, parse};

use super::Duty;
use super::host::PROGRAMS;
use crate::node::app::{Image, image};
use crate::node::environment::expand;

/// Stands for the image's own entry point.
pub const ENTRY_POINT: &str = "(entry point)";
/// Stands for a script that cannot be interpreted. Its argument is the reason.
pub const SCRIPT: &str = "(script)";

/// Real programs that are not simulated, but are known to do their work and end.
const CHORES: &str = "apk apt apt-get basename cd chgrp chmod chown dd df dirname du expr \
    find free git gunzip gzip id ifconfig ip jq kubectl ln md5sum mktemp mongosh mount mysql \
    mysqladmin netstat npm openssl pg_isready pgrep ping pip ps psql redis-cli sed sha256sum \
    source stat sync sysctl tar timeout tr ulimit umask uname unzip uptime wait which whoami xargs \
    yum dnf .";

pub fn is_chore(program: &str) -> bool {
    !program.is_empty() && CHORES.split(' ').any(|chore| chore == program)
}

pub fn is_simulated(program: &str) -> bool {
    is_built_in(program) || PROGRAMS.contains(&base_name(program))
}

/// What process 1 runs.
pub fn argv(container: &Value, environment: &[(String, String)]) -> Vec<String> {
    let words = container["command"].items().iter().chain(container["args"].items());
    let mut argv: Vec<String> = words.map(|word| expand(word.str(), environment)).collect();
    let (image, name) = (Image::of(container), image::name_and_tag(container).0);
    if container["command"].is_null() {
        // An entry point passes on a command, and takes anything else as its own arguments.
        let first = argv.first().map_or("", |first| base_name(first));
        let is_option = first.starts_with('-') || first.contains("://");
        let entry_point = match image.is("shell") {
            true if first.is_empty() => Some("sh"),
            true => is_option.then_some(name).filter(|name| !image.is("bare") || is_shell(name)),
            false => (!is_simulated(first) && !is_chore(first)).then_some(ENTRY_POINT),
        };
        argv.splice(..0, entry_point.map(String::from));
    }
    // A shell with its input open waits for a person.
    if container["stdin"].is_true() && matches!(&argv[..], [shell] if is_shell(shell)) {
        return vec!["sleep".into(), "infinity".into()];
    }
    argv
}

/// The script in `sh -c SCRIPT`.
pub fn inline_script(argv: &[String]) -> Option<Vec<Statement>> {
    let args = argv.split_first().filter(|(program, _)| is_shell(program))?.1;
    let is_flag = |arg: &&String| arg.starts_with('-');
    let mut rest = args.iter().skip_while(|arg| !(is_flag(arg) && arg.contains('c'))).skip(1);
    Some(parse(rest.find(|arg| !is_flag(arg))?))
}

pub fn first_error(script: &[Statement]) -> Option<&SyntaxError> {
    script.iter().find_map(|statement| statement.error())
}

/// A script that a real shell could run must not fail only because this one cannot.
pub fn interpretable(argv: &[String], duty: Duty) -> Vec<String> {
    let script = inline_script(argv).filter(|_| duty != Duty::Visitor).unwrap_or_default();
    match first_error(&script).filter(|error| error.is_not_simulated()) {
        Some(error) => vec![SCRIPT.into(), error.to_string()],
        None => argv.to_vec(),
    }
}

pub fn words(list: &Value) -> Vec<String> {
    list.items().iter().map(|word| word.str().into()).collect()
}
