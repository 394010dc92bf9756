//! Internal to Setpoint, with no promise of stability.
//!
//! The program behind `cargo xtask record`. It runs each scenario on a real control plane of its
//! own, and writes down what was printed or compares that with the file. Kubernetes' programs must
//! be on `PATH`.

mod api;
mod control_plane;
mod fakes;
mod isolation;
mod options;
mod process;
mod session;
mod shell;

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use setpoint_tests::{RawOutput, Transcript};

use crate::options::RecordOptions;

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args_os().skip(1));
    let result = match args.as_slice() {
        [only] if only == isolation::CHILD_FLAG => isolation::run_child(),
        _ => RecordOptions::parse(&args).and_then(|options| run_scenarios(&options)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_scenarios(options: &RecordOptions) -> Result<()> {
    let files = options.scenarios()?;
    isolation::check_namespaces()?;
    let pending = Mutex::new(files.iter());
    let failures = AtomicUsize::new(0);
    let next = || pending.lock().ok()?.next();
    let worker = || {
        while let Some(file) = next() {
            let start = Instant::now();
            match run_scenario(file, options.is_verifying) {
                Ok(status) => {
                    println!("{status} {} ({} s)", file.display(), start.elapsed().as_secs())
                }
                Err(error) => {
                    println!("FAILED {}\n{error:#}", file.display());
                    failures.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..options.jobs.get().min(files.len()) {
            scope.spawn(worker);
        }
    });
    let failures = failures.into_inner();
    ensure!(failures == 0, "{failures} of {} scenarios failed", files.len());
    Ok(())
}

/// Records or verifies one scenario, and returns the status word to print. The file is written only
/// after every command has run.
fn run_scenario(file: &Path, is_verifying: bool) -> Result<&'static str> {
    let before = fs::read_to_string(file).context("could not read it")?;
    let transcript = Transcript::parse(&before).map_err(|error| anyhow!(error))?;
    let commands = Vec::from_iter(transcript.commands());
    ensure!(!commands.is_empty(), "it has no line that begins with `$ `");
    let outputs = isolation::run(&commands)?;
    let outcomes = outputs.iter().map(|(stdout, stderr, status)| RawOutput {
        stdout,
        stderr,
        status: *status,
    });
    if is_verifying {
        return transcript.check(outcomes).map(|()| "verified").map_err(|diff| anyhow!(diff));
    }
    let after = transcript.with_outputs(outcomes).map_err(|error| anyhow!(error))?.to_string();
    if after == before {
        return Ok("unchanged");
    }
    ensure!(fs::read_to_string(file)? == before, "it was edited meanwhile, and is left as it is");
    fs::write(file, after).context("could not write it")?;
    Ok("recorded")
}
