//! Runs a range of histories. See docs/contributors/testing.md.

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::ExitCode;

use setpoint_sweep::{
    Coverage, RandomHistory, SweepFailure, VerdictStats, check_history, check_history_verdicts,
    shrink,
};

const USAGE: &str = "usage: setpoint-sweep [verdicts] FIRST..END [--first-failure], or setpoint-sweep [verdicts] SEED";

/// This many failures of each rule are shrunk and printed as scripts. The others get one line each.
const SHRUNK_PER_RULE: u32 = 2;
const PROGRESS_EVERY: u32 = 1000;

/// A way to generate and check histories, which also collects statistics about them.
trait Sweep: Default {
    fn history(seed: u32) -> RandomHistory;
    fn check(&mut self, history: &RandomHistory) -> Result<(), SweepFailure>;
    fn summary(&self) -> String;
}

impl Sweep for Coverage {
    fn history(seed: u32) -> RandomHistory {
        RandomHistory::new(seed)
    }

    fn check(&mut self, history: &RandomHistory) -> Result<(), SweepFailure> {
        check_history(history, self)
    }

    fn summary(&self) -> String {
        format!("{self}Not reached: {:?}", self.gaps())
    }
}

impl Sweep for VerdictStats {
    fn history(seed: u32) -> RandomHistory {
        RandomHistory::troubled(seed)
    }

    fn check(&mut self, history: &RandomHistory) -> Result<(), SweepFailure> {
        check_history_verdicts(history, self)
    }

    fn summary(&self) -> String {
        self.to_string()
    }
}

fn main() -> ExitCode {
    let mut arguments = Vec::from_iter(std::env::args().skip(1));
    let checks_verdicts = arguments.first().is_some_and(|word| word == "verdicts");
    arguments.drain(..usize::from(checks_verdicts));
    let (seeds, stop_at_first_failure) = match &arguments[..] {
        [seeds] => (parse(seeds), false),
        [seeds, flag] if flag == "--first-failure" => (parse(seeds), true),
        _ => (None, false),
    };
    match seeds {
        Some(seeds) if checks_verdicts => run::<VerdictStats>(seeds, stop_at_first_failure),
        Some(seeds) => run::<Coverage>(seeds, stop_at_first_failure),
        None => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn run<S: Sweep>(seeds: Range<u32>, stop_at_first_failure: bool) -> ExitCode {
    let mut sweep = S::default();
    let mut failures_by_rule = BTreeMap::<&str, u32>::new();
    for seed in seeds.clone() {
        let history = S::history(seed);
        if let Err(failure) = sweep.check(&history) {
            let count = failures_by_rule.entry(failure.violation.rule).or_default();
            *count += 1;
            if *count <= SHRUNK_PER_RULE {
                println!("{}", shrink(history, failure, |candidate| S::default().check(candidate)));
            } else {
                let headline = failure.violation.detail.lines().next().unwrap_or_default();
                println!("# History {seed} breaks `{}`: {headline}", failure.violation.rule);
            }
            if stop_at_first_failure {
                return ExitCode::FAILURE;
            }
        } else if seeds.len() == 1 {
            println!("{}{}", history.main_script(), history.cleanup.join("\n"));
        }
        if seeds.len() > 1 && ((seed + 1).is_multiple_of(PROGRESS_EVERY) || seed + 1 == seeds.end) {
            eprintln!(
                "{}..{}: {} failed",
                seeds.start,
                seed + 1,
                failures_by_rule.values().sum::<u32>()
            );
        }
    }
    if seeds.len() > 1 {
        eprintln!("{}", sweep.summary());
    }
    ExitCode::from(u8::from(!failures_by_rule.is_empty()))
}

fn parse(seeds: &str) -> Option<Range<u32>> {
    match seeds.split_once("..") {
        Some((first, end)) => Some(first.parse().ok()?..end.parse().ok()?),
        None => seeds.parse().ok().and_then(|seed: u32| Some(seed..seed.checked_add(1)?)),
    }
}
