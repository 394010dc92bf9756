//! A blocking WebDriver client for one browser with a new profile. It knows nothing of Setpoint.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs, thread};

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::wd::{Capabilities, WebDriverCompatibleCommand};
use fantoccini::{Client, ClientBuilder};
use http::Method;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::{self, Runtime};
use url::Url;

const HOW_TO_RUN: &str = "run these tests with `cargo xtask test browser`";
const SCRIPT_TIMEOUT_MS: u32 = 180_000;
const MAX_DRIVER_STARTS: usize = 10;

pub struct Browser {
    pub client: Client,
    runtime: Runtime,
    keeps_logs: bool,
    _driver: DriverProcess,
}

impl Browser {
    pub fn launch() -> Browser {
        Browser::launch_chromium(chromium_settings())
    }

    /// Launches a browser that keeps its profile in this folder, so that a later one finds its
    /// storage.
    pub fn launch_with_profile(folder: &Path) -> Browser {
        let mut capabilities = chromium_settings();
        let flags = capabilities["goog:chromeOptions"]["args"].as_array_mut().expect(HOW_TO_RUN);
        flags.push(json!(format!("--user-data-dir={}", folder.display())));
        // The Back button must reload the page. chromedriver also hangs on the frames of a cached
        // page.
        flags.push(json!("--disable-back-forward-cache"));
        // The storage tests are long, and a page without motion uses less CPU.
        flags.push(json!("--force-prefers-reduced-motion"));
        Browser::launch_chromium(capabilities)
    }

    /// Closes the browser as a user would. It accepts no further calls.
    pub fn quit(&self) {
        self.try_call(self.client.clone().close()).ok();
    }

    /// Launches a browser that records a [`trace`](Browser::trace) of these categories, and no log
    /// of requests.
    pub fn launch_tracing(categories: &str) -> Browser {
        let mut capabilities = chromium_settings();
        capabilities["goog:chromeOptions"]["perfLoggingPrefs"] =
            json!({ "traceCategories": categories, "enableNetwork": false, "enablePage": false });
        Browser::launch_chromium(capabilities)
    }

    fn launch_chromium(mut capabilities: Capabilities) -> Browser {
        let logs = json!({ "browser": "WARNING", "performance": "ALL" });
        capabilities.insert("goog:loggingPrefs".to_owned(), logs);
        let driver = DriverProcess::start("CHROMEDRIVER", &[], "started successfully on port ");
        Browser::connect(driver, capabilities)
    }

    pub fn launch_firefox() -> Browser {
        let binary = env::var("FIREFOX").expect(HOW_TO_RUN);
        // Tests must not reach the network beyond loopback.
        let prefs = json!({ "network.dns.disabled": true });
        let options = json!({ "binary": binary, "args": ["-headless"], "prefs": prefs });
        let driver =
            DriverProcess::start("GECKODRIVER", &["--websocket-port=0"], "Listening on 127.0.0.1:");
        Browser::connect(driver, Capabilities::from_iter([("moz:firefoxOptions".into(), options)]))
    }

    fn connect(
        (driver, address): (DriverProcess, String),
        mut capabilities: Capabilities,
    ) -> Browser {
        let keeps_logs = capabilities.contains_key("goog:loggingPrefs");
        capabilities.insert("timeouts".to_owned(), json!({ "script": SCRIPT_TIMEOUT_MS }));
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.expect("an async runtime");
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime.block_on(builder.capabilities(capabilities).connect(&address));
        let client = client.expect("the browser should start");
        Browser { client, runtime, keeps_logs, _driver: driver }
    }

    /// Makes a WebDriver call that may fail while the page is changing.
    pub fn try_call<T>(
        &self,
        call: impl Future<Output = Result<T, CmdError>>,
    ) -> Result<T, String> {
        self.runtime.block_on(call).map_err(|error| error.to_string())
    }

    /// Makes a WebDriver call, and panics if it fails.
    #[track_caller]
    pub fn call<T>(&self, call: impl Future<Output = Result<T, CmdError>>) -> T {
        self.try_call(call).expect("a WebDriver call")
    }

