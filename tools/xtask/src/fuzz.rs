//! `cargo xtask fuzz`: runs the targets in `fuzz/`, seeded with the repository's own examples.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::workspace::{CommandExt, Workspace, announce};

/// The code forbids `unsafe`, so a sanitizer has nothing to find. Without one, fuzzing works on
/// stable Rust.
const FUZZ_COMMAND: &str = "cargo fuzz run --sanitizer none --debug-assertions --features targets \
                    --codegen-units 16";

/// Files and folders of transcripts, whose `$` lines are used as seed commands.
const TRANSCRIPTS: [&str; 2] = ["tests/conformance", "crates/shell/tests/shell/bash.txt"];

#[derive(Debug, PartialEq)]
pub struct FuzzOptions {
    pub seconds: u32,
    /// The targets to run. Empty means all of them.
    pub targets: Vec<String>,
}

pub fn fuzz(workspace: &Workspace, options: &FuzzOptions) -> Result<()> {
    setup::cargo_fuzz(workspace)?;
    let listed =
        workspace.command("cargo fuzz list").try_output().context("fuzz/ has no targets")?;
    let known: Vec<String> = listed.lines().map(str::to_owned).collect();
    for target in &options.targets {
        ensure!(known.contains(target), "there is no target `{target}`: {}", known.join(" "));
    }
    for target in if options.targets.is_empty() { &known } else { &options.targets } {
        announce(format!("Fuzzing {target} for {} s", options.seconds));
        let corpus = workspace.root.join("fuzz/corpus").join(target);
        fs::create_dir_all(&corpus)?;
        for (number, seed) in seeds(&workspace.root, target)?.iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed)?;
        }
        workspace
            .command(&format!(
                "{FUZZ_COMMAND} {target} -- -timeout=20 -max_len=4096 -print_final_stats=1"
            ))
            .arg(format!("-max_total_time={}", options.seconds))
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
            .run()?;
    }
    Ok(())
}

fn seeds(root: &Path, target: &str) -> Result<BTreeSet<String>> {
    let texts = |paths: &[&str]| -> Result<Vec<String>> {
        let files = paths.iter().flat_map(|path| files_in(root.join(path)));
        files.map(|file| Ok(fs::read_to_string(file)?)).collect()
    };
    let commands: Vec<String> =
        texts(&TRANSCRIPTS)?.iter().flat_map(|text| commands(text)).collect();
    let after = |markers: &[&str]| {
        let pieces =
            |marker| commands.iter().flat_map(move |command| command.split(marker).skip(1));
        markers.iter().copied().flat_map(pieces).map(first_word).collect()
    };
    let lessons = texts(&["lessons"])?;
    let lesson_lines = lessons.iter().flat_map(|lesson| lesson.lines()).map(str::to_owned);
    Ok(match target {
        "shell" => commands.into_iter().filter(|command| !command.contains("kubectl")).collect(),
        "kubectl" => {
            let lines = commands.iter().cloned().chain(lesson_lines);
            let lines =
                lines.filter(|line| line.starts_with("kubectl ") || line.starts_with("sim "));
            lines.filter(|line| !line.contains('\n')).map(|line| line.replace('\'', "")).collect()
        }
        "manifest" | "yaml" => {
            let body = |command: &String| {
                Some(command.split_once('\n')?.1.strip_suffix("EOF")?.to_owned())
            };
            commands.iter().filter_map(body).collect()
        }
        "patch" => after(&[" -p ", " -p="]),
        "pattern" => after(&["grep ", "grep -E ", "grep -oE "]),
        "jsonpath" => after(&["jsonpath=", "--sort-by="]),
        "selector" => after(&[" -l ", "--selector="]),
        "quantity" => after(&["cpu: ", "memory: ", "storage: "]),
        "schedule" => after(&["schedule: ", "--schedule=", "--timeout=", "Timestamp: "]),
        "goal" => lesson_lines.filter(|line| line.contains(") ") && line.contains("==")).collect(),
        "lesson" => texts(&["lessons", "crates/course/tests/lessons"])?.into_iter().collect(),
        "link" => texts(&["crates/run/tests/history/version-1.link"])?.into_iter().collect(),
        "saved_run" => texts(&["crates/run/tests/history/version-1.json"])?.into_iter().collect(),
        _ => BTreeSet::new(),
    })
}

/// Lists the files at or under a path, except Rust sources.
fn files_in(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files_in(entry.path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => Vec::new(),
        Err(_) => vec![path],
    }
}

fn commands(transcript: &str) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    for line in transcript.lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            commands.push(command.to_owned());
        } else if let (Some(more), Some(command)) = (line.strip_prefix("> "), commands.last_mut()) {
            command.extend(["\n", more]);
        }
    }
    commands
}

/// Returns the first shell word, without its quotes.
fn first_word(text: &str) -> String {
    let word = match text.chars().next() {
        Some(quote @ ('\'' | '"')) => text.split(quote).nth(1),
        _ => text.split_whitespace().next(),
    };
    word.unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_has_seeds() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        for entry in fs::read_dir(root.join("fuzz/targets")).unwrap() {
            let path = entry.unwrap().path();
            let target = path.file_stem().unwrap().to_str().unwrap();
            assert!(!seeds(&root, target).unwrap().is_empty(), "{target}");
        }
    }
}
