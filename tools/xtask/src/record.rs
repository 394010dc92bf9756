//! `cargo xtask record`: fetches Kubernetes, and hands over to `tools/recorder`.
//!
//! The recorder is a separate program, so that no other task waits for its dependencies to compile.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::setup::install_from_conda_forge;
use crate::workspace::{CommandExt, Workspace};

const KUBERNETES_VERSION: &str = "1.34.3";
const PROGRAMS: [&str; 5] =
    ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];

/// The programs that must be installed already, each with its Debian package.
const SYSTEM_TOOLS: [(&str, &str); 4] =
    [("bash", "bash"), ("ip", "iproute2"), ("openssl", "openssl"), ("unshare", "util-linux")];

pub fn record(workspace: &Workspace, args: &[String]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "recording needs Linux, for its network namespaces");
    // Each version has its own folder, first on `PATH`, so that the user's kubectl is never used.
    let prefix = workspace.cache.join(format!("kubernetes-{KUBERNETES_VERSION}"));
    let workspace = workspace.with_prefix(&prefix)?;
    for (program, package) in SYSTEM_TOOLS {
        let advice = || format!("`{program}` is not on PATH. On Debian it is in `{package}`");
        workspace.find(program).with_context(advice)?;
    }
    install(&workspace, &prefix)?;
    workspace
        .command("cargo run --quiet --package recorder --manifest-path")
        .arg(workspace.root.join("Cargo.toml"))
        .arg("--")
        .args(args)
        .current_dir(env::current_dir()?)
        .run()
}

fn install(workspace: &Workspace, prefix: &Path) -> Result<()> {
    let missing = || PROGRAMS.into_iter().find(|name| !prefix.join("bin").join(name).exists());
    if missing().is_some() {
        let [server, client] =
            ["server", "client"].map(|part| format!("kubernetes-{part}={KUBERNETES_VERSION}"));
        install_from_conda_forge(workspace, prefix, &[&server, &client, "etcd"])
            .context("could not install Kubernetes")?;
    }
    missing().map_or(Ok(()), |name| bail!("the packages have no `{name}`"))
}