    /// Sends a DevTools command, for what WebDriver cannot do.
    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        let body = json!({ "cmd": command, "params": parameters });
        self.call(self.client.issue_cmd(RawCommand::post("goog/cdp/execute", &body)))
    }

    /// The name that the browser gives to assistive technology.
    pub fn accessible_name(&self, element: &Element) -> Result<String, String> {
        let request = RawCommand::get(&format!("element/{}/computedlabel", element.element_id()));
        let name = self.try_call(self.client.issue_cmd(request))?;
        Ok(name.as_str().unwrap_or_default().to_owned())
    }

    /// The element that a script returned, if it returned one.
    pub fn element(&self, returned: &Value) -> Option<Element> {
        let id = returned.as_object()?.values().next()?.as_str()?.to_owned();
        Some(Element::from_element_id(self.client.clone(), id.into()))
    }

    /// Warnings, errors and uncaught exceptions since the last call.
    pub fn console_errors(&self) -> Vec<String> {
        // Chromium says this of any page that a busy machine is slow to start.
        let is_about_timing =
            |entry: &String| entry.contains("was preloaded using link preload but not used");
        self.log("browser").into_iter().filter(|entry| !is_about_timing(entry)).collect()
    }

    /// The addresses that were requested over the network since the last call.
    pub fn requests(&self) -> Vec<String> {
        let address = |entry: &String| {
            let event = serde_json::from_str::<Value>(entry).ok()?["message"].take();
            let url = match event["method"].as_str()? {
                "Network.requestWillBeSent" => event["params"]["request"]["url"].as_str()?,
                "Network.webSocketCreated" => event["params"]["url"].as_str()?,
                _ => return None,
            };
            (url.starts_with("http") || url.starts_with("ws")).then(|| url.to_owned())
        };
        self.log("performance").iter().filter_map(address).collect()
    }

    /// The trace's events since the last call of this or of [`requests`](Browser::requests).
    pub fn trace(&self) -> Vec<Value> {
        let event = |entry: &String| {
            Some(serde_json::from_str::<Value>(entry).ok()?["message"]["params"].take())
        };
        self.log("performance").iter().filter_map(event).collect()
    }

    fn log(&self, kind: &str) -> Vec<String> {
        if !self.keeps_logs {
            return Vec::new();
        }
        let log =
            self.call(self.client.issue_cmd(RawCommand::post("se/log", &json!({ "type": kind }))));
        let entries = log.as_array().expect("a list of log entries");
        entries.iter().filter_map(|entry| Some(entry["message"].as_str()?.to_owned())).collect()
    }
}

/// The same settings start the browser for the headless wasm tests.
fn chromium_settings() -> Capabilities {
    let settings = env::var_os("WASM_BINDGEN_TEST_WEBDRIVER_JSON").expect(HOW_TO_RUN);
    serde_json::from_slice(&fs::read(settings).expect(HOW_TO_RUN)).expect(HOW_TO_RUN)
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Killing the driver alone would leave the browser running.
        self.quit();
    }
}

struct DriverProcess(Child);

impl DriverProcess {
    /// Starts the driver that the environment variable names, and returns it with its URL. The
    /// driver chooses a port, and prints it after `port_prefix`.
    fn start(variable: &str, args: &[&str], port_prefix: &str) -> (DriverProcess, String) {
        let mut command = Command::new(env::var_os(variable).expect(HOW_TO_RUN));
        command.arg("--port=0").args(args);
        DriverProcess::start_with_retries(&mut command, port_prefix)
    }

    /// Retries because chromedriver picks a port that is free for IPv6, and exits if IPv4 has it in
    /// use.
    fn start_with_retries(command: &mut Command, port_prefix: &str) -> (DriverProcess, String) {
        let mut printed = Vec::new();
        let started = (0..MAX_DRIVER_STARTS)
            .find_map(|_| DriverProcess::start_once(command, port_prefix, &mut printed));
        started.ok_or(printed).expect("the driver should name its port")
    }

    /// Returns `None` if the driver exits without printing a port. Its output is appended to
    /// `printed`.
    fn start_once(
        command: &mut Command,
        port_prefix: &str,
        printed: &mut Vec<String>,
    ) -> Option<(DriverProcess, String)> {
        let child = command.stdout(Stdio::piped()).spawn();
        let mut driver = DriverProcess(child.expect("the driver should start"));
        let mut output = BufReader::new(driver.0.stdout.take().expect("the driver's output"));
        let port = (&mut output).lines().map_while(Result::ok).find_map(|line| {
            printed.push(line.clone());
            let (_, port) = line.split_once(port_prefix)?;
            port.trim_end_matches('.').parse::<u16>().ok()
        })?;
        // Keep draining the output, since a full pipe would block the driver.
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        Some((driver, format!("http://127.0.0.1:{port}")))
    }
}

impl Drop for DriverProcess {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// A WebDriver command that fantoccini has no method for.
#[derive(Debug)]
struct RawCommand {
    path: String,
    body: Option<String>,
}

impl RawCommand {
    fn get(path: &str) -> RawCommand {
        RawCommand { path: path.to_owned(), body: None }
    }

    fn post(path: &str, body: &Value) -> RawCommand {
        RawCommand { path: path.to_owned(), body: Some(body.to_string()) }
    }
}

impl WebDriverCompatibleCommand for RawCommand {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (Method, Option<String>) {
        (if self.body.is_some() { Method::POST } else { Method::GET }, self.body.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_that_finds_its_port_taken_is_started_again() {
        let marker = env::temp_dir().join(format!("setpoint-driver-{}", std::process::id()));
        let script = r#"
            if [ -e "$0" ]; then rm "$0"; echo 'on port 4444.'
            else : > "$0"; echo 'IPv4 port not available. Exiting...'; fi"#;
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(marker);
        let (_driver, address) = DriverProcess::start_with_retries(&mut command, "on port ");
        assert_eq!(address, "http://127.0.0.1:4444");
    }
}
