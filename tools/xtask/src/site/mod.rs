//! Builds the site, and serves it during development.

mod assemble;
mod bundle;
mod editor;
mod modules;

use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZeroU16;

use anyhow::{Context, Result};

use crate::files::{list_files, print_sizes, read, remove_folder, write};
use crate::setup;
use crate::workspace::{CommandExt, Workspace, announce, env_path};
use assemble::assemble;
pub use assemble::shipped_files;
pub use modules::start_compiling_page;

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

/// Trunk watches the sources, serves the site and reloads the browser. It leaves each build to
/// [`assemble_for_trunk`].
pub fn serve(workspace: &Workspace, options: ServeOptions) -> Result<()> {
    setup::trunk(workspace)?;
    install_build_tools(workspace)?;
    let mut trunk = workspace.command("trunk serve --offline=true --skip-version-check");
    trunk.arg(format!("--release={}", options.release));
    // The convention is that any value turns colour off, but Trunk accepts only true and false.
    if std::env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    let port = match options.port {
        Some(port) => port.get(),
        None => free_port_from(DEFAULT_PORT)?,
    };
    trunk.args(["--address", "127.0.0.1", "--port", &port.to_string()]);
    // Trunk would otherwise print an address for every name in the hosts file.
    trunk.arg("--disable-address-lookup=true");
    if options.open {
        trunk.arg("--open");
    }
    announce(format!("Building, then serving at http://127.0.0.1:{port}/ (Ctrl+C stops)"));
    trunk.run()
}

pub fn assemble_for_trunk(workspace: &Workspace) -> Result<()> {
    let folder = env_path("TRUNK_STAGING_DIR").context("only Trunk runs this: try `dist`")?;
    let is_release = std::env::var("TRUNK_PROFILE").is_ok_and(|profile| profile == "release");
    let profile = if is_release { BuildProfile::Release } else { BuildProfile::Debug };
    assemble(workspace, &folder, profile)
}

pub fn dist(workspace: &Workspace, profile: BuildProfile) -> Result<()> {
    install_build_tools(workspace)?;
    announce("Building the site");
    // The site is built aside, so that a failed build leaves the last one in dist/.
    let staging = workspace.root.join("target").join("dist");
    remove_folder(&staging)?;
    write(&staging.join("index.html"), read(&workspace.root.join("web/site/index.html"))?)?;
    assemble(workspace, &staging, profile)?;

    let site = workspace.root.join("dist");
    remove_folder(&site)?;
    for name in list_files(&staging)? {
        write(&site.join(&name), read(&staging.join(&name))?)?;
    }
    announce("The site is in dist/");
    print_sizes(&site)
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

fn install_build_tools(workspace: &Workspace) -> Result<()> {
    setup::wasm_toolchain(workspace)?;
    setup::wasm_bindgen(workspace)?;
    setup::node_packages(workspace)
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
