//! Internal to Setpoint, with no promise of stability.
//!
//! What the fuzz targets share: a cluster to try commands on, and a shell without one.

use std::collections::BTreeMap;

use setpoint::{OPENING_SCENE, Origin, Run};
use setpoint_api::{Value, json};
use setpoint_script::{Host, Output, Progress, Shell, parse};

thread_local! {
    static OPENED: Run = {
        let mut run = Run::new(1);
        run.execute(OPENING_SCENE);
        run
    };
    static DEPLOYMENT: Value = {
        let outcomes = opened().execute("kubectl get deployment web -o json");
        json::parse(&outcomes[0].stdout).unwrap_or_default()
    };
}

/// A run with the playground's first scene.
pub fn opened() -> Run {
    OPENED.with(Run::clone)
}

/// That scene's Deployment, as it is stored.
pub fn deployment() -> Value {
    DEPLOYMENT.with(Value::clone)
}

/// Gives the command, lets the controllers begin to react, and draws the result.
pub fn play(run: &mut Run, command: &str) {
    const INSTANTS: u32 = 12;
    run.submit(command, Origin::Typed);
    for _ in 0..INSTANTS {
        run.advance(run.ms_to_next_event().unwrap_or(0));
    }
    run.interrupt();
    run.view();
}

/// Runs a script with only the shell's own programs, and gives what it printed.
pub fn run_shell(script: &str) -> Output {
    const WAKINGS: u32 = 10;
    let (mut shell, mut host, mut out) = (Shell::default(), Files::default(), Output::default());
    for statement in parse(script) {
        shell.start(&statement, &mut host, &mut out);
        for _ in 0..WAKINGS {
            let Some(wake_ms) = shell.wake_ms() else { break };
            host.now_ms = wake_ms;
            shell.resume(&mut host, &mut out);
        }
        shell.interrupt();
    }
    out
}

#[derive(Default)]
struct Files {
    now_ms: u64,
    texts: BTreeMap<String, String>,
}

impl Host for Files {
    type Wait = ();

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn programs(&self) -> &[&str] {
        &[]
    }

    fn start(&mut self, _: &str, _: &[String], _: &str, _: &mut Output) -> Progress<()> {
        Progress::Done(0)
    }

    fn resume(&mut self, (): (), _: &str, _: &mut Output) -> Progress<()> {
        Progress::Done(0)
    }

    fn read_file(&self, path: &str) -> Result<String, String> {
        self.texts.get(path).cloned().ok_or_else(|| "No such file or directory".into())
    }

    fn create_file(&mut self, path: &str) -> Result<(), String> {
        self.texts.insert(path.into(), String::new());
        Ok(())
    }

    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.texts.entry(path.into()).or_default().push_str(text);
        Ok(())
    }
}
