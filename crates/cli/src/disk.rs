//! Reading real files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use setpoint::SavedRun;

const LIMIT_MIB: u64 = 32;
pub const LIMIT_BYTES: u64 = LIMIT_MIB << 20;

/// The real file system, as seen from where the program was started.
pub struct WorkingDirectory;

impl setpoint::Disk for WorkingDirectory {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        match File::open(path).and_then(read_bounded) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(reason(&error)),
        }
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        // A link to a folder does not count as one, so no loop of links is ever followed.
        let name = |entry: fs::DirEntry| {
            let slash = if entry.file_type().is_ok_and(|it| it.is_dir()) { "/" } else { "" };
            format!("{}{slash}", entry.file_name().to_string_lossy())
        };
        Some(fs::read_dir(path).ok()?.flatten().map(name).collect())
    }
}

/// The text of a file, or for `-` of standard input. An error names the file.
pub fn read_text(path: &Path) -> io::Result<String> {
    read_with(path, |source| read_bounded(source))
}

/// As [`read_text`], but what begins as a saved run may have any size.
pub fn read_saved_run(path: &Path) -> io::Result<String> {
    read_with(path, |source| {
        let mut bytes = Vec::new();
        source.take(LIMIT_BYTES + 1).read_to_end(&mut bytes)?;
        if check_size(&bytes).is_err() && SavedRun::is_file(&String::from_utf8_lossy(&bytes)) {
            source.read_to_end(&mut bytes)?;
        } else {
            check_size(&bytes)?;
        }
        Ok(bytes)
    })
}

fn read_with(path: &Path, read: fn(&mut dyn Read) -> io::Result<Vec<u8>>) -> io::Result<String> {
    let bytes = if path == Path::new("-") {
        read(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    let text = bytes.map_err(|error| reason(&error)).and_then(|bytes| setpoint::decode(&bytes));
    text.map_err(|reason| io::Error::other(format!("{}: {reason}", path.display())))
}

/// Reads to the end, unless that is too far off, as an endless pipe's is.
pub fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(LIMIT_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(&bytes)?;
    Ok(bytes)
}

pub fn check_size(bytes: &[u8]) -> io::Result<()> {
    if bytes.len() as u64 > LIMIT_BYTES {
        return Err(io::Error::other(format!(
            "the input is larger than the limit of {LIMIT_MIB} MiB"
        )));
    }
    Ok(())
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

/// The error, with the file that it is about.
pub fn error_at(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {}", path.display(), reason(error)))
}
