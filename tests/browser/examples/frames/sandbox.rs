//! Drives the sandbox by script. Asking for accessible names, as the tests do, would make Chromium
//! keep an accessibility tree, and so add to what is measured.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use setpoint_browser_tests::{Page, Site};

use crate::meter;

/// If a rollout takes longer than this, only its start is measured.
const MAX_ROLLOUT_TIME: Duration = Duration::from_secs(120);
const TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub struct Sandbox {
    pub page: Page,
}

impl Sandbox {
    /// Opens a paused sandbox, with a Deployment of this many ready pods behind the opening scene's
    /// Service and clients.
    pub fn with_pods(site: &Path, pods: u32, nodes: u32) -> Sandbox {
        let server = Site::default().folder("", site.into()).serve();
        let sandbox = Sandbox { page: Page::blank_tracing(vec![server], meter::CATEGORIES) };
        sandbox.page.visit("#sandbox");
        sandbox.wait_for("root?.querySelector('[data-clock]')");
        sandbox.page.devtools("Performance.enable", json!({ "timeDomain": "threadTicks" }));
        sandbox.press("Pause");
        // Nothing is measured yet, and the set-up is faster with the page hidden.
        sandbox.run_in_task("root.querySelector('.root').style.display = 'none'");
        sandbox.fast_forward(&format!(
            "kubectl delete rs web; sim nodes {nodes}; sleep 10; \
             kubectl create deployment web --image=nginx:1.27 --replicas={pods}; sleep 70"
        ));
        sandbox.run_in_task("root.querySelector('.root').style.display = ''");
        sandbox.wait_for(&format!("{} == {pods}", rung("ready")));
        meter::until_quiet(&sandbox.page);
        sandbox
    }

    /// Plays until the old ReplicaSet is empty and every new pod is ready.
    pub fn roll_out(&self, pods: u32) {
        self.press("Play");
        self.enter("kubectl set image deployment/web nginx=nginx:1.28");
        let card = "root.querySelector('[data-workload]').textContent";
        let is_done = format!("{card}.includes('1.270/0') && {card}.includes('1.28{pods}/{pods}')");
        self.wait_at_most(MAX_ROLLOUT_TIME, &is_done);
    }

    pub fn enter(&self, line: &str) {
        self.run_in_task(&format!(
            "const field = root.querySelector('.prompt textarea');
            field.value = {};
            field.dispatchEvent(new KeyboardEvent('keydown', {{ key: 'Enter', bubbles: true }}))",
            json!(line)
        ));
    }

    pub fn fast_forward(&self, line: &str) {
        self.enter(line);
        self.press("Fast-forward");
        self.wait_for("!root.querySelector('.waiting')");
    }

    pub fn press(&self, label: &str) {
        let button = format!(
            "[...root.querySelectorAll('button')].find(it => it.textContent.trim() == '{label}')"
        );
        self.wait_for(&button);
        self.run_in_task(&format!("{button}.click()"));
    }

    /// Seeks to two thirds of the way through the run.
    pub fn seek_back(&self) {
        self.run_in_task(
            "const slider = root.querySelector('.track input');
            slider.value = slider.max * 2 / 3;
            slider.dispatchEvent(new Event('input', { bubbles: true }))",
        );
    }

    /// Reloads the page, and waits until it has replayed its saved run.
    pub fn reload(&self) {
        self.page.reload();
        self.wait_for("root?.querySelector('[data-timeline=past]')");
    }

    /// Runs a script in a task of its own, as a real event handler would run.
    fn run_in_task(&self, script: &str) {
        self.page.evaluate_async::<()>(&format!(
            "await new Promise(done => setTimeout(() => {{ {script}; setTimeout(done) }}))"
        ));
    }

    fn wait_for(&self, expression: &str) {
        assert!(self.wait_at_most(TIMEOUT, expression), "gave up waiting for {expression}");
    }

    /// Returns whether the expression became true in time. It polls slowly, as each poll is work
    /// for the page too.
    fn wait_at_most(&self, limit: Duration, expression: &str) -> bool {
        let started = Instant::now();
        while !self.page.evaluate::<bool>(&format!("return Boolean({expression})")) {
            if started.elapsed() > limit {
                return false;
            }
            thread::sleep(Duration::from_millis(250));
        }
        true
    }
}

fn rung(name: &str) -> String {
    format!("root.querySelector('[data-ladder={name}]').dataset.value")
}
