//! Internal to Setpoint, with no promise of stability.
//!
//! `cargo xtask`: each task installs the tools that it needs, then does its job.

mod bench;
mod checks;
mod files;
mod fuzz;
mod lessons;
mod package;
mod record;
mod setup;
mod site;
mod split;
mod task;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;

use crate::site::Profile;
use crate::task::{Task, USAGE};
use crate::workspace::Workspace;

fn main() -> ExitCode {
    let args: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let task = match Task::parse(&args) {
        Ok(task) => task,
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match perform(task) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Help => {
            println!("{USAGE}");
            Ok(())
        }
        Task::Serve(options) => site::serve(&Workspace::open()?, options),
        Task::Dist => site::dist(&Workspace::open()?, Profile::Release),
        Task::Package(options) => package::package(&Workspace::open()?, &options),
        Task::Assemble => site::assemble(&Workspace::open()?),
        Task::Bench(parts) => bench::run(&Workspace::open()?, &parts),
        Task::Fuzz(options) => fuzz::fuzz(&Workspace::open()?, &options),
        Task::Screenshot => site::screenshot(&Workspace::open()?),
        Task::Record(args) => record::record(&Workspace::open()?, &args),
        Task::Check { stages, filter } => checks::run(&Workspace::open()?, &stages, &filter),
    }
}
