//! One scenario from start to end: set a cluster up like Setpoint's, then run the commands on it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};

use crate::api::{Api, items};
use crate::control_plane::ControlPlane;
use crate::shell::{Printed, Shell};
use crate::stand_ins::{self, Nodes};

const ROUND: Duration = Duration::from_millis(200);
const LONGEST_START: Duration = Duration::from_secs(3 * 60);
const LONGEST_SCENARIO: Duration = Duration::from_secs(10 * 60);
/// For the controllers whose start nothing shows.
const SETTLING: Duration = Duration::from_secs(3);

struct Session<'a> {
    plane: ControlPlane,
    api: Api,
    is_abandoned: &'a dyn Fn() -> bool,
}

pub fn play(commands: &[String], is_abandoned: &dyn Fn() -> bool) -> Result<Vec<Printed>> {
    let mut session = Session { plane: ControlPlane::start()?, api: Api::new(), is_abandoned };
    let mut nodes = session.set_up()?;
    let mut shell = Shell::start(&session.plane, commands)?;
    let start = Instant::now();
    while !shell.is_done()? {
        let limit = humantime::format_duration(LONGEST_SCENARIO);
        ensure!(start.elapsed() < LONGEST_SCENARIO, "the commands took more than {limit}");
        shell.serve_sim(|words| session.sim(&mut nodes, words))?;
        nodes.tend(&session.api)?;
        stand_ins::tend_cloud(&session.api)?;
        session.pause()?;
    }
    shell.printed(commands)
}

impl Session<'_> {
    fn set_up(&mut self) -> Result<Nodes> {
        self.wait_for("the API server", |api| Ok(api.get("/readyz")? == "ok"))?;
        let mut nodes = Nodes::register(&self.api)?;
        stand_ins::add_storage_class(&self.api)?;
        self.plane.start_manager()?;
        self.plane.start_scheduler()?;
        self.wait_for("the controller manager", |api| {
            nodes.tend(api)?;
            // A new node is tainted as not ready, until the node controller has looked at it.
            let is_new = |taint: &serde_json::Value| taint["key"] == "node.kubernetes.io/not-ready";
            let all = api.list("/api/v1/nodes")?;
            let account = api.get("/api/v1/namespaces/default/serviceaccounts/default")?;
            Ok(!account.is_null()
                && !all.iter().flat_map(|it| items(&it["spec"]["taints"])).any(is_new))
        })?;
        sleep(SETTLING);
        Ok(nodes)
    }

    fn sim(&mut self, nodes: &mut Nodes, words: &[&str]) -> Result<()> {
        match *words {
            ["manager", "start"] => self.plane.start_manager()?,
            ["manager", "stop"] => self.plane.stop_manager(),
            ["node", name, state @ ("up" | "down")] => {
                nodes.power(&self.api, name, state == "up")?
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

    fn wait_for(&mut self, what: &str, mut is_up: impl FnMut(&Api) -> Result<bool>) -> Result<()> {
        let start = Instant::now();
        loop {
            let trouble = match is_up(&self.api) {
                Ok(true) => return Ok(()),
                Ok(false) => anyhow!("it is not ready"),
                Err(error) => error,
            };
            if start.elapsed() > LONGEST_START {
                return Err(trouble.context(format!("{what} did not start")));
            }
            self.pause()?;
        }
    }

    fn pause(&mut self) -> Result<()> {
        ensure!(!(self.is_abandoned)(), "nobody waits for the result any more");
        sleep(ROUND);
        self.plane.check()
    }
}
