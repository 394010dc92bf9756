//! One pod as it really is on its node.

use std::time::Duration;

use setpoint_api::{Object, Text, Time, pod};

use super::app::{App, Health, Page};
use super::container::{Container, Role, State, Surroundings};
use super::instance::{ending, pod_grace};
use super::news::News;
use super::probe::{ProbeFailure, seconds};
use super::setup::Setup;
use super::site::{Site, specs};
use crate::network::Failure;
use crate::scheduler::Resources;
use crate::store::Store;

const SYNC_PERIOD: Duration = Duration::from_secs(60);
/// Processes can wake each other through files for ever. They get this many turns at one instant.
const MAX_ROUNDS: usize = 32;

#[derive(Clone)]
pub struct Sandbox {
    pub(super) site: Site,
    pub(super) admitted: Time,
    pub(super) requests: Resources,
    pub(super) setup: Setup,
    /// In the order in which they start.
    pub(super) containers: Vec<Container>,
    /// The reason and message, if the kubelet would not run the pod.
    pub(super) rejection: Option<(Text, Text)>,
    pub(super) is_overdue: bool,
    pub(super) is_initialized: bool,
    pub(super) is_held_unready: bool,
    /// Its object is gone. The processes may outlive that.
    pub(super) is_forgotten: bool,
    pub(crate) calls_made: u64,
    /// When the pod was deleted, or its containers had done their work.
    ending_since: Option<Time>,
}

/// What happened, and to which container.
pub type Tidings = Vec<(Option<usize>, News)>;

/// The truth, for those who may look behind the status.
impl Sandbox {
    pub fn is_held_unready(&self) -> bool {
        self.is_held_unready
    }

    pub fn is_running(&self) -> bool {
        self.containers.iter().any(|container| container.instance().is_some())
    }

    /// That of the first application that is not healthy.
    pub fn health(&self) -> Health {
        self.site.apps().map(|app| app.health).find(|it| *it != Health::Healthy).unwrap_or_default()
    }

    /// An unknown image that declares no port accepts any, and lists none.
    pub fn listening_ports(&self) -> Vec<i64> {
        let open = self.site.apps().filter(|app| app.is_open());
        let mut ports: Vec<i64> = open.flat_map(|app| app.ports.iter().copied()).collect();
        ports.sort_unstable();
        ports.dedup();
        ports
    }

    /// The container's latest, which outlasts a restart.
    pub fn probe_failure(&self, container: &str) -> Option<&ProbeFailure> {
        self.container(container).ok()?.probe_failure.as_ref()
    }

    /// The probe failure that ended the container's last finished run, if one did.
    pub fn fatal_probe_failure(&self, container: &str) -> Option<&ProbeFailure> {
        let container = self.container(container).ok()?;
        let exit = match container.state {
            State::Exited { exit } | State::Finished { exit: Some(exit) } => exit,
            _ => container.last_exit?,
        };
        let (started, failure) = container.fatal_failure.as_ref()?;
        (*started == exit.started).then_some(failure)
    }

    /// The variables that the running container was given. Of two with one name, the later counts.
    pub fn environment(&self, container: &str) -> Option<&[(String, String)]> {
        Some(&self.container(container).ok()?.instance()?.setting.environment)
    }

    /// Whether the container runs a server, which never exits by itself.
    pub fn is_serving(&self, container: &str) -> bool {
        self.container(container).is_ok_and(|found| self.site.app(found.index).is_some())
    }

    pub fn is_starting_up(&self) -> bool {
        self.site.apps().any(App::is_starting_up)
    }

    /// Whether nothing will happen in it unless something outside it changes.
    pub fn is_at_rest(&self) -> bool {
        self.next_change_at().is_none()
    }

    /// Whether it has a timer that is no routine: a start-up, a lack of memory or a deadline to
    /// come, or a script in a sleep that is longer than `routine`.
    pub fn awaits_change(&self, routine: Duration) -> bool {
        let mut instances = self.containers.iter().filter_map(Container::instance);
        instances.any(|instance| instance.awaits_change(routine))
            || self.site.apps().any(|app| app.next_change_at().is_some())
            || self.deadline().is_some()
    }

