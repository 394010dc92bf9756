//! The checkout, the tool cache, and how programs are started in them.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::rc::Rc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

/// Tells the user what is about to take time.
pub fn announce(step: impl std::fmt::Display) {
    eprintln!("\n==> {step}");
}

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    pub cache: PathBuf,
    /// The `PATH` for child processes: the cache's `bin` folders, then the user's `PATH`.
    search_path: OsString,
    shared_target: Option<Rc<SharedTargetDir>>,
}

impl Workspace {
    pub fn open() -> Result<Workspace> {
        let package = env_path("CARGO_MANIFEST_DIR").context("start this with `cargo xtask`")?;
        let root = package.ancestors().nth(2).context("xtask is not in tools/")?.to_owned();
        let cache = env_path("SETPOINT_CACHE")
            .or_else(|| Some(dirs::cache_dir()?.join("setpoint")))
            .context("this account has no cache folder: set SETPOINT_CACHE to one")?;
        let cache = path::absolute(cache)?;

        let in_ci = env::var("CI").is_ok_and(|value| value == "true");
        let shared_target = (in_ci && env_path("CARGO_TARGET_DIR").is_none())
            .then(|| SharedTargetDir::acquire(cache.join("target"), &root).map(Rc::new))
            .transpose()
            .context("could not prepare the build directory in the cache")?;

        let search_path = env::var_os("PATH").unwrap_or_default();
        let workspace = Workspace { root, cache, search_path, shared_target };
        workspace.with_prefix(&workspace.conda_prefix())?.with_prefix(&workspace.cargo_prefix())
    }

    /// Where `cargo install` puts tools.
    pub fn cargo_prefix(&self) -> PathBuf {
        self.cache.join("tools")
    }

    /// Where micromamba puts tools.
    pub fn conda_prefix(&self) -> PathBuf {
        self.cache.join("conda")
    }

    /// Returns a copy of the workspace with the programs under `prefix` first on its `PATH`.
    pub fn with_prefix(&self, prefix: &Path) -> Result<Workspace> {
        let mut folders = vec![prefix.join("bin")];
        if cfg!(windows) {
            folders.push(prefix.join("Library").join("bin"));
        }
        folders.extend(env::split_paths(&self.search_path));
        let search_path = env::join_paths(folders)
            .with_context(|| format!("{} cannot be put on PATH", prefix.display()))?;
        Ok(Workspace { search_path, ..self.clone() })
    }

    pub fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, Some(&self.search_path), &self.root).ok()
    }

    /// Builds a command that runs at the top of the checkout. `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.program(words.next().unwrap_or_default());
        command.args(words);
        command
    }

    /// Like [`command`](Self::command), for a program whose path may contain spaces.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PATH", &self.search_path);
        for (name, _) in env::vars_os().filter(|(name, _)| is_set_by_cargo_run(name)) {
            command.env_remove(name);
        }
        if let Some(target) = &self.shared_target {
            command.env("CARGO_TARGET_DIR", &target.path).env("CARGO_INCREMENTAL", "0");
            // CI needs no debug info: nobody attaches a debugger, and a failed test still prints
            // its line.
            command.env("CARGO_PROFILE_DEV_DEBUG", "0");
        }
        command
    }
}

/// Reads a path from an environment variable. An empty value counts as unset.
pub fn env_path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Whether `cargo run` set this variable for xtask itself. If passed on, such variables make build
/// scripts rerun, and override `PATH`.
fn is_set_by_cargo_run(variable: &OsStr) -> bool {
    let name = variable.to_string_lossy();
    name == "CARGO" || name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
}

/// A build directory that outlives the checkout, so that CI compiles dependencies only once.
struct SharedTargetDir {
    path: PathBuf,
    _lock: File,
}

impl SharedTargetDir {
    /// Locks the directory. Cargo compares modification times, and would mistake another checkout's
    /// later build for this one's. So only one checkout uses it at a time, and each first touches
    /// its own sources.
    fn acquire(path: PathBuf, checkout: &Path) -> io::Result<SharedTargetDir> {
        fs::create_dir_all(&path)?;
        let lock = File::create(path.join("xtask.lock"))?;
        if lock.try_lock().is_err() {
            announce(format!("Waiting for another run to finish with {}", path.display()));
            lock.lock()?;
        }
        mark_sources_changed(checkout)?;
        Ok(SharedTargetDir { path, _lock: lock })
    }
}

fn mark_sources_changed(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let path = entry.path();
        let generated = name == "target" || name == "dist" || name == "node_modules";
        if entry.file_type()?.is_dir() && !generated && name != ".git" {
            mark_sources_changed(&path)?;
        } else if path.extension() == Some(OsStr::new("rs")) {
            File::options().write(true).open(path)?.set_modified(SystemTime::now())?;
        }
    }
    Ok(())
}

/// Ways to run a command, with errors that say which command it was.
pub trait CommandExt {
    /// Runs the command with its output shown.
    fn run(&mut self) -> Result<()>;
    /// Runs the command with its output shown, and also returns its standard output.
    fn run_and_capture(&mut self) -> Result<String>;
    /// Runs the command silently, and returns its trimmed standard output. Returns `None` if the
    /// program is missing or fails.
    fn try_output(&mut self) -> Option<String>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status =
            self.status().with_context(|| format!("could not start `{}`", command_line(self)))?;
        ensure_success(self, status)
    }

    fn run_and_capture(&mut self) -> Result<String> {
        let started = self.stdout(Stdio::piped()).spawn();
        let mut child =
            started.with_context(|| format!("could not start `{}`", command_line(self)))?;
        let stdout = child.stdout.take().context("its output was not captured")?;
        let mut copy = String::new();
        for bytes in BufReader::new(stdout).split(b'\n') {
            let text = String::from_utf8_lossy(&bytes?).into_owned() + "\n";
            print!("{text}");
            copy.push_str(&text);
        }
        ensure_success(self, child.wait()?)?;
        Ok(copy)
    }

    fn try_output(&mut self) -> Option<String> {
        let output = self.output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

fn ensure_success(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` failed ({status})", command_line(command));
    Ok(())
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}
