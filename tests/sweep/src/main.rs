//! Runs a range of histories. See docs/testing.md.

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::ExitCode;

use setpoint_sweep::{Coverage, Failure, History, Score, judge, judge_verdicts, shrink};

const USAGE: &str = "usage: setpoint-sweep [verdicts] FIRST..END [--first-failure], or setpoint-sweep [verdicts] SEED";

/// Of each rule's failures, this many get a script. The others get a line.
const SHRUNK_PER_RULE: u32 = 2;
const PROGRESS_EVERY: u32 = 1000;

/// One way of playing and judging histories, with what it has reached so far.
trait Sweep: Default {
    fn history(seed: u32) -> History;
    fn judge(&mut self, history: &History) -> Result<(), Failure>;
    fn summary(&self) -> String;
}

impl Sweep for Coverage {
    fn history(seed: u32) -> History {
        History::new(seed)
    }

    fn judge(&mut self, history: &History) -> Result<(), Failure> {
        judge(history, self)
    }

    fn summary(&self) -> String {
        format!("{self}Not reached: {:?}", self.gaps())
    }
}

impl Sweep for Score {
    fn history(seed: u32) -> History {
        History::troubled(seed)
    }

    fn judge(&mut self, history: &History) -> Result<(), Failure> {
        judge_verdicts(history, self)
    }

    fn summary(&self) -> String {
        self.to_string()
    }
}

fn main() -> ExitCode {
    let mut arguments = Vec::from_iter(std::env::args().skip(1));
    let is_of_verdicts = arguments.first().is_some_and(|word| word == "verdicts");
    arguments.drain(..usize::from(is_of_verdicts));
    let (seeds, stops) = match &arguments[..] {
        [seeds] => (parse(seeds), false),
        [seeds, flag] if flag == "--first-failure" => (parse(seeds), true),
        _ => (None, false),
    };
    match seeds {
        Some(seeds) if is_of_verdicts => run::<Score>(seeds, stops),
        Some(seeds) => run::<Coverage>(seeds, stops),
        None => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn run<S: Sweep>(seeds: Range<u32>, stops: bool) -> ExitCode {
    let mut sweep = S::default();
    let mut broken = BTreeMap::<&str, u32>::new();
    for seed in seeds.clone() {
        let history = S::history(seed);
        if let Err(failure) = sweep.judge(&history) {
            let count = broken.entry(failure.breach.rule).or_default();
            *count += 1;
            if *count <= SHRUNK_PER_RULE {
                println!("{}", shrink(history, failure, |form| S::default().judge(form)));
            } else {
                let headline = failure.breach.detail.lines().next().unwrap_or_default();
                println!("# History {seed} breaks `{}`: {headline}", failure.breach.rule);
            }
            if stops {
                return ExitCode::FAILURE;
            }
        } else if seeds.len() == 1 {
            println!("{}{}", history.storm_script(), history.calm.join("\n"));
        }
        if seeds.len() > 1 && ((seed + 1).is_multiple_of(PROGRESS_EVERY) || seed + 1 == seeds.end) {
            eprintln!("{}..{}: {} failed", seeds.start, seed + 1, broken.values().sum::<u32>());
        }
    }
    if seeds.len() > 1 {
        eprintln!("{}", sweep.summary());
    }
    ExitCode::from(u8::from(!broken.is_empty()))
}

fn parse(seeds: &str) -> Option<Range<u32>> {
    match seeds.split_once("..") {
        Some((first, end)) => Some(first.parse().ok()?..end.parse().ok()?),
        None => seeds.parse().ok().and_then(|seed: u32| Some(seed..seed.checked_add(1)?)),
    }
}
