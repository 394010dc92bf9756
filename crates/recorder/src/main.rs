//! Internal to Setpoint, with no promise of stability.
//!
//! The program behind `cargo xtask record`. It runs each scenario on a real control plane of its
//! own, and writes down what was printed or compares that with the file. Kubernetes' programs must
//! be on `PATH`.

mod api;
mod control_plane;
mod isolation;
mod options;
mod session;
mod shell;
mod stand_ins;

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use setpoint_tests::{Outcome, Transcript};

use crate::options::Options;

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args_os().skip(1));
    let result = match args.as_slice() {
        [only] if only == isolation::INSIDE => isolation::serve(),
        _ => Options::parse(&args).and_then(|options| play_all(&options)),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn play_all(options: &Options) -> Result<()> {
    let files = options.scenarios()?;
    isolation::check_machine()?;
    let (waiting, failures) = (Mutex::new(files.iter()), AtomicUsize::new(0));
    let next = || waiting.lock().ok()?.next();
    let work = || {
        while let Some(file) = next() {
            let start = Instant::now();
            match play(file, options.is_verifying) {
                Ok(word) => println!("{word} {} ({} s)", file.display(), start.elapsed().as_secs()),
                Err(error) => {
                    println!("FAILED {}\n{error:#}", file.display());
                    failures.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..options.jobs.get().min(files.len()) {
            scope.spawn(work);
        }
    });
    let failures = failures.into_inner();
    ensure!(failures == 0, "{failures} of {} scenarios failed", files.len());
    Ok(())
}

/// Gives a word for what became of the file, which is written only after a whole run.
fn play(file: &Path, is_verifying: bool) -> Result<&'static str> {
    let before = fs::read_to_string(file).context("could not read it")?;
    let transcript = Transcript::parse(&before).map_err(|why| anyhow!(why))?;
    let commands = Vec::from_iter(transcript.commands());
    ensure!(!commands.is_empty(), "it has no line that begins with `$ `");
    let printed = isolation::run(&commands)?;
    let outcomes =
        printed.iter().map(|(stdout, stderr, status)| Outcome { stdout, stderr, status: *status });
    if is_verifying {
        return transcript.check(outcomes).map(|()| "verified").map_err(|diff| anyhow!(diff));
    }
    let after = transcript.with(outcomes).map_err(|why| anyhow!(why))?.to_string();
    if after == before {
        return Ok("unchanged");
    }
    ensure!(fs::read_to_string(file)? == before, "it was edited meanwhile, and is left as it is");
    fs::write(file, after).context("could not write it")?;
    Ok("recorded")
}
