//! One run of a container: its process, hooks and probes, from start to exit.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::Time;
use setpoint_script::Output;

use super::action::Action;
use super::app::App;
use super::news::News;
use super::probe::{Probe, ProbeFailure, Prober, seconds};
use super::shell::{Duty, Process, Setting};
use super::site::Site;
use super::visits::Visitor;

/// From a server's closing its port to its exit.
const SERVER_STOP_TIME: Duration = Duration::from_secs(1);
/// The least that SIGKILL waits after SIGTERM.
const MIN_STOP_TIME: Duration = Duration::from_secs(2);
pub const KILLED: i64 = 137;
pub const OOM_KILLED: &str = "OOMKilled";

#[derive(Clone)]
pub struct Instance {
    pub started: Time,
    pub setting: Rc<Setting>,
    pub visitors: Vec<Visitor>,
    main: Process,
    /// When the main process began its present wait.
    waits_since: Time,
    post_start: Option<Action>,
    probers: Vec<Prober>,
    /// Its postStart hook and its startup probe are behind it.
    pub has_started: bool,
    stopping: Option<Stopping>,
    /// The first of the ends that are bound to come.
    end: Option<(Time, Ending)>,
}

#[derive(Clone)]
struct Stopping {
    asked_at: Time,
    deadline: Time,
    pre_stop: Option<Action>,
    is_signalled: bool,
}

