//! The programs that handle a container's files.

use setpoint_script::{Host, IS_A_DIRECTORY, Output, Progress};

use super::host::{ContainerHost, Wait};
use crate::node::disk::NO_SUCH_FILE;

const TAIL_LINES: usize = 10;

/// Gives what the program prints, or its complaint.
pub fn run(
    host: &mut ContainerHost,
    program: &str,
    args: &[String],
    stdin: &str,
) -> Result<String, String> {
    let (options, mut paths): (Vec<&str>, Vec<&str>) =
        args.iter().map(String::as_str).partition(|arg| arg.starts_with('-'));
    let has = |letters: &[char]| options.iter().any(|option| option.contains(letters));
    let spec = &host.setting.spec;
    let target = if matches!(program, "cp" | "mv") { paths.pop() } else { None };
    if paths.is_empty() && program == "ls" {
        paths.push(".");
    } else if paths.is_empty() && program != "tee" {
        return Err("missing operand".into());
    }
    let mut printed = if program == "tee" { stdin.to_owned() } else { String::new() };
    for path in paths {
        let disk = &mut host.site.disk;
        let file = disk.read(spec, path);
        let done = match (program, file.as_deref().map_err(String::as_str)) {
            ("touch", Err(NO_SUCH_FILE)) => disk.write(spec, path, "", true),
            ("touch", _) => Ok(()),
            ("tee", _) => disk.write(spec, path, stdin, has(&['a'])),
            ("mkdir", Ok(_) | Err(IS_A_DIRECTORY)) if !has(&['p']) => Err("File exists".into()),
            ("mkdir", _) => disk.make_folder(spec, path),
            ("rm", Err(NO_SUCH_FILE)) if has(&['f']) => Ok(()),
            ("rm", Err(IS_A_DIRECTORY)) if has(&['r', 'R']) => disk.remove(spec, path),
            ("ls", Err(IS_A_DIRECTORY)) => {
                let names = disk.list(spec, path).unwrap_or_default();
                printed.extend(names.iter().flat_map(|name| [name, "\n"]));
                Ok(())
            }
            ("cp" | "mv", Err(IS_A_DIRECTORY)) => Err("copying a folder is not simulated".into()),
            (_, Err(_)) if path.contains('*') => Err("patterns are not simulated".into()),
            (_, Err(reason)) => Err(reason.into()),
            ("rm", _) => disk.remove(spec, path),
            ("ls", _) => {
                printed.extend([path, "\n"]);
                Ok(())
            }
            (_, Ok(text)) => {
                let mut target = target.unwrap_or_default().to_owned();
                if target.ends_with('/') || disk.list(spec, &target).is_some() {
                    target.extend(["/", path.rsplit('/').next().unwrap_or(path)]);
                }
                // On a copy, so that a move that is refused loses nothing.
                let mut after = disk.clone();
                let moved = if program == "mv" { after.remove(spec, path) } else { Ok(()) };
                moved.and_then(|()| after.write(spec, &target, text, false)).map(|()| *disk = after)
            }
        };
        done.map_err(|reason| format!("{path}: {reason}"))?;
    }
    Ok(printed)
}

/// Whether this option of `tail` is `-f` or `-F`.
pub fn follows(option: &str) -> bool {
    option.starts_with('-') && option.contains(['f', 'F'])
}

pub fn tail(host: &ContainerHost, args: &[String], out: &mut Output) -> Progress<Wait> {
    let is_path = |arg: &&String| !arg.starts_with(['-', '+']) && arg.parse::<u64>().is_err();
    let path = args.iter().rfind(is_path).map_or("/dev/null", String::as_str);
    let text = host.read_file(path);
    if let Some(reason) = text.as_ref().err().filter(|_| path != "/dev/null") {
        out.stderr += &format!("tail: can't open '{path}': {reason}\n");
        // Only -F waits for the file to appear.
        if !args.iter().any(|arg| follows(arg) && arg.contains('F')) {
            return Progress::Done(1);
        }
    }
    let text = text.unwrap_or_default();
    let earlier = text.split_inclusive('\n').take(lines_passed_over(args, text.lines().count()));
    follow(host, path.into(), earlier.map(str::len).sum(), out)
}

/// `-n 3`, `-n3` and `-3` keep the last three lines, and `-n +3` begins at the third.
fn lines_passed_over(args: &[String], lines: usize) -> usize {
    let counts = args.iter().map(|arg| match arg.strip_prefix('-') {
        Some(option) => {
            option.trim_matches(|it: char| it.is_ascii_alphabetic() || "-=".contains(it))
        }
        None => arg,
    });
    match counts.filter_map(|it| Some((it.starts_with('+'), it.parse::<usize>().ok()?))).next_back()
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
    out: &mut Output,
) -> Progress<Wait> {
    let text = host.site.disk.peek(&host.setting.spec, &path).unwrap_or_default();
    out.stdout += text.get(shown..).unwrap_or(text);
    Progress::Waiting { wait: Wait::Following { path, shown: text.len() }, deadline_ms: None }
}
