//! The life of one container: start, run, exit, and start again in the same pod.

use std::time::Duration;

use setpoint_api::{Time, Value};

use super::app::{self, Image, Manner, image};
use super::environment;
use super::instance::{Ending, Instance, pod_grace};
use super::log::Log;
use super::news::News;
use super::probe::ProbeFailure;
use super::shell::{Setting, launch};
use super::site::Site;
use super::visits::Visitor;
use crate::store::Store;

const START_TIME: Duration = Duration::from_millis(600);
/// The kubelet polls its containers this often, so an exit shows for a moment before what follows.
const NOTICE_TIME: Duration = Duration::from_secs(1);
/// After a failed sync of the pod.
const RETRY_TIME: Duration = Duration::from_secs(12);
const FIRST_BACK_OFF: Duration = Duration::from_secs(10);
const MAX_BACK_OFF: Duration = Duration::from_secs(300);
pub const BACK_OFF_RESET: Duration = Duration::from_secs(600);
pub const START_ERROR: Ending = (128, "StartError");

#[derive(Clone)]
pub struct Container {
    /// Its place in the site.
    pub index: usize,
    pub role: Role,
    /// Its entry in the pod's spec.
    pub spec: Value,
    pub state: State,
    pub last_exit: Option<Exit>,
    pub starts: u32,
    pub previous_log: Log,
    pub probe_failure: Option<ProbeFailure>,
    /// The failure for which the kubelet last stopped it, and when that run had started.
    pub fatal_failure: Option<(Time, ProbeFailure)>,
    /// The commands of `kubectl exec` that were under way when it last exited.
    last_visitors: Vec<Visitor>,
    /// Exits or failed pulls in a row. Each doubles the back-off.
    failures: u32,
    /// Its image has changed, so it restarts whatever the pod's policy.
    is_replaced: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Init,
    Sidecar,
    Regular,
}

#[derive(Clone)]
pub enum State {
    /// Its turn has not come.
    Queued,
    Creating {
        until: Time,
    },
    InvalidImage,
    PullFailed {
        at: Time,
    },
    PullBackOff {
        until: Time,
    },
    Misconfigured {
        until: Time,
        message: String,
    },
    Running(Box<Instance>),
    /// It will be restarted.
    Exited {
        exit: Exit,
    },
    BackOff {
        until: Time,
        delay: Duration,
    },
    /// It will not. `None` if it never ran.
    Finished {
        exit: Option<Exit>,
    },
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub code: i64,
    pub reason: &'static str,
    pub started: Time,
    pub finished: Time,
}

/// What a container's next step depends on, beyond itself.
pub struct Surroundings<'a> {
    pub site: &'a mut Site,
    pub cache: &'a Store,
    pub now: Time,
    pub is_pod_ending: bool,
}

impl Container {
    pub fn new(index: usize, spec: &Value, is_init: bool) -> Container {
        let role = match (is_init, spec["restartPolicy"].str()) {
            (false, _) => Role::Regular,
            (true, "Always") => Role::Sidecar,
            (true, _) => Role::Init,
        };
        let (last_exit, starts, previous_log, probe_failure, failures, is_replaced) =
            Default::default();
        let (spec, state) = (spec.clone(), State::Queued);
        Container {
            index,
            role,
            spec,
            state,
            last_exit,
            starts,
            previous_log,
            last_visitors: Vec::new(),
            probe_failure,
            fatal_failure: None,
            failures,
            is_replaced,
        }
    }

    pub fn name(&self) -> &str {
        self.spec["name"].str()
    }

    pub fn instance(&self) -> Option<&Instance> {
        if let State::Running(instance) = &self.state { Some(instance) } else { None }
    }

    pub fn instance_mut(&mut self) -> Option<&mut Instance> {
        if let State::Running(instance) = &mut self.state { Some(instance) } else { None }
    }

    pub fn visitors(&mut self) -> &mut Vec<Visitor> {
        match &mut self.state {
            State::Running(instance) => &mut instance.visitors,
            _ => &mut self.last_visitors,
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, State::Finished { .. })
    }

