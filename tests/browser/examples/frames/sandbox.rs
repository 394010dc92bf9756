//! Works the sandbox by script. Asking for accessible names, as the tests do, would make Chromium
//! keep an accessibility tree, and so add to what is measured.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use setpoint_browser_tests::{Page, Site};

use crate::meter;

/// Of a rollout that takes longer, only the start is measured.
const LONGEST_ROLLOUT: Duration = Duration::from_secs(120);
const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub struct Sandbox {
    pub page: Page,
}

impl Sandbox {
    /// Paused, with a Deployment of so many ready pods behind the opening scene's Service and clients.
    pub fn with_pods(site: &Path, pods: u32, nodes: u32) -> Sandbox {
        let server = Site::default().folder("", site.into()).serve();
        let sandbox = Sandbox { page: Page::blank_tracing(vec![server], meter::CATEGORIES) };
        sandbox.page.visit("#sandbox");
        sandbox.wait_for("root?.querySelector('[data-clock]')");
        sandbox.page.devtools("Performance.enable", json!({ "timeDomain": "threadTicks" }));
        sandbox.press("Pause");
        // Nothing is measured yet, and it goes faster undrawn.
        sandbox.soon("root.querySelector('.root').style.display = 'none'");
        sandbox.fast_forward(&format!(
            "kubectl delete rs web; sim nodes {nodes}; sleep 10; \
             kubectl create deployment web --image=nginx:1.27 --replicas={pods}; sleep 70"
        ));
        sandbox.soon("root.querySelector('.root').style.display = ''");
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
        self.wait_at_most(LONGEST_ROLLOUT, &is_done);
    }

    pub fn enter(&self, line: &str) {
        self.soon(&format!(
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
        self.soon(&format!("{button}.click()"));
    }

    /// To two thirds of the way through the run.
    pub fn seek_back(&self) {
        self.soon(
            "const slider = root.querySelector('.track input');
            slider.value = slider.max * 2 / 3;
            slider.dispatchEvent(new Event('input', { bubbles: true }))",
        );
    }

    /// The page then replays the run that it has kept.
    pub fn reload(&self) {
        self.page.reload();
        self.wait_for("root?.querySelector('[data-timeline=past]')");
    }

    /// In a task of the page's own, as a real event would be.
    fn soon(&self, script: &str) {
        self.page.eventually::<()>(&format!(
            "await new Promise(done => setTimeout(() => {{ {script}; setTimeout(done) }}))"
        ));
    }

    fn wait_for(&self, expression: &str) {
        assert!(self.wait_at_most(PATIENCE, expression), "gave up waiting for {expression}");
    }

    /// Tells whether the expression came true. It asks seldom, as asking is work for the page too.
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
