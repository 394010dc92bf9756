//! `setpoint check`: tries to break a controller's script.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use setpoint::Run;
use setpoint::check::{Check, Hazard, Plan};

use crate::disk;

#[derive(clap::Args)]
pub struct Arguments {
    /// The controller, a .rhai file
    script: PathBuf,

    /// A file of commands that make what it is to reconcile, or - for standard input
    #[arg(long, value_name = "FILE")]
    setup: PathBuf,

    /// What must hold once things are calm, or throughout if it begins with `never` or `always`. May be repeated
    #[arg(long)]
    goal: Vec<String>,

    /// How many histories to try
    #[arg(long, value_name = "N", default_value_t = Plan::default().histories, value_parser = clap::value_parser!(u32).range(1..))]
    histories: u32,

    /// Only these may happen: meddling, lag, restarts, errors, lost-replies
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    hazards: Vec<Hazard>,

    /// Write the history that breaks it to this file, as a script for `setpoint run`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub fn run(mut run: Run, arguments: Arguments) -> io::Result<u8> {
    let Arguments { script, setup, goal: goals, histories, hazards, save } = arguments;
    let mut plan = Plan::default();
    plan.histories = histories;
    if !hazards.is_empty() {
        plan.hazards = hazards;
    }
    for goal in &goals {
        let to_error =
            |reason| io::Error::other(format!("--goal {}: {reason}", setpoint::quote(goal)));
        plan.add_goal(goal, goal).map_err(to_error)?;
    }
    let source = disk::read_text(&script)?;
    if let Some(failed) =
        run.execute(&disk::read_text(&setup)?).iter().find(|outcome| outcome.status != 0)
    {
        let file = setup.display();
        let command = failed.command.lines().next().unwrap_or_default();
        return Err(io::Error::other(format!(
            "{file}: `{command}` failed: {}",
            failed.stderr.trim_end()
        )));
    }
    let file = script.file_name().unwrap_or_default().to_string_lossy();
    let mut check = Check::new(&run, &file, &source, &plan).map_err(io::Error::other)?;
    check.proceed(&mut || false);
    let Some(counterexample) = check.counterexample() else {
        let plural = if histories == 1 { "history" } else { "histories" };
        writeln!(io::stdout(), "{file} survived {histories} {plural}.")?;
        return Ok(0);
    };
    let number = check.progress().survived + 1;
    writeln!(io::stdout(), "History {number} breaks {file}. At its shortest:\n\n{counterexample}")?;
    if let Some(path) = save {
        fs::write(&path, counterexample.run.to_script())
            .map_err(|error| disk::with_path(&path, &error))?;
    }
    Ok(1)
}
