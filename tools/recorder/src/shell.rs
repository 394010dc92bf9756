//! Runs a whole scenario in one bash process, so that variables and files persist between commands.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Child;

use anyhow::{Context, Result};

use crate::control_plane::ControlPlane;

/// A command's standard output, standard error and exit status.
pub type CommandOutput = (String, String, u8);

pub struct Bash {
    bash: Child,
    /// The script's `sim` function sends its arguments to this socket, and blocks until it gets a
    /// reply.
    sim: TcpListener,
    results: PathBuf,
}

impl Bash {
    pub fn start(plane: &ControlPlane, commands: &[String]) -> Result<Bash> {
        let sim = TcpListener::bind("127.0.0.1:0")?;
        sim.set_nonblocking(true)?;
        let mut script = format!(
            "sim() {{ {{ echo \"$*\" >&3; read -r _ <&3; }} 3<>/dev/tcp/127.0.0.1/{}; }}\ncd work\n",
            sim.local_addr()?.port()
        );
        for (index, command) in commands.iter().enumerate() {
            let prefix = format!("~/results/{index}");
            script += &format!(
                "{{ {command}\n}} >{prefix}.out 2>{prefix}.err\necho $? >{prefix}.status\n"
            );
        }
        let results = plane.home().join("results");
        fs::create_dir(&results)?;
        fs::create_dir(plane.home().join("work"))?;
        fs::write(plane.home().join("scenario"), script)?;
        let bash_log = File::create(results.join("bash"))?;
        let mut bash = plane.command("bash");
        bash.arg("scenario").stdout(bash_log.try_clone()?).stderr(bash_log);
        Ok(Bash { bash: bash.spawn().context("could not start `bash`")?, sim, results })
    }

    pub fn is_done(&mut self) -> Result<bool> {
        Ok(self.bash.try_wait()?.is_some())
    }

    /// If a `sim` command is waiting, passes its arguments to `handle` and then lets the script
    /// continue.
    pub fn serve_sim(&self, handle: impl FnOnce(&[&str]) -> Result<()>) -> Result<()> {
        let mut stream = match self.sim.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            accepted => accepted?.0,
        };
        let mut line = String::new();
        BufReader::new(&stream).read_line(&mut line)?;
        let words = Vec::from_iter(line.split_whitespace());
        handle(&words).with_context(|| format!("sim {}", words.join(" ")))?;
        Ok(writeln!(stream)?)
    }

    pub fn outputs(&self, commands: &[String]) -> Result<Vec<CommandOutput>> {
        let read = |name: &str| -> Result<String> {
            Ok(String::from_utf8_lossy(&fs::read(self.results.join(name))?).into_owned())
        };
        let bash_log = read("bash")?;
        let read_output = |(index, command): (usize, &String)| {
            let status = read(&format!("{index}.status")).ok().with_context(|| {
                let command = command.lines().next().unwrap_or_default();
                format!("the shell ended at `{command}`\n{bash_log}")
            })?;
            Ok((
                read(&format!("{index}.out"))?,
                read(&format!("{index}.err"))?,
                status.trim().parse()?,
            ))
        };
        commands.iter().enumerate().map(read_output).collect()
    }
}