    pub fn has_succeeded(&self) -> bool {
        matches!(self.state, State::Finished { exit: Some(exit) } if exit.code == 0)
    }

    pub fn has_started(&self) -> bool {
        self.instance().is_some_and(|instance| instance.has_started)
    }

    /// Whether the containers after it may start.
    pub fn clears_the_way(&self) -> bool {
        match self.role {
            Role::Init => self.has_succeeded(),
            Role::Sidecar => self.has_started(),
            Role::Regular => true,
        }
    }

    pub fn take_turn(&mut self, now: Time) {
        self.state = State::Creating { until: now + START_TIME };
    }

    pub fn next_change_at(&self, site: &Site) -> Option<Time> {
        match &self.state {
            State::Creating { until }
            | State::PullBackOff { until }
            | State::Misconfigured { until, .. }
            | State::BackOff { until, .. } => Some(*until),
            State::PullFailed { at } => Some(*at + NOTICE_TIME),
            State::Exited { exit } => Some(exit.finished + NOTICE_TIME),
            State::Running(instance) => instance.next_change_at(site),
            State::Queued | State::InvalidImage | State::Finished { .. } => None,
        }
    }

    /// Takes the next step, if one is due.
    pub fn advance(&mut self, around: &mut Surroundings) -> Vec<News> {
        let (now, mut news) = (around.now, Vec::new());
        let is_due = self.next_change_at(around.site).is_some_and(|at| at <= now);
        match &mut self.state {
            State::Running(instance) => {
                let (ending, started) =
                    (instance.advance(around.site, now, &mut news), instance.started);
                news.extend(ending.map(|ending| self.exit(ending, started, around)));
            }
            _ if !is_due => {}
            State::PullFailed { at } => {
                self.state = State::PullBackOff { until: *at + back_off(self.failures) };
                news.push(News::PullBackOff);
            }
            // The first restart does not wait.
            State::Exited { exit } if self.failures > 1 => {
                let (exit, delay) = (*exit, back_off(self.failures - 1));
                (self.last_exit, self.state) =
                    (Some(exit), State::BackOff { until: exit.finished + delay, delay });
                news.push(News::BackOff { delay });
            }
            State::Exited { exit } => {
                self.last_exit = Some(*exit);
                news = self.start(around);
            }
            _ => news = self.start(around),
        }
        for each in &news {
            if let News::ProbeFailed { failure, .. } = each {
                self.probe_failure = Some(failure.clone());
            } else if let News::KilledByProbe { .. } = each {
                let started = self.instance().map(|instance| instance.started);
                self.fatal_failure = started.zip(self.probe_failure.clone());
            }
        }
        news
    }

    pub fn lose_power(&mut self, around: &mut Surroundings) {
        if let Some(started) = self.instance().map(|instance| instance.started) {
            self.exit((255, "Unknown"), started, around);
        }
    }

    /// The pod is ending, so whatever is not running now never will.
    pub fn give_up(&mut self) {
        let exit = match self.state {
            State::Running(_) | State::Finished { .. } => return,
            State::Exited { exit } => Some(exit),
            _ => self.last_exit.take(),
        };
        self.state = State::Finished { exit };
    }

    /// A new image restarts the container, with a clean slate. Tells whether it was running.
    pub fn replace(&mut self, spec: &Value, site: &Site, now: Time) -> bool {
        (self.spec, self.failures) = (spec.clone(), 0);
        match &mut self.state {
            State::Running(instance) => {
                instance.stop(pod_grace(site), now);
                self.is_replaced = true;
            }
            State::Queued | State::Exited { .. } | State::Finished { .. } => {}
            _ => self.take_turn(now),
        }
        self.is_replaced
    }

