//! Tests of the shell, on a host that has a clock, files and one program that blocks.

mod blocking;
mod language;
mod limits;

use std::collections::BTreeMap;

use setpoint_shell::{ProgramProgress, Shell, ShellHost, ShellOutput, parse};

/// `gate` prints "waiting", and blocks until the test opens it. `args` shows how it was called.
#[derive(Clone, Default)]
struct TestHost {
    now_ms: u64,
    is_open: bool,
    gates_started: u32,
    files: BTreeMap<String, String>,
}

impl ShellHost for TestHost {
    type Wait = ();

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn programs(&self) -> &[&str] {
        &["gate", "args"]
    }

    fn start(
        &mut self,
        program: &str,
        args: &[String],
        stdin: &str,
        out: &mut ShellOutput,
    ) -> ProgramProgress<()> {
        if program == "args" {
            out.stdout = args.join("|");
            return ProgramProgress::Done(0);
        }
        self.gates_started += 1;
        out.stdout += "waiting\n";
        self.resume((), stdin, out)
    }

    fn resume(&mut self, wait: (), _: &str, out: &mut ShellOutput) -> ProgramProgress<()> {
        if !self.is_open {
            return ProgramProgress::Waiting { wait, deadline_ms: None };
        }
        out.stdout += "through\n";
        ProgramProgress::Done(0)
    }

    fn read_file(&self, path: &str) -> Result<String, String> {
        self.files.get(path).cloned().ok_or("No such file or directory".into())
    }

    fn create_file(&mut self, path: &str) -> Result<(), String> {
        self.files.insert(path.into(), String::new());
        Ok(())
    }

    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.files.entry(path.into()).or_default().push_str(text);
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Terminal {
    shell: Shell<()>,
    host: TestHost,
    out: ShellOutput,
    statuses: Vec<u8>,
}

impl Terminal {
    fn start(&mut self, line: &str) -> Option<u8> {
        self.shell.start(&parse(line)[0], &mut self.host, &mut self.out)
    }

    fn resume(&mut self) -> Option<u8> {
        self.shell.resume(&mut self.host, &mut self.out)
    }
}

/// Runs a whole script, moving the clock whenever it blocks.
fn run(script: &str) -> Terminal {
    let mut terminal = Terminal::default();
    for statement in parse(script) {
        let mut status = terminal.shell.start(&statement, &mut terminal.host, &mut terminal.out);
        while let Some(wake_ms) = terminal.shell.wake_ms() {
            terminal.host.now_ms = wake_ms;
            status = terminal.resume();
        }
        terminal.statuses.extend(status);
    }
    terminal
}
