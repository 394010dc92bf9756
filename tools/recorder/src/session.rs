//! Runs one scenario: sets up a real cluster to match Setpoint's, then runs the commands on it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};

use crate::api::{ApiClient, items};
use crate::control_plane::ControlPlane;
use crate::fakes::{self, FakeNodes};
use crate::shell::{Bash, CommandOutput};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const STARTUP_TIMEOUT: Duration = Duration::from_secs(3 * 60);
const SCENARIO_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// Extra time to start, for the controllers that give no sign of having started.
const SETTLE_DELAY: Duration = Duration::from_secs(3);

struct RecordingSession<'a> {
    control_plane: ControlPlane,
    api: ApiClient,
    is_abandoned: &'a dyn Fn() -> bool,
}

pub fn run_commands(
    commands: &[String],
    is_abandoned: &dyn Fn() -> bool,
) -> Result<Vec<CommandOutput>> {
    let mut session = RecordingSession {
        control_plane: ControlPlane::start()?,
        api: ApiClient::new(),
        is_abandoned,
    };
    let mut nodes = session.set_up()?;
    let mut shell = Bash::start(&session.control_plane, commands)?;
    let start = Instant::now();
    while !shell.is_done()? {
        let limit = humantime::format_duration(SCENARIO_TIMEOUT);
        ensure!(start.elapsed() < SCENARIO_TIMEOUT, "the commands took more than {limit}");
        shell.serve_sim(|words| session.sim(&mut nodes, words))?;
        nodes.sync(&session.api)?;
        fakes::sync_cloud(&session.api)?;
        session.sleep_and_check()?;
    }
    shell.outputs(commands)
}

impl RecordingSession<'_> {
    fn set_up(&mut self) -> Result<FakeNodes> {
        self.wait_for("the API server", |api| Ok(api.get("/readyz")? == "ok"))?;
        let mut nodes = FakeNodes::register(&self.api)?;
        fakes::add_storage_class(&self.api)?;
        self.control_plane.start_manager()?;
        self.control_plane.start_scheduler()?;
        self.wait_for("the controller manager", |api| {
            nodes.sync(api)?;
            // A new node is tainted as not ready, until the node controller has looked at it.
            let is_not_ready =
                |taint: &serde_json::Value| taint["key"] == "node.kubernetes.io/not-ready";
            let node_objects = api.list("/api/v1/nodes")?;
            let account = api.get("/api/v1/namespaces/default/serviceaccounts/default")?;
            Ok(!account.is_null()
                && !node_objects
                    .iter()
                    .flat_map(|node| items(&node["spec"]["taints"]))
                    .any(is_not_ready))
        })?;
        sleep(SETTLE_DELAY);
        Ok(nodes)
    }

    fn sim(&mut self, nodes: &mut FakeNodes, words: &[&str]) -> Result<()> {
        match *words {
            ["manager", "start"] => self.control_plane.start_manager()?,
            ["manager", "stop"] => self.control_plane.stop_manager(),
            ["node", name, state @ ("up" | "down")] => {
                nodes.set_power(&self.api, name, state == "up")?
            }
            ["ready", pod, is_ready @ ("true" | "false")] => {
                nodes.pod(&self.api, pod)?.is_held_unready = is_ready == "false";
            }
            ["crash", pod] => nodes.pod(&self.api, pod)?.crash(),
            _ => bail!(
                "a real cluster has only `sim ready POD true|false`, `sim crash POD`, \
                 `sim node NAME up|down` and `sim manager start|stop`"
            ),
        }
        Ok(())
    }

    fn wait_for(
        &mut self,
        component: &str,
        mut is_up: impl FnMut(&ApiClient) -> Result<bool>,
    ) -> Result<()> {
        let start = Instant::now();
        loop {
            let error = match is_up(&self.api) {
                Ok(true) => return Ok(()),
                Ok(false) => anyhow!("it is not ready"),
                Err(error) => error,
            };
            if start.elapsed() > STARTUP_TIMEOUT {
                return Err(error.context(format!("{component} did not start")));
            }
            self.sleep_and_check()?;
        }
    }

    fn sleep_and_check(&mut self) -> Result<()> {
        ensure!(!(self.is_abandoned)(), "nobody waits for the result any more");
        sleep(POLL_INTERVAL);
        self.control_plane.check_running()
    }
}
