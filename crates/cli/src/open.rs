//! `setpoint open`: a saved run, or a link to one.

use std::io::{self, Write};
use std::path::Path;

use setpoint::{Run, SavedRun};

use crate::print::print_text;
use crate::{disk, prompt};

pub fn resume(source: &Path) -> io::Result<u8> {
    let mut run = replay(source)?;
    for entry in run.transcript() {
        writeln!(io::stdout(), "{}{}", prompt::prompt(entry.at_ms), entry.command.trim_end())?;
        print_text(&entry.stdout, &entry.stderr, &entry.notices)?;
        if !entry.stdout.is_empty() && !entry.stdout.ends_with('\n') {
            writeln!(io::stdout())?;
        }
    }
    // Only now, so that the replay read no file of this machine.
    run.mount(disk::WorkingDirectory);
    prompt::start(run)
}

pub fn export(source: &Path) -> io::Result<u8> {
    io::stdout().write_all(replay(source)?.to_script().as_bytes())?;
    Ok(0)
}

fn replay(source: &Path) -> io::Result<Run> {
    let text = match source.to_str() {
        Some(link) if SavedRun::is_link(link) && !source.exists() => link.to_owned(),
        _ => disk::read_text(source)?,
    };
    let opened = SavedRun::parse(&text).and_then(|saved| saved.replay().finish());
    let opened = opened.map_err(io::Error::other)?;
    if let Some(departure) = opened.departure {
        writeln!(io::stderr(), "note: {departure}")?;
    }
    Ok(opened.run)
}
