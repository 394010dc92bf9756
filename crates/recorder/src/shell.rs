//! One bash for a whole scenario, so that variables and files last from command to command.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Child;

use anyhow::{Context, Result};

use crate::control_plane::ControlPlane;

/// A command's standard output, standard error and exit status.
pub type Printed = (String, String, u8);

pub struct Shell {
    bash: Child,
    /// Where the shell's `sim` function sends its words, and waits for them to be carried out.
    sim: TcpListener,
    results: PathBuf,
}

impl Shell {
    pub fn start(plane: &ControlPlane, commands: &[String]) -> Result<Shell> {
        let sim = TcpListener::bind("127.0.0.1:0")?;
        sim.set_nonblocking(true)?;
        let mut script = format!(
            "sim() {{ {{ echo \"$*\" >&3; read -r _ <&3; }} 3<>/dev/tcp/127.0.0.1/{}; }}\ncd work\n",
            sim.local_addr()?.port()
        );
        for (at, command) in commands.iter().enumerate() {
            let to = format!("~/results/{at}");
            script += &format!("{{ {command}\n}} >{to}.out 2>{to}.err\necho $? >{to}.status\n");
        }
        let results = plane.home().join("results");
        fs::create_dir(&results)?;
        fs::create_dir(plane.home().join("work"))?;
        fs::write(plane.home().join("scenario"), script)?;
        let complaints = File::create(results.join("bash"))?;
        let mut bash = plane.command("bash");
        bash.arg("scenario").stdout(complaints.try_clone()?).stderr(complaints);
        Ok(Shell { bash: bash.spawn().context("could not start `bash`")?, sim, results })
    }

    pub fn is_done(&mut self) -> Result<bool> {
        Ok(self.bash.try_wait()?.is_some())
    }

    /// If a `sim` command is waiting, has it carried out and lets the shell go on.
    pub fn serve_sim(&self, carry_out: impl FnOnce(&[&str]) -> Result<()>) -> Result<()> {
        let mut stream = match self.sim.accept() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            accepted => accepted?.0,
        };
        let mut line = String::new();
        BufReader::new(&stream).read_line(&mut line)?;
        let words = Vec::from_iter(line.split_whitespace());
        carry_out(&words).with_context(|| format!("sim {}", words.join(" ")))?;
        Ok(writeln!(stream)?)
    }

    pub fn printed(&self, commands: &[String]) -> Result<Vec<Printed>> {
        let read = |name: &str| -> Result<String> {
            Ok(String::from_utf8_lossy(&fs::read(self.results.join(name))?).into_owned())
        };
        let complaints = read("bash")?;
        let printed = |(at, command): (usize, &String)| {
            let status = read(&format!("{at}.status")).ok().with_context(|| {
                let command = command.lines().next().unwrap_or_default();
                format!("the shell ended at `{command}`\n{complaints}")
            })?;
            Ok((read(&format!("{at}.out"))?, read(&format!("{at}.err"))?, status.trim().parse()?))
        };
        commands.iter().enumerate().map(printed).collect()
    }
}