    /// Whether a script of it is in a loop that may get somewhere, and does not only wait.
    pub fn is_counting(&self) -> bool {
        let mut instances = self.containers.iter().filter_map(Container::instance);
        !self.is_at_rest() && instances.any(|instance| instance.is_counting())
    }

    pub(crate) fn pod(&self) -> &Object {
        &self.site.pod
    }

    pub(crate) fn ip(&self) -> &Text {
        &self.site.ip
    }

    /// Whether a request in the application's own protocol succeeds.
    pub fn call(&self, port: i64) -> Result<(), Failure> {
        self.site.call(port).map_err(|failure| self.explain(failure))
    }

    /// An HTTP request, or without a path only a connection.
    pub(crate) fn get(&self, port: i64, path: Option<&str>) -> Result<Page, Failure> {
        let page = match path {
            Some(path) => self.site.get(port, path),
            None => self.site.accept(port).map(|_| Page::default()),
        };
        page.map_err(|failure| self.explain(failure))
    }

    fn explain(&self, failure: Failure) -> Failure {
        let is_down = |it: &Container| it.role == Role::Regular && it.instance().is_none();
        match failure {
            Failure::PortClosed(_) if self.containers.iter().any(is_down) => {
                Failure::ContainerStopped
            }
            other => other,
        }
    }
}

impl Sandbox {
    pub(super) fn new(site: Site, now: Time) -> Sandbox {
        let inits = site.pod["spec"]["initContainers"].items().len();
        let container = |(index, spec)| Container::new(index, spec, index < inits);
        Sandbox {
            admitted: now,
            requests: Resources::requested_by(&site.pod),
            setup: Setup::Mounting { at: now, failures: 0 },
            containers: specs(&site.pod).enumerate().map(container).collect(),
            site,
            rejection: None,
            is_overdue: false,
            is_initialized: inits == 0,
            is_held_unready: false,
            is_forgotten: false,
            calls_made: 0,
            ending_since: None,
        }
    }

    pub(super) fn reject(&mut self, reason: &str, message: &str) {
        self.rejection = Some((reason.into(), format!("Pod was rejected: {message}").into()));
        self.containers.clear();
    }

    pub(super) fn is_finished(&self) -> bool {
        self.containers.iter().all(Container::is_finished)
    }

    pub(super) fn is_ready(&self, container: &Container) -> bool {
        match container.role {
            Role::Init => container.has_succeeded(),
            _ => !self.is_held_unready && container.instance().is_some_and(|it| it.is_ready()),
        }
    }

    pub(super) fn regular(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().filter(|container| container.role == Role::Regular)
    }

