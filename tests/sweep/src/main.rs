//! Runs a range of histories. See docs/testing.md.

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::ExitCode;

use setpoint_sweep::{Coverage, History, judge, shrink};

const USAGE: &str = "usage: setpoint-sweep FIRST..END [--first-failure], or setpoint-sweep SEED";

/// Of each rule's failures, this many get a script. The others get a line.
const SHRUNK_PER_RULE: u32 = 2;
const PROGRESS_EVERY: u32 = 1000;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (seeds, stops) = match &arguments[..] {
        [seeds] => (parse(seeds), false),
        [seeds, flag] if flag == "--first-failure" => (parse(seeds), true),
        _ => (None, false),
    };
    let Some(seeds) = seeds else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };

    let (mut coverage, mut broken) = (Coverage::default(), BTreeMap::<&str, u32>::new());
    for seed in seeds.clone() {
        let history = History::new(seed);
        if let Err(failure) = judge(&history, &mut coverage) {
            let count = broken.entry(failure.breach.rule).or_default();
            *count += 1;
            if *count <= SHRUNK_PER_RULE {
                println!("{}", shrink(history, failure));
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
        eprintln!("{coverage}Not reached: {:?}", coverage.gaps());
    }
    ExitCode::from(u8::from(!broken.is_empty()))
}

fn parse(seeds: &str) -> Option<Range<u32>> {
    match seeds.split_once("..") {
        Some((first, end)) => Some(first.parse().ok()?..end.parse().ok()?),
        None => seeds.parse().ok().and_then(|seed: u32| Some(seed..seed.checked_add(1)?)),
    }
}
