//! `rm` and `mv`, for the files that a run holds in memory.

use setpoint_shell::ShellOutput;

use crate::files::{Files, TextDisk};

pub(crate) fn run(
    program: &str,
    args: &[String],
    files: &mut Files,
    disk: Option<&dyn TextDisk>,
    out: &mut ShellOutput,
) -> u8 {
    let errors = match (program, parse(args)) {
        (_, Err(flag)) => vec![format!("the option {flag} is not simulated")],
        ("rm", Ok((paths, is_forced))) => remove(&paths, is_forced, files, disk),
        (_, Ok((paths, _))) => Vec::from_iter(rename(&paths, files, disk).err()),
    };
    out.stderr.extend(errors.iter().map(|error| format!("{program}: {error}\n")));
    u8::from(!errors.is_empty())
}

/// Returns the paths and whether `-f` was given, or else the first unknown option.
fn parse(args: &[String]) -> Result<(Vec<&str>, bool), &str> {
    let mut paths = Vec::new();
    let mut is_forced = false;
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg {
            "--" => paths.extend(&mut args),
            "-f" => is_forced = true,
            flag if flag.starts_with('-') => return Err(flag),
            path => paths.push(path),
        }
    }
    Ok((paths, is_forced))
}

fn remove(
    paths: &[&str],
    is_forced: bool,
    files: &mut Files,
    disk: Option<&dyn TextDisk>,
) -> Vec<String> {
    if paths.is_empty() && !is_forced {
        return vec!["missing operand".into()];
    }
    let mut errors = Vec::new();
    for path in paths {
        if files.remove(path).is_none() {
            let reason = why_not_held(path, files, disk);
            if !(is_forced && reason == NOT_FOUND) {
                errors.push(format!("cannot remove '{path}': {reason}"));
            }
        }
    }
    errors
}

fn rename(paths: &[&str], files: &mut Files, disk: Option<&dyn TextDisk>) -> Result<(), String> {
    let [from, to] = paths else { return Err("give one file, and its new name".into()) };
    let error = |reason: &str| format!("cannot move '{from}' to '{to}': {reason}");
    let mut renamed = files.clone();
    let text = renamed.remove(from).ok_or_else(|| error(why_not_held(from, files, disk)))?;
    let name = from.rsplit('/').next().unwrap_or(from);
    let is_folder = files.list(to, disk).is_some();
    let target = if is_folder { format!("{to}/{name}") } else { to.to_string() };
    renamed.write(&target, text).map_err(|reason| error(&reason))?;
    *files = renamed;
    Ok(())
}

const NOT_FOUND: &str = "No such file or directory";

fn why_not_held(path: &str, files: &Files, disk: Option<&dyn TextDisk>) -> &'static str {
    if files.list(path, disk).is_some() {
        setpoint_shell::IS_A_DIRECTORY
    } else if files.read(path, disk) == Ok(None) {
        NOT_FOUND
    } else {
        "Read-only file system"
    }
}
