//! Seeds each bug of `mutants.txt` into a copy of the source, and runs the sweep until it is
//! caught.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use setpoint_sweep::mutants::{self, repository};

const SEEDS: &str = "0..2000";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let copy = repository().join("target/mutants");
    copy_source(&copy)?;
    let mut survivors = 0;
    for mutant in mutants::all() {
        let file = copy.join(mutant.file);
        let source = fs::read_to_string(&file)?;
        fs::write(&file, mutant.apply(&source)?)?;
        let report = sweep(&copy);
        fs::write(&file, source)?;
        let report = report?;
        survivors += u8::from(report.is_empty());
        let finding = Vec::from_iter(report.lines().take(2)).join("\n");
        println!("{}\n{}\n", mutant.title, if report.is_empty() { "NOT CAUGHT" } else { &finding });
    }
    Ok(survivors.into())
}

/// Copies the tracked files. Unchanged files are not rewritten, so that a second run rebuilds
/// little. Files of an earlier copy that have since been moved or deleted are removed.
fn copy_source(copy: &Path) -> Result<(), Box<dyn Error>> {
    let listing = Command::new("git").arg("ls-files").current_dir(repository()).output()?;
    if !listing.status.success() {
        return Err(String::from_utf8_lossy(&listing.stderr).into());
    }
    let tracked = String::from_utf8(listing.stdout)?;
    let record = copy.join("copied-files.txt");
    for name in fs::read_to_string(&record).unwrap_or_default().lines() {
        let target = copy.join(name);
        if target.exists() && tracked.lines().all(|kept| kept != name) {
            fs::remove_file(target)?;
        }
    }
    fs::create_dir_all(copy)?;
    fs::write(record, &tracked)?;
    for name in tracked.lines() {
        let bytes = fs::read(repository().join(name))?;
        let target = copy.join(name);
        if fs::read(&target).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(target.parent().unwrap_or(copy))?;
            fs::write(target, bytes)?;
        }
    }
    Ok(())
}

/// Runs the sweep in the copy, and returns the report of its first failure, or "" if all pass.
fn sweep(copy: &Path) -> Result<String, Box<dyn Error>> {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--package", "setpoint-sweep", "--target-dir", "target"])
        .args(["--", SEEDS, "--first-failure"])
        .current_dir(copy)
        .stderr(Stdio::inherit())
        .output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(String::from_utf8(output.stdout)?),
        _ => Err("the sweep did not build, or did not run to its end".into()),
    }
}
