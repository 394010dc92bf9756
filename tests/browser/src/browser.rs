//! One browser with a new profile, behind a blocking interface. Knows nothing of Setpoint.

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
const LONGEST_SCRIPT_MS: u32 = 180_000;
const DRIVER_STARTS: usize = 10;

pub struct Browser {
    pub client: Client,
    runtime: Runtime,
    keeps_logs: bool,
    _driver: Driver,
}

impl Browser {
    pub fn launch() -> Browser {
        Browser::launch_chromium(chromium_settings())
    }

    /// One that keeps its storage in this folder, for the next one to find.
    pub fn launch_with_profile(folder: &Path) -> Browser {
        let mut capabilities = chromium_settings();
        let flags = capabilities["goog:chromeOptions"]["args"].as_array_mut().expect(HOW_TO_RUN);
        flags.push(json!(format!("--user-data-dir={}", folder.display())));
        // Back must load the page anew. Chromedriver also hangs on the frames of a cached page.
        flags.push(json!("--disable-back-forward-cache"));
        // Its tests are long, and a page that stands still costs less.
        flags.push(json!("--force-prefers-reduced-motion"));
        Browser::launch_chromium(capabilities)
    }

    /// Ends the browser as its user would. Nothing more can be asked of it.
    pub fn quit(&self) {
        self.attempt(self.client.clone().close()).ok();
    }

    /// One that keeps a [`trace`](Browser::trace) of these categories, and no log of requests.
    pub fn launch_tracing(categories: &str) -> Browser {
        let mut capabilities = chromium_settings();
        capabilities["goog:chromeOptions"]["perfLoggingPrefs"] =
            json!({ "traceCategories": categories, "enableNetwork": false, "enablePage": false });
        Browser::launch_chromium(capabilities)
    }

    fn launch_chromium(mut capabilities: Capabilities) -> Browser {
        let logs = json!({ "browser": "WARNING", "performance": "ALL" });
        capabilities.insert("goog:loggingPrefs".to_owned(), logs);
        let driver = Driver::start("CHROMEDRIVER", &[], "started successfully on port ");
        Browser::connect(driver, capabilities)
    }

    pub fn launch_firefox() -> Browser {
        let binary = env::var("FIREFOX").expect(HOW_TO_RUN);
        // A test has no business beyond loopback.
        let prefs = json!({ "network.dns.disabled": true });
        let options = json!({ "binary": binary, "args": ["-headless"], "prefs": prefs });
        let driver =
            Driver::start("GECKODRIVER", &["--websocket-port=0"], "Listening on 127.0.0.1:");
        Browser::connect(driver, Capabilities::from_iter([("moz:firefoxOptions".into(), options)]))
    }

    fn connect((driver, address): (Driver, String), mut capabilities: Capabilities) -> Browser {
        let keeps_logs = capabilities.contains_key("goog:loggingPrefs");
        capabilities.insert("timeouts".to_owned(), json!({ "script": LONGEST_SCRIPT_MS }));
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.expect("an async runtime");
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime.block_on(builder.capabilities(capabilities).connect(&address));
        let client = client.expect("the browser should start");
        Browser { client, runtime, keeps_logs, _driver: driver }
    }

    /// Carries out a WebDriver call that may fail while the page is changing.
    pub fn attempt<T>(&self, call: impl Future<Output = Result<T, CmdError>>) -> Result<T, String> {
        self.runtime.block_on(call).map_err(|error| error.to_string())
    }

    /// Carries out a WebDriver call that has no reason to fail.
    #[track_caller]
    pub fn call<T>(&self, call: impl Future<Output = Result<T, CmdError>>) -> T {
        self.attempt(call).expect("a WebDriver call")
    }

    /// Sends a DevTools command, for what WebDriver cannot do.
    #[track_caller]
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        let body = json!({ "cmd": command, "params": parameters });
        self.call(self.client.issue_cmd(Request::post("goog/cdp/execute", &body)))
    }

    /// The name that the browser gives to assistive technology.
    pub fn accessible_name(&self, element: &Element) -> Result<String, String> {
        let request = Request::get(&format!("element/{}/computedlabel", element.element_id()));
        let name = self.attempt(self.client.issue_cmd(request))?;
        Ok(name.as_str().unwrap_or_default().to_owned())
    }

    /// The element that a script returned, if it returned one.
    pub fn element(&self, returned: &Value) -> Option<Element> {
        let id = returned.as_object()?.values().next()?.as_str()?.to_owned();
        Some(Element::from_element_id(self.client.clone(), id.into()))
    }

    /// Warnings, errors and uncaught exceptions since the last call.
    pub fn console_complaints(&self) -> Vec<String> {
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
            self.call(self.client.issue_cmd(Request::post("se/log", &json!({ "type": kind }))));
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

struct Driver(Child);

impl Driver {
    /// Starts the driver that the variable names, and gives its address. It chooses a port, which
    /// it prints after `lead`.
    fn start(variable: &str, args: &[&str], lead: &str) -> (Driver, String) {
        let mut command = Command::new(env::var_os(variable).expect(HOW_TO_RUN));
        command.arg("--port=0").args(args);
        Driver::start_with_retries(&mut command, lead)
    }

    /// chromedriver takes a port that is free for IPv6, and exits if IPv4 has it in use.
    fn start_with_retries(command: &mut Command, lead: &str) -> (Driver, String) {
        let mut printed = Vec::new();
        let started =
            (0..DRIVER_STARTS).find_map(|_| Driver::start_once(command, lead, &mut printed));
        started.ok_or(printed).expect("the driver should name its port")
    }

    /// `None` if it ends without naming a port. Its lines are added to `printed`.
    fn start_once(
        command: &mut Command,
        lead: &str,
        printed: &mut Vec<String>,
    ) -> Option<(Driver, String)> {
        let child = command.stdout(Stdio::piped()).spawn();
        let mut driver = Driver(child.expect("the driver should start"));
        let mut output = BufReader::new(driver.0.stdout.take().expect("the driver's output"));
        let port = (&mut output).lines().map_while(Result::ok).find_map(|line| {
            printed.push(line.clone());
            let (_, port) = line.split_once(lead)?;
            port.trim_end_matches('.').parse::<u16>().ok()
        })?;
        // A full pipe would stall it.
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        Some((driver, format!("http://127.0.0.1:{port}")))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// A WebDriver command that fantoccini has no method for.
#[derive(Debug)]
struct Request {
    path: String,
    body: Option<String>,
}

impl Request {
    fn get(path: &str) -> Request {
        Request { path: path.to_owned(), body: None }
    }

    fn post(path: &str, body: &Value) -> Request {
        Request { path: path.to_owned(), body: Some(body.to_string()) }
    }
}

impl WebDriverCompatibleCommand for Request {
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
        let (_driver, address) = Driver::start_with_retries(&mut command, "on port ");
        assert_eq!(address, "http://127.0.0.1:4444");
    }
}
