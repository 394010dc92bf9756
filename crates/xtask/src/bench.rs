//! `cargo xtask bench`: every figure in docs/performance.md. No test depends on them, but for size.

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::site::{self, Profile};
use crate::workspace::{Run, Workspace, announce};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Size,
    Peer,
    Frames,
    Scale,
    Soak,
    Seek,
}

impl Part {
    pub const ALL: [Part; 6] =
        [Part::Size, Part::Peer, Part::Frames, Part::Scale, Part::Soak, Part::Seek];

    pub fn named(name: &str) -> Result<Part> {
        let found = Part::ALL.into_iter().find(|part| part.name() == name);
        found.with_context(|| format!("there is no benchmark `{name}`"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Part::Size => "size",
            Part::Peer => "peer",
            Part::Frames => "frames",
            Part::Scale => "scale",
            Part::Soak => "soak",
            Part::Seek => "seek",
        }
    }

    fn needs_site(self) -> bool {
        matches!(self, Part::Size | Part::Peer | Part::Frames)
    }

    fn run(self, workspace: &Workspace) -> Result<()> {
        let in_browser = |verb: &str, target: &str| {
            let package = "--locked --package setpoint-browser-tests --features chromium";
            let mut command = workspace.command(&format!("cargo {verb} {package} {target}"));
            command.envs(setup::browser(workspace)?).run()
        };
        match self {
            Part::Size => in_browser("test", "--test playground -- --nocapture than_the_budget"),
            Part::Frames => in_browser("run", "--example frames"),
            Part::Peer => {
                let folder = workspace.root.join("bench");
                setup::npm(workspace)?
                    .args(["install", "--no-package-lock"])
                    .current_dir(folder)
                    .run()?;
                workspace.command("node bench/compare.mjs dist").run()
            }
            Part::Scale | Part::Soak | Part::Seek => workspace
                .command("cargo bench --locked --package setpoint-tests --bench figures --")
                .arg(self.name())
                .run(),
        }
    }
}

/// Runs every part, even after one has missed its goal.
pub fn run(workspace: &Workspace, parts: &[Part]) -> Result<()> {
    if parts.iter().any(|part| part.needs_site()) {
        setup::node(workspace)?;
        site::dist(workspace, Profile::Release)?;
    }
    let mut missed = Vec::new();
    for part in parts {
        announce(format!("Benchmark: {}", part.name()));
        if let Err(error) = part.run(workspace) {
            eprintln!("error: {error:#}");
            missed.push(part.name());
        }
    }
    ensure!(missed.is_empty(), "these failed, or missed a goal: {}", missed.join(" "));
    Ok(())
}
