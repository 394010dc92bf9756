//! `cargo xtask bench`: measures every figure in docs/reference/performance.md. Only the download
//! size is also checked by a test.

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::site::{self, BuildProfile};
use crate::workspace::{CommandExt, Workspace, announce};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Benchmark {
    Size,
    Peer,
    Frames,
    Scale,
    Soak,
    Seek,
}

impl Benchmark {
    pub const ALL: [Benchmark; 6] = [
        Benchmark::Size,
        Benchmark::Peer,
        Benchmark::Frames,
        Benchmark::Scale,
        Benchmark::Soak,
        Benchmark::Seek,
    ];

    pub fn from_name(name: &str) -> Result<Benchmark> {
        let found = Benchmark::ALL.into_iter().find(|benchmark| benchmark.name() == name);
        found.with_context(|| format!("there is no benchmark `{name}`"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Benchmark::Size => "size",
            Benchmark::Peer => "peer",
            Benchmark::Frames => "frames",
            Benchmark::Scale => "scale",
            Benchmark::Soak => "soak",
            Benchmark::Seek => "seek",
        }
    }

    fn needs_site(self) -> bool {
        matches!(self, Benchmark::Size | Benchmark::Peer | Benchmark::Frames)
    }

    fn run(self, workspace: &Workspace) -> Result<()> {
        let in_browser = |verb: &str, target: &str| {
            let package = "--locked --package setpoint-browser-tests --features chromium";
            let mut command = workspace.command(&format!("cargo {verb} {package} {target}"));
            command.envs(setup::browser(workspace)?).run()
        };
        match self {
            Benchmark::Size => {
                in_browser("test", "--test playground -- --nocapture than_the_budget")
            }
            Benchmark::Frames => in_browser("run", "--example frames"),
            Benchmark::Peer => {
                let folder = workspace.root.join("bench");
                setup::npm(workspace)?
                    .args(["install", "--no-package-lock"])
                    .current_dir(folder)
                    .run()?;
                workspace.command("node bench/compare.mjs dist").run()
            }
            Benchmark::Scale | Benchmark::Soak | Benchmark::Seek => workspace
                .command("cargo bench --locked --package setpoint-tests --bench figures --")
                .arg(self.name())
                .run(),
        }
    }
}

/// Runs every benchmark, even after one has missed its goal.
pub fn run(workspace: &Workspace, benchmarks: &[Benchmark]) -> Result<()> {
    if benchmarks.iter().any(|benchmark| benchmark.needs_site()) {
        setup::node(workspace)?;
        site::dist(workspace, BuildProfile::Release)?;
    }
    let mut missed = Vec::new();
    for benchmark in benchmarks {
        announce(format!("Benchmark: {}", benchmark.name()));
        if let Err(error) = benchmark.run(workspace) {
            eprintln!("error: {error:#}");
            missed.push(benchmark.name());
        }
    }
    ensure!(missed.is_empty(), "these failed, or missed a goal: {}", missed.join(" "));
    Ok(())
}
