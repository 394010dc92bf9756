//! Builds the playground with Trunk.

mod assemble;
mod bundle;
mod modules;
mod rehearsal;

use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZeroU16;
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::print_sizes;
use crate::setup;
use crate::workspace::{CommandExt, Workspace, announce};
pub use assemble::{assemble, shipped_files};

const DEFAULT_PORT: u16 = 8080;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BuildProfile {
    #[default]
    Release,
    /// Quick to build, and many times the size.
    Debug,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ServeOptions {
    pub port: Option<NonZeroU16>,
    pub open: bool,
    pub release: bool,
}

pub fn serve(workspace: &Workspace, options: ServeOptions) -> Result<()> {
    let mut trunk = trunk(workspace, "serve", options.release)?;
    let port = match options.port {
        Some(port) => port.get(),
        None => free_port_from(DEFAULT_PORT)?,
    };
    trunk.args(["--address", "127.0.0.1", "--port", &port.to_string(), "--public-url", "/"]);
    // Trunk would otherwise print an address for every name in the hosts file.
    trunk.arg("--disable-address-lookup=true");
    // Without this, Trunk would overwrite the release in dist/, and add its reload script to it.
    trunk.arg("--dist").arg(workspace.root.join("target").join("serve"));
    if options.open {
        trunk.arg("--open");
    }
    announce(format!("Building, then serving at http://127.0.0.1:{port}/ (Ctrl+C stops)"));
    trunk.run()
}

pub fn dist(workspace: &Workspace, profile: BuildProfile) -> Result<()> {
    let mut trunk = trunk(workspace, "build", profile == BuildProfile::Release)?;
    if profile == BuildProfile::Release {
        match setup::browser(workspace) {
            Ok(_) => _ = trunk.env(rehearsal::SPLIT_VARIABLE, "true"),
            Err(error) => {
                eprintln!("warning: {error:#}");
                eprintln!("warning: going on without Chromium; the page works, but loads whole");
            }
        }
    }
    announce("Building the site");
    // Relative URLs let the site be hosted under any path.
    trunk.args(["--dist", "dist", "--public-url", "./"]).run()?;

    announce("The site is in dist/");
    print_sizes(&workspace.root.join("dist"))
}

pub fn screenshot(workspace: &Workspace) -> Result<()> {
    let browser = setup::browser(workspace)?;
    dist(workspace, BuildProfile::Release)?;
    announce("Retaking the pictures in docs/images");
    workspace
        .command("cargo run --package setpoint-browser-tests --example screenshot")
        .arg("docs/images")
        .envs(browser)
        .run()
}

fn trunk(workspace: &Workspace, verb: &str, release: bool) -> Result<Command> {
    let wasm = setup::wasm_toolchain(workspace)?;
    setup::trunk(workspace)?;
    setup::wasm_bindgen(workspace)?;
    setup::node_packages(workspace)?;

    let mut trunk = wasm.command(&format!("trunk {verb} --offline=true --skip-version-check"));
    // The convention is that any value turns colour off, but Trunk accepts only true and false.
    if std::env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    trunk.arg(format!("--release={release}"));
    Ok(trunk)
}

fn free_port_from(first: u16) -> Result<u16> {
    (first..=u16::MAX)
        .take(100)
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
        .with_context(|| format!("no port near {first} is free: choose one with --port"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_in_use_is_passed_over() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let taken = listener.local_addr().unwrap().port();
        assert_ne!(free_port_from(taken).ok(), Some(taken));
    }
}
