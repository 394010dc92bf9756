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
mod task;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;

use crate::task::{Subcommand, USAGE};
use crate::workspace::Workspace;

fn main() -> ExitCode {
    let args: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let task = match Subcommand::parse(&args) {
        Ok(task) => task,
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match run_subcommand(task) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_subcommand(task: Subcommand) -> Result<()> {
    match task {
        Subcommand::Help => {
            println!("{USAGE}");
            Ok(())
        }
        Subcommand::Serve(options) => site::serve(&Workspace::open()?, options),
        Subcommand::Dist(profile) => site::dist(&Workspace::open()?, profile),
        Subcommand::Package(options) => package::package(&Workspace::open()?, &options),
        Subcommand::Assemble => site::assemble_for_trunk(&Workspace::open()?),
        Subcommand::Bench(parts) => bench::run(&Workspace::open()?, &parts),
        Subcommand::Fuzz(options) => fuzz::fuzz(&Workspace::open()?, &options),
        Subcommand::Screenshot => site::screenshot(&Workspace::open()?),
        Subcommand::Record(args) => record::record(&Workspace::open()?, &args),
        Subcommand::Check { stages, filter } => checks::run(&Workspace::open()?, &stages, &filter),
    }
}
