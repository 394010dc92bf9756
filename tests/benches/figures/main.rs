//! The native benchmarks. Each prints its figures, and fails if one misses its goal.
//! docs/reference/performance.md has the method. Pass names to run only those benchmarks.

mod meter;
mod scale;
mod seek;
mod soak;

use std::process::ExitCode;

/// Runs a benchmark, and returns whether it met its goals.
type Benchmark = fn() -> bool;

const BENCHMARKS: [(&str, Benchmark); 3] =
    [("seek", seek::measure), ("scale", scale::measure), ("soak", soak::measure)];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let named = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if let Some(unknown) = named.iter().find(|word| BENCHMARKS.iter().all(|(name, _)| name != word))
    {
        eprintln!("no part is called {unknown:?}: they are seek, scale and soak");
        return ExitCode::FAILURE;
    }
    let chosen = BENCHMARKS
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|word| word == name));
    let missed =
        Vec::from_iter(chosen.filter(|(_, benchmark)| !benchmark()).map(|(name, _)| *name));
    if missed.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("missed a goal: {}", missed.join(", "));
    ExitCode::FAILURE
}
