//! Finds or installs Chromium and its WebDriver, and defines how all tests start them.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::workspace::{CommandExt, Workspace, announce, env_path};

const BROWSER_NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    // Tests must not reach the network beyond loopback.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
];

const APT_PACKAGES: &str = "chromium chromium-driver";

/// Returns the environment variables that tell wasm-bindgen's test runner and the browser tests
/// what to start.
pub fn browser(workspace: &Workspace) -> Result<[(&'static str, PathBuf); 2]> {
    let (browser, driver) = match locate(workspace)? {
        Some(found) => found,
        None => {
            install(workspace)?;
            locate(workspace)?.context("apt installed Chromium, but it is not on PATH")?
        }
    };
    let mut flags = FLAGS.to_vec();
    if is_root(workspace) {
        // Chromium refuses to start as root with its sandbox on.
        flags.push("--no-sandbox");
    }
    let binary = browser.to_string_lossy();
    // The wasm tests keep the page busy, and the driver would give up on it after 30 seconds.
    let timeouts = json!({ "script": 600_000, "pageLoad": 600_000 });
    let options = json!({ "binary": binary, "args": flags });
    let capabilities = json!({ "goog:chromeOptions": options, "timeouts": timeouts });
    let file = workspace.root.join("target").join("webdriver.json");
    fs::create_dir_all(workspace.root.join("target"))
        .and_then(|()| fs::write(&file, capabilities.to_string()))
        .with_context(|| format!("could not write {}", file.display()))?;
    Ok([("CHROMEDRIVER", driver), ("WASM_BINDGEN_TEST_WEBDRIVER_JSON", file)])
}

fn locate(workspace: &Workspace) -> Result<Option<(PathBuf, PathBuf)>> {
    let browser = find_program(workspace, "CHROMIUM", &BROWSER_NAMES)?;
    Ok(browser.zip(find_program(workspace, "CHROMEDRIVER", &["chromedriver"])?))
}

pub fn find_program(
    workspace: &Workspace,
    variable: &str,
    names: &[&str],
) -> Result<Option<PathBuf>> {
    let Some(chosen) = env_path(variable) else {
        return Ok(names.iter().find_map(|name| workspace.find(name)));
    };
    let message = || format!("{variable} is {}, which is not a program", chosen.display());
    workspace.find(&chosen).with_context(message).map(Some)
}

fn install(workspace: &Workspace) -> Result<()> {
    if !may_use_apt(workspace) {
        bail!(
            "these tests need Chromium and chromedriver. {}\n\
             If they are installed but not on PATH, set CHROMIUM and CHROMEDRIVER to their paths.",
            install_advice(|manager| workspace.find(manager).is_some())
        );
    }
    install_with_apt(workspace, APT_PACKAGES)
}

pub fn may_use_apt(workspace: &Workspace) -> bool {
    is_root(workspace) && workspace.find("apt-get").is_some()
}

pub fn install_with_apt(workspace: &Workspace, packages: &str) -> Result<()> {
    announce(format!("Installing {packages} with apt"));
    // One unreachable source fails the update, while the lists that matter may be fine.
    if let Err(error) = workspace.command("apt-get update").run() {
        eprintln!("note: {error:#}");
    }
    workspace
        .command(&format!("apt-get install --yes --no-install-recommends {packages}"))
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}

fn install_advice(is_installed: impl Fn(&str) -> bool) -> String {
    let commands = [
        ("apt-get", format!("sudo apt-get install {APT_PACKAGES}")),
        ("dnf", "sudo dnf install chromium chromedriver".to_owned()),
        ("pacman", "sudo pacman -S chromium".to_owned()),
        ("apk", "sudo apk add chromium chromium-chromedriver".to_owned()),
        ("brew", "brew install --cask google-chrome chromedriver".to_owned()),
        ("winget", "winget install Google.Chrome Chromium.ChromeDriver".to_owned()),
    ];
    match commands.iter().find(|(manager, _)| is_installed(manager)) {
        Some((_, command)) => format!("Install them with:\n\n    {command}\n"),
        None => "Install them with your system's package manager.".to_owned(),
    }
}

fn is_root(workspace: &Workspace) -> bool {
    workspace.command("id -u").try_output().is_some_and(|user| user == "0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_names_one_command_for_the_package_manager_at_hand() {
        assert_eq!(
            install_advice(|manager| manager == "apt-get" || manager == "brew"),
            "Install them with:\n\n    sudo apt-get install chromium chromium-driver\n"
        );
        assert_eq!(install_advice(|_| false), "Install them with your system's package manager.");
    }
}