    fn start(&mut self, around: &mut Surroundings) -> Vec<News> {
        let (site, now) = (&mut *around.site, around.now);
        if !image::has_valid_name(&self.spec) {
            self.state = State::InvalidImage;
            return vec![News::InvalidImage];
        }
        if !image::can_pull(&self.spec) {
            self.failures += 1;
            self.state = State::PullFailed { at: now };
            return vec![News::PullFailed];
        }
        let environment = match environment::build(&self.spec, site, around.cache) {
            Ok(environment) => environment,
            Err(message) => {
                let is_repeat = matches!(&self.state, State::Misconfigured { message: old, .. } if *old == message);
                self.state =
                    State::Misconfigured { until: now + RETRY_TIME, message: message.clone() };
                return vec![News::Misconfigured { message, is_repeat }];
            }
        };
        let (image, argv) = (Image::of(&self.spec), launch::argv(&self.spec, &environment));
        let is_first = site.pod["spec"]["containers"][0]["name"] == self.spec["name"];
        let annotations =
            if is_first { &site.pod["metadata"]["annotations"] } else { &Value::Null };
        let setting = Setting {
            index: self.index,
            spec: environment::with_sub_paths(&self.spec, &environment),
            environment,
            image,
            manner: Manner::of(image, &argv, annotations),
            must_end: self.role == Role::Init,
            is_lasting: self.restart_policy(site) == "Always",
        };
        site.disk.reset(&setting.spec, &image_files(image, site));
        self.previous_log = std::mem::take(site.log_mut(self.index));
        self.starts += 1;
        if image.is("shell") {
            image.values("log").for_each(|line| site.log_mut(self.index).print(line, now));
        }
        if let Some(program) = argv.first().filter(|program| setting.lacks(program, site)) {
            site.log_mut(self.index).notice(&setting.absence(program), now);
            return vec![
                News::StartFailed { message: start_error(program) },
                self.exit(START_ERROR, now, around),
            ];
        }
        self.state = State::Running(Box::new(Instance::new(&argv, setting, site, now)));
        vec![News::Started { is_restart: self.starts > 1 }]
    }

    fn restart_policy<'a>(&self, site: &'a Site) -> &'a str {
        match (self.role, site.pod["spec"]["restartPolicy"].str()) {
            (Role::Sidecar, _) => "Always",
            (Role::Init, "Always") => "OnFailure",
            (_, policy) => policy,
        }
    }

    fn exit(&mut self, (code, reason): Ending, started: Time, around: &mut Surroundings) -> News {
        let exit = Exit { code, reason, started, finished: around.now };
        self.last_visitors = std::mem::take(self.visitors());
        *around.site.app_mut(self.index) = None;
        around.site.log_mut(self.index).close(around.now);
        let policy = self.restart_policy(around.site);
        let restarts = std::mem::take(&mut self.is_replaced)
            || policy == "Always"
            || (policy == "OnFailure" && code != 0);
        self.failures = if around.now - started > BACK_OFF_RESET { 1 } else { self.failures + 1 };
        self.state = match restarts && !around.is_pod_ending {
            true => State::Exited { exit },
            false => State::Finished { exit: Some(exit) },
        };
        News::Exited(exit)
    }
}

pub fn start_error(program: &str) -> String {
    format!("failed to create containerd task: OCI runtime create failed: {}", not_in_path(program))
}

pub fn not_in_path(program: &str) -> String {
    format!(
        "unable to start container process: exec: {program:?}: executable file not found in $PATH"
    )
}

fn image_files(image: Image, site: &Site) -> Vec<(String, String)> {
    let search =
        format!("{}.svc.cluster.local svc.cluster.local cluster.local", site.pod.namespace());
    let mut files = vec![
        ("/etc/hostname".into(), format!("{}\n", site.hostname())),
        (
            "/etc/resolv.conf".into(),
            format!("search {search}\nnameserver 10.96.0.10\noptions ndots:5\n"),
        ),
    ];
    files.extend(
        image.value("root").map(|root| format!("{root}/index.html")).zip(app::front_page(image)),
    );
    files
}

pub fn back_off(failures: u32) -> Duration {
    FIRST_BACK_OFF
        .saturating_mul(2_u32.saturating_pow(failures.saturating_sub(1)))
        .min(MAX_BACK_OFF)
}
