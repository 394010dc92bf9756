//! The programs that work on a container's files, such as `cp`, `ls` and `tail -f`.

use setpoint_shell::{ProgramProgress, ShellHost, ShellOutput};

use super::host::{ContainerHost, ProcessWait};
use crate::node::file_system::ReadError::{IsADirectory, NoSuchFile};

const TAIL_LINES: usize = 10;

/// Runs a program, and returns its output or its error message.
pub fn run(
    host: &mut ContainerHost,
    program: &str,
    args: &[String],
    stdin: &str,
) -> Result<String, String> {
    let (options, mut paths): (Vec<&str>, Vec<&str>) =
        args.iter().map(String::as_str).partition(|arg| arg.starts_with('-'));
    let has = |letters: &[char]| options.iter().any(|option| option.contains(letters));
    let spec = &host.config.spec;
    let target = if matches!(program, "cp" | "mv") { paths.pop() } else { None };
    if paths.is_empty() && program == "ls" {
        paths.push(".");
    } else if paths.is_empty() && program != "tee" {
        return Err("missing operand".into());
    }
    let mut printed = if program == "tee" { stdin.to_owned() } else { String::new() };
    for path in paths {
        let file_system = &mut host.resources.file_system;
        let file = file_system.read(spec, path);
        let done = match (program, file.as_deref().map_err(|error| *error)) {
            ("touch", Err(NoSuchFile)) => file_system.write(spec, path, "", true),
            ("touch", _) => Ok(()),
            ("tee", _) => file_system.write(spec, path, stdin, has(&['a'])),
            ("mkdir", Ok(_) | Err(IsADirectory)) if !has(&['p']) => Err("File exists".into()),
            ("mkdir", _) => file_system.make_directory(spec, path),
            ("rm", Err(NoSuchFile)) if has(&['f']) => Ok(()),
            ("rm", Err(IsADirectory)) if has(&['r', 'R']) => file_system.remove(spec, path),
            ("ls", Err(IsADirectory)) => {
                let names = file_system.list(spec, path).unwrap_or_default();
                printed.extend(names.iter().flat_map(|name| [name, "\n"]));
                Ok(())
            }
            ("cp" | "mv", Err(IsADirectory)) => Err("copying a folder is not simulated".into()),
            (_, Err(_)) if path.contains('*') => Err("patterns are not simulated".into()),
            (_, Err(reason)) => Err(reason.into()),
            ("rm", _) => file_system.remove(spec, path),
            ("ls", _) => {
                printed.extend([path, "\n"]);
                Ok(())
            }
            (_, Ok(text)) => {
                let mut target = target.unwrap_or_default().to_owned();
                if target.ends_with('/') || file_system.list(spec, &target).is_some() {
                    target.extend(["/", path.rsplit('/').next().unwrap_or(path)]);
                }
                // Work on a copy, so that a failed move loses nothing.
                let mut after = file_system.clone();
                let moved = if program == "mv" { after.remove(spec, path) } else { Ok(()) };
                moved
                    .and_then(|()| after.write(spec, &target, text, false))
                    .map(|()| *file_system = after)
            }
        };
        done.map_err(|reason| format!("{path}: {reason}"))?;
    }
    Ok(printed)
}

/// Whether this option of `tail` is `-f` or `-F`.
pub fn is_follow_option(option: &str) -> bool {
    option.starts_with('-') && option.contains(['f', 'F'])
}

pub fn tail(
    host: &ContainerHost,
    args: &[String],
    out: &mut ShellOutput,
) -> ProgramProgress<ProcessWait> {
    let is_path = |arg: &&String| !arg.starts_with(['-', '+']) && arg.parse::<u64>().is_err();
    let path = args.iter().rfind(is_path).map_or("/dev/null", String::as_str);
    let text = host.read_file(path);
    if let Some(reason) = text.as_ref().err().filter(|_| path != "/dev/null") {
        out.stderr += &format!("tail: can't open '{path}': {reason}\n");
        // Only -F waits for the file to appear.
        if !args.iter().any(|arg| is_follow_option(arg) && arg.contains('F')) {
            return ProgramProgress::Done(1);
        }
    }
    let text = text.unwrap_or_default();
    let earlier = text.split_inclusive('\n').take(lines_to_skip(args, text.lines().count()));
    follow(host, path.into(), earlier.map(str::len).sum(), out)
}

/// Returns how many lines `tail` skips. `-n 3`, `-n3` and `-3` keep the last three lines, and
/// `-n +3` begins at the third.
fn lines_to_skip(args: &[String], lines: usize) -> usize {
    let counts = args.iter().map(|arg| match arg.strip_prefix('-') {
        Some(option) => option.trim_matches(|character: char| {
            character.is_ascii_alphabetic() || "-=".contains(character)
        }),
        None => arg,
    });
    match counts
        .filter_map(|count| Some((count.starts_with('+'), count.parse::<usize>().ok()?)))
        .next_back()
    {
        Some((true, first)) => first.saturating_sub(1),
        Some((false, last)) => lines.saturating_sub(last),
        None => lines.saturating_sub(TAIL_LINES),
    }
}

pub fn follow(
    host: &ContainerHost,
    path: String,
    shown: usize,
    out: &mut ShellOutput,
) -> ProgramProgress<ProcessWait> {
    let text = host.resources.file_system.peek(&host.config.spec, &path).unwrap_or_default();
    out.stdout += text.get(shown..).unwrap_or(text);
    ProgramProgress::Waiting {
        wait: ProcessWait::Following { path, shown: text.len() },
        deadline_ms: None,
    }
}
