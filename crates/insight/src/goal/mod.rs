//! Goals: statements about a cluster and its history, which lessons and `sim expect` evaluate.
//!
//! docs/instructors/goals.md describes the language. A parsed goal keeps its own history, so it is
//! evaluated by showing it each state in order.

mod compare;
mod counter;
mod expr;
mod measure;
mod parse;
mod set;
mod tokens;

use std::rc::Rc;

use setpoint_cluster::{Cluster, EntryRef, Store};

use crate::units::millis;
use expr::GoalExpr;
pub use expr::GoalResult;
use measure::Measure;
pub use set::ObjectSet;

/// A goal is evaluated after every event, and also this often, because time alone can satisfy it.
const EVALUATION_PERIOD_MS: u64 = 1000;

pub fn next_evaluation_ms(now_ms: u64) -> u64 {
    (now_ms / EVALUATION_PERIOD_MS + 1) * EVALUATION_PERIOD_MS
}

/// Runs a command on a copy of the cluster, and returns its output and whether it succeeded.
pub type CommandRunner<'a> = &'a dyn Fn(&str) -> (String, bool);

/// A parsed goal, with what it remembers of the states that it has seen.
#[derive(Clone)]
pub struct GoalEvaluator {
    pub source: String,
    /// The script that `after` runs on a copy. Only a lesson evaluates such a goal.
    pub script: Option<String>,
    /// The command of that script which failed.
    pub failed_command: Option<String>,
    /// The expression as it was parsed, before any observation.
    initial_expr: Rc<GoalExpr>,
    expr: GoalExpr,
    origin: Option<HistoryStart>,
    known_entries: u64,
    /// The evaluation period and the change count at which slow measures were last computed.
    sampled: (u64, u64),
    pub result: GoalResult,
}

/// The point at which a goal's history begins.
#[derive(Clone)]
struct HistoryStart {
    ms: u64,
    stored: Store,
}

impl HistoryStart {
    fn at(cluster: &Cluster) -> HistoryStart {
        HistoryStart { ms: millis(cluster.now()), stored: cluster.stored().clone() }
    }
}

/// The input to one evaluation of a goal.
#[derive(Clone, Copy)]
struct GoalObservation<'a> {
    cluster: &'a Cluster,
    origin: &'a HistoryStart,
    /// The journal entries since the previous observation.
    new_entries: &'a [&'a EntryRef],
    takes_slow_measures: bool,
    run_command: CommandRunner<'a>,
}

impl GoalEvaluator {
    /// Parses a goal. Objects are looked up in `namespace`, unless the goal names another.
    pub fn parse(source: &str, namespace: &str) -> Result<GoalEvaluator, String> {
        let (script, expr) = parse::goal(source, namespace)?;
        Ok(GoalEvaluator::new(source.into(), script, Rc::new(expr)))
    }

    fn new(source: String, script: Option<String>, blank: Rc<GoalExpr>) -> GoalEvaluator {
        GoalEvaluator {
            source,
            script,
            failed_command: None,
            expr: GoalExpr::clone(&blank),
            initial_expr: blank,
            origin: None,
            known_entries: 0,
            sampled: (0, 0),
            result: GoalResult::default(),
        }
    }

    /// The same goal, with nothing remembered.
    pub fn fresh_copy(&self) -> GoalEvaluator {
        GoalEvaluator::new(self.source.clone(), self.script.clone(), self.initial_expr.clone())
    }

    pub fn has_observed(&self) -> bool {
        self.origin.is_some()
    }

    /// Whether it has the form `after "SCRIPT" GOAL`.
    pub fn needs_copy(&self) -> bool {
        self.script.is_some()
    }

    /// Evaluates the goal on this state. The goal's history begins with the first call.
    pub fn observe(&mut self, cluster: &Cluster, ask: CommandRunner) {
        let journal = cluster.journal();
        let is_first = self.origin.is_none();
        let origin = self.origin.get_or_insert_with(|| HistoryStart::at(cluster));
        let known = if is_first { journal.len() } else { self.known_entries };
        let new_entries = Vec::from_iter(journal.recent().take_while(|entry| entry.id >= known));
        self.known_entries = journal.len();

        let now = (millis(cluster.now()) / EVALUATION_PERIOD_MS, journal.len() + cluster.version());
        let takes_slow_measures = is_first || (now.0 != self.sampled.0 && now.1 != self.sampled.1);
        if takes_slow_measures {
            self.sampled = now;
        }
        self.result = self.expr.evaluate(GoalObservation {
            cluster,
            origin,
            new_entries: &new_entries,
            takes_slow_measures,
            run_command: ask,
        });
    }

    /// Like [`GoalEvaluator::observe`], but computes slow measures even if they are not due.
    pub fn observe_fully(&mut self, cluster: &Cluster, ask: CommandRunner) {
        self.sampled = (u64::MAX, u64::MAX);
        self.observe(cluster, ask);
    }

    /// A short note on the goal's progress, such as `now 2`, if there is one.
    pub fn reading(&self) -> Option<String> {
        match (self.needs_copy(), self.has_observed()) {
            (false, _) => self.expr.reading(),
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
        for line in self.expr.measures().into_iter().filter_map(Measure::evidence) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join("; ")
    }

    /// An error about a kind, field, controller or traffic that the goal names and the cluster
    /// lacks. Such a goal could hold for the wrong reason.
    pub fn find_error(&self, cluster: &Cluster) -> Option<String> {
        self.expr.measures().into_iter().find_map(|measure| measure.find_error(cluster))
    }

    pub fn needs_history(&self) -> bool {
        self.expr.is_temporal() || self.expr.measures().into_iter().any(Measure::needs_history)
    }

    pub fn runs_commands(&self) -> bool {
        self.expr.measures().into_iter().any(Measure::runs_commands)
    }
}

/// Suggests the closest known word, or else lists all of them.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    match setpoint_shell::closest(word, known) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("Use one of: {}.", known.join(", ")),
    }
}