    pub(super) fn phase(&self) -> &'static str {
        let has_run = |it: &Container| {
            it.starts > u32::from(it.instance().is_some_and(|it| it.is_in_post_start()))
        };
        match self.is_finished() {
            false if self.regular().all(has_run) => "Running",
            false => "Pending",
            true if self.rejection.is_some() || self.is_overdue => "Failed",
            true if self.regular().all(Container::has_succeeded) => "Succeeded",
            true => "Failed",
        }
    }

    /// Takes in a new version of the pod.
    pub(super) fn update(&mut self, pod: &Object, now: Time) -> Tidings {
        let old = std::mem::replace(&mut self.site.pod, pod.clone());
        let shows_itself =
            pod["spec"]["volumes"].items().iter().any(|it| !it["downwardAPI"].is_null());
        if shows_itself
            && old["metadata"].clone().with("resourceVersion", pod.resource_version())
                != pod["metadata"]
        {
            self.refresh_volumes(now);
        }
        if pod.is_deleting() || pod::is_finished(pod) || self.is_forgotten {
            self.ending_since.get_or_insert(now);
            return Vec::new();
        }
        let mut tidings = Vec::new();
        for (container, spec) in self.containers.iter_mut().zip(specs(pod)) {
            if container.spec["image"] != spec["image"] && container.replace(spec, &self.site, now)
            {
                tidings.push((Some(container.index), News::Replaced));
            }
        }
        tidings
    }

    pub(super) fn refresh_volumes(&mut self, now: Time) {
        if let Setup::Done { refresh_at } = &mut self.setup {
            refresh_at.get_or_insert(now + SYNC_PERIOD);
        }
    }

    /// False if its first container is not running.
    pub(super) fn crash(&mut self, now: Time) -> bool {
        let first = self.containers.iter_mut().find(|container| container.role == Role::Regular);
        first.and_then(Container::instance_mut).map(|it| it.end_at(now, ending(1))).is_some()
    }

    pub(super) fn lose_power(&mut self, cache: &Store, now: Time) {
        let is_pod_ending = self.ending_since.is_some();
        let mut around = Surroundings { site: &mut self.site, cache, now, is_pod_ending };
        self.containers.iter_mut().for_each(|container| container.lose_power(&mut around));
    }

    /// Changes the first container that runs a server, and gives its place.
    pub(super) fn set_health(&mut self, health: Health) -> Option<usize> {
        let index = self.regular().find(|it| self.site.app(it.index).is_some())?.index;
        self.site.app_mut(index).as_mut()?.health = health;
        Some(index)
    }

    pub(super) fn next_change_at(&self) -> Option<Time> {
        let containers = self.containers.iter().filter_map(|it| it.next_change_at(&self.site));
        containers
            .chain(self.setup.next_change_at().filter(|_| !self.is_finished()))
            .chain(self.deadline())
            .min()
    }

    fn deadline(&self) -> Option<Time> {
        let allowed = self.pod()["spec"].get("activeDeadlineSeconds").map(seconds);
        allowed.filter(|_| self.ending_since.is_none()).map(|allowed| self.admitted + allowed)
    }

    /// Does all that is due.
    pub(super) fn advance(&mut self, cache: &Store, now: Time) -> Tidings {
        let mut tidings = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let before = (tidings.len(), self.site.revision());
            self.direct(now, &mut tidings);
            if !self.is_finished() {
                tidings.extend(
                    self.setup.advance(&mut self.site, cache, now).map(|news| (None, news)),
                );
            }
            let is_pod_ending = self.ending_since.is_some();
            let mut around = Surroundings { site: &mut self.site, cache, now, is_pod_ending };
            for container in &mut self.containers {
                let index = Some(container.index);
                tidings
                    .extend(container.advance(&mut around).into_iter().map(|news| (index, news)));
            }
            self.direct(now, &mut tidings);
            if before == (tidings.len(), self.site.revision()) {
                break;
            }
        }
        tidings
    }

    /// Starts containers in their order, and stops them in theirs.
    fn direct(&mut self, now: Time, tidings: &mut Tidings) {
        let has_failed =
            |it: &Container| it.role == Role::Init && it.is_finished() && !it.has_succeeded();
        if self.containers.iter().any(has_failed) || self.regular().all(Container::is_finished) {
            self.ending_since.get_or_insert(now);
        }
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            (self.is_overdue, self.ending_since) = (true, Some(now));
            tidings.push((None, News::Overdue));
        }
        if let Some(since) = self.ending_since {
            return self.wind_down((since + pod_grace(&self.site)) - now, now, tidings);
        }
        let is_queued = |it: &Container| matches!(it.state, State::Queued);
        let Some(next) =
            self.containers.iter().position(is_queued).filter(|_| self.setup.is_done())
        else {
            return;
        };
        if self.containers[..next].last().is_none_or(Container::clears_the_way) {
            self.is_initialized |= self.containers[next].role == Role::Regular;
            let count = if self.is_initialized { usize::MAX } else { 1 };
            self.containers.iter_mut().skip(next).take(count).for_each(|it| it.take_turn(now));
        }
    }

    /// Sidecars outlast the other containers, and the last to start is the first to stop.
    fn wind_down(&mut self, grace: Duration, now: Time, tidings: &mut Tidings) {
        self.containers.iter_mut().for_each(Container::give_up);
        let mut is_needed = false;
        for container in self.containers.iter_mut().rev() {
            let (index, is_spared) =
                (container.index, is_needed && container.role == Role::Sidecar);
            if let Some(instance) = container.instance_mut() {
                is_needed = true;
                if !is_spared && instance.stop(grace, now) {
                    tidings.push((Some(index), News::Stopping));
                }
            }
        }
    }
}