/// An exit code and its reason.
pub type Ending = (i64, &'static str);

pub fn ending(code: i64) -> Ending {
    (code, if code == 0 { "Completed" } else { "Error" })
}

impl Instance {
    pub fn new(argv: &[String], setting: Setting, site: &Site, now: Time) -> Instance {
        let oom = setting.manner.time_to_oom(&setting.spec);
        let hook = setting.spec["lifecycle"].get("postStart");
        Instance {
            started: now,
            visitors: Vec::new(),
            main: Process::new(argv, Duty::Main, &setting, site),
            waits_since: now,
            post_start: hook.map(Action::hook),
            probers: Vec::from_iter(Prober::new(Probe::Startup, &setting.spec, now, now)),
            has_started: false,
            stopping: None,
            end: oom.map(|span| (now + span, (KILLED, OOM_KILLED))),
            setting: Rc::new(setting),
        }
    }

    pub fn is_in_post_start(&self) -> bool {
        self.post_start.is_some()
    }

    pub fn is_ready(&self) -> bool {
        let is_unready = |it: &Prober| it.probe == Probe::Readiness && it.passes != Some(true);
        self.has_started && !self.probers.iter().any(is_unready)
    }

    pub fn processes(&mut self) -> impl Iterator<Item = &mut Process> {
        let attempts = self.probers.iter_mut().map(|prober| &mut prober.attempt);
        let hooks =
            self.stopping.iter_mut().map(|it| &mut it.pre_stop).chain([&mut self.post_start]);
        let checks =
            attempts.chain(hooks).filter_map(|action| action.as_mut()?.process.as_deref_mut());
        let visitors = self.visitors.iter_mut().map(|visitor| &mut visitor.process);
        std::iter::once(&mut self.main).chain(checks).chain(visitors)
    }

    pub fn next_change_at(&self, site: &Site) -> Option<Time> {
        let stopping = self.stopping.as_ref().filter(|stopping| !stopping.is_signalled);
        let hooks = stopping.iter().flat_map(|it| &it.pre_stop).chain(&self.post_start);
        let probers = self.probers.iter().filter(|_| !self.is_in_post_start());
        let own = [
            self.end.map(|(at, _)| at),
            self.main.wake_at(),
            stopping.map(|stopping| stopping.deadline),
            site.app(self.setting.index).and_then(App::next_change_at),
        ];
        (own.into_iter().chain(hooks.map(Action::next_change_at)))
            .chain(probers.map(Prober::next_change_at))
            .chain(self.visitors.iter().map(|visitor| visitor.process.wake_at()))
            .flatten()
            .min()
    }

    /// Whether it is bound to end, or its main process is in a timed wait of more than this.
    pub fn awaits_change(&self, routine: Duration) -> bool {
        self.end.is_some() || self.main.wake_at().is_some_and(|at| at - self.waits_since > routine)
    }

    pub fn is_counting(&self) -> bool {
        let hook = self.post_start.as_ref().and_then(|action| action.process.as_deref());
        self.main.is_counting() || hook.is_some_and(Process::is_counting)
    }

    /// Does what is due, and gives its ending if it has come.
    pub fn advance(&mut self, site: &mut Site, now: Time, news: &mut Vec<News>) -> Option<Ending> {
        let (setting, mut out) = (self.setting.clone(), Output::default());
        let wake_at = self.main.wake_at();
        let status = self.main.run(&setting, site, now, &mut out);
        if self.main.wake_at() != wake_at {
            self.waits_since = now;
        }
        site.record(setting.index, &out, now);
        let due = self.end.filter(|(at, _)| *at <= now).map(|(_, ending)| ending);
        if let Some(ending) = due.or(status.map(|status| ending(status.into()))) {
            return Some(ending);
        }
        if site.app(setting.index).and_then(App::next_change_at).is_some_and(|at| at <= now) {
            news.extend(site.app_mut(setting.index).as_mut().and_then(|app| app.advance(now)));
            if matches!(news.last(), Some(News::OpenedPort)) {
                site.greet(setting.index, now);
            }
        }
        self.visitors.retain_mut(|visitor| visitor.advance(&setting, site, now));
        self.run_hooks(site, now, news);
        if !self.is_in_post_start() {
            self.run_probes(site, now, news);
        }
        if self.processes().any(|process| std::mem::take(&mut process.traces.has_signalled)) {
            self.signal(site, now);
        }
        None
    }

    pub fn end_at(&mut self, at: Time, ending: Ending) {
        self.end = self.end.filter(|(own, _)| *own <= at).or(Some((at, ending)));
    }

    /// Runs preStop, sends SIGTERM, and sends SIGKILL when the grace period is over. Asking again
    /// can only shorten that. Tells whether this was the first time.
    pub fn stop(&mut self, grace: Duration, now: Time) -> bool {
        let is_first = self.stopping.is_none();
        let hook = self.setting.spec["lifecycle"].get("preStop").filter(|_| !grace.is_zero());
        let stopping = self.stopping.get_or_insert_with(|| Stopping {
            asked_at: now,
            deadline: now + grace,
            pre_stop: hook.map(Action::hook),
            is_signalled: false,
        });
        stopping.deadline = stopping.deadline.min(now + grace);
        if stopping.is_signalled {
            let at = stopping.deadline.max(stopping.asked_at + MIN_STOP_TIME);
            self.end_at(at, ending(KILLED));
        }
        self.probers.retain(|prober| prober.probe == Probe::Readiness);
        is_first
    }

    fn run_hooks(&mut self, site: &mut Site, now: Time, news: &mut Vec<News>) {
        let setting = self.setting.clone();
        if let Some(verdict) =
            self.post_start.as_mut().and_then(|it| it.advance(&setting, site, now))
        {
            self.post_start = None;
            news.push(News::PostStartEnded { has_failed: verdict.is_err() });
            if verdict.is_err() {
                self.stop(pod_grace(site), now);
            }
        }
        let Some(stopping) = self.stopping.as_mut().filter(|it| !it.is_signalled) else { return };
        let verdict =
            stopping.pre_stop.as_mut().map_or(Some(Ok(())), |it| it.advance(&setting, site, now));
        if verdict.is_none() && now < stopping.deadline {
            return;
        }
        news.extend(matches!(verdict, Some(Err(_))).then_some(News::PreStopFailed));
        (stopping.pre_stop, stopping.is_signalled, stopping.asked_at) = (None, true, now);
        let at = stopping.deadline.max(now + MIN_STOP_TIME);
        self.end_at(at, ending(KILLED));
        self.signal(site, now);
    }

    /// Process 1 ignores SIGTERM unless it is a server, or a script with a trap.
    fn signal(&mut self, site: &mut Site, now: Time) {
        self.main.signal();
        let app = site.app_mut(self.setting.index).as_mut();
        if let Some(closes_at) = app.and_then(|app| app.terminate(now)) {
            self.end_at(closes_at + SERVER_STOP_TIME, ending(0));
        }
    }

    fn run_probes(&mut self, site: &mut Site, now: Time, news: &mut Vec<News>) {
        let setting = self.setting.clone();
        self.probers.retain(|it| it.probe != Probe::Startup || it.passes != Some(true));
        if !self.has_started && self.probers.is_empty() && self.stopping.is_none() {
            self.has_started = true;
            let later = [Probe::Liveness, Probe::Readiness].into_iter();
            self.probers
                .extend(later.filter_map(|it| Prober::new(it, &setting.spec, self.started, now)));
        }
        let mut fatal = None;
        for prober in &mut self.probers {
            let Some(finding) = prober.advance(&setting, site, now) else { continue };
            let (probe, has_failed) = (prober.probe, finding.verdict.is_err());
            if let Err(message) = finding.verdict {
                let was_starting_up = site.app(setting.index).is_some_and(App::is_starting_up);
                let failure = ProbeFailure { probe, message, was_starting_up };
                news.push(News::ProbeFailed { failure, is_repeat: finding.streak > 1 });
            }
            match (finding.is_decisive, has_failed, probe) {
                (false, ..) => {}
                (_, false, _) => news.push(News::ProbePassed(probe)),
                (_, _, Probe::Readiness) => {
                    news.push(News::BecameUnready { failures: finding.streak })
                }
                _ => fatal = Some((probe, finding.streak, prober.grace())),
            }
        }
        if let Some((probe, failures, grace)) = fatal {
            news.push(News::KilledByProbe { probe, failures });
            self.stop(grace.unwrap_or_else(|| pod_grace(site)), now);
        }
    }
}

pub fn pod_grace(site: &Site) -> Duration {
    let granted = site.pod["metadata"].get("deletionGracePeriodSeconds");
    seconds(granted.unwrap_or(&site.pod["spec"]["terminationGracePeriodSeconds"]))
}
