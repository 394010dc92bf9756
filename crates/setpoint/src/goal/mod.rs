//! Goals: statements about a cluster and its history, which lessons and `sim expect` judge.
//!
//! docs/goals.md has the language. A parsed goal holds its own memory, so judging it is a matter
//! of showing it each state in turn.

mod claim;
mod compare;
mod measure;
mod parse;
mod set;
mod tally;
mod tokens;
mod tryout;

use std::rc::Rc;

use setpoint_cluster::{Cause, Cluster, Store};

use crate::host::millis;
use claim::Claim;
pub(crate) use claim::Truth;
use measure::Measure;
pub(crate) use set::Set;
pub(crate) use tryout::{Tryout, step_to};

/// Besides after every event, a goal is judged this often, as time alone can meet it.
const BEAT_MS: u64 = 1000;

pub(crate) fn next_beat_ms(now_ms: u64) -> u64 {
    (now_ms / BEAT_MS + 1) * BEAT_MS
}

/// Runs a command on a copy of the cluster, and gives its output and whether it succeeded.
pub(crate) type Ask<'a> = &'a dyn Fn(&str) -> (String, bool);

/// A goal, with what it remembers of the states that it has seen.
#[derive(Clone)]
pub(crate) struct Judge {
    pub source: String,
    /// What `after` runs on a copy. Only a [`Tryout`] judges such a goal.
    script: Option<String>,
    /// The command of that script which failed.
    failed_command: Option<String>,
    /// The claim before any look.
    blank: Rc<Claim>,
    claim: Claim,
    origin: Option<Origin>,
    known_entries: u64,
    /// The beat and the journal's length when slow measures were last taken.
    sampled: (u64, u64),
    pub truth: Truth,
}

/// Where a history begins.
#[derive(Clone)]
struct Origin {
    ms: u64,
    stored: Store,
}

impl Origin {
    fn at(cluster: &Cluster) -> Origin {
        Origin { ms: millis(cluster.now()), stored: cluster.stored().clone() }
    }
}

/// One look at the cluster.
#[derive(Clone, Copy)]
struct Look<'a> {
    cluster: &'a Cluster,
    origin: &'a Origin,
    /// What has happened since the look before.
    news: &'a [&'a Cause],
    takes_slow_measures: bool,
    ask: Ask<'a>,
}

impl Judge {
    /// Objects are looked for in `namespace`, unless the goal names another.
    pub fn parse(source: &str, namespace: &str) -> Result<Judge, String> {
        let (script, claim) = parse::goal(source, namespace)?;
        Ok(Judge::new(source.into(), script, Rc::new(claim)))
    }

    fn new(source: String, script: Option<String>, blank: Rc<Claim>) -> Judge {
        Judge {
            source,
            script,
            failed_command: None,
            claim: Claim::clone(&blank),
            blank,
            origin: None,
            known_entries: 0,
            sampled: (0, 0),
            truth: Truth::default(),
        }
    }

    /// The same goal, with nothing remembered.
    pub fn anew(&self) -> Judge {
        Judge::new(self.source.clone(), self.script.clone(), self.blank.clone())
    }

    pub fn has_looked(&self) -> bool {
        self.origin.is_some()
    }

    /// Whether it has the form `after "SCRIPT" GOAL`.
    pub fn needs_copy(&self) -> bool {
        self.script.is_some()
    }

    /// History begins with the first call.
    pub fn observe(&mut self, cluster: &Cluster, ask: Ask) {
        let (journal, is_first) = (cluster.journal(), self.origin.is_none());
        let origin = self.origin.get_or_insert_with(|| Origin::at(cluster));
        let known = if is_first { journal.len() } else { self.known_entries };
        let news = Vec::from_iter(journal.recent().take_while(|entry| entry.id >= known));
        self.known_entries = journal.len();

        let now = (millis(cluster.now()) / BEAT_MS, journal.len() + cluster.version());
        let takes_slow_measures = is_first || (now.0 != self.sampled.0 && now.1 != self.sampled.1);
        if takes_slow_measures {
            self.sampled = now;
        }
        self.truth =
            self.claim.judge(Look { cluster, origin, news: &news, takes_slow_measures, ask });
    }

    /// As [`Judge::observe`], but takes slow measures even if they are not due.
    pub fn observe_afresh(&mut self, cluster: &Cluster, ask: Ask) {
        self.sampled = (u64::MAX, u64::MAX);
        self.observe(cluster, ask);
    }

    /// How far along it is, where one figure says so.
    pub fn reading(&self) -> Option<String> {
        match (self.needs_copy(), self.has_looked()) {
            (false, _) => self.claim.reading(),
            (true, false) => Some("to be tried".into()),
            (true, true) => Some("not so when tried".into()),
        }
    }

    /// Each measure with its latest value, to say why the goal is not met.
    pub fn evidence(&self) -> String {
        if let Some(command) = &self.failed_command {
            return format!("`{command}` failed on the copy");
        }
        let mut lines: Vec<String> = Vec::new();
        for line in self.claim.measures().into_iter().filter_map(Measure::evidence) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join("; ")
    }

    /// A kind, field, controller or traffic that it speaks of and the cluster lacks. Such a goal can hold
    /// for the wrong reason.
    pub fn mistake(&self, cluster: &Cluster) -> Option<String> {
        self.claim.measures().into_iter().find_map(|measure| measure.mistake(cluster))
    }

    pub fn needs_history(&self) -> bool {
        self.claim.remembers() || self.claim.measures().into_iter().any(Measure::needs_history)
    }

    pub fn runs_commands(&self) -> bool {
        self.claim.measures().into_iter().any(Measure::runs_commands)
    }
}

/// ``Did you mean `x`?``, or else all that could have been meant.
pub(crate) fn suggestion(word: &str, known: &[&str]) -> String {
    match setpoint_script::closest(word, known) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("Use one of: {}.", known.join(", ")),
    }
}
