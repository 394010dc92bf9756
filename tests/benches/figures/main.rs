//! The native benchmarks. Each part prints its figures, and fails if one misses its goal.
//! docs/performance.md has the method. Name parts to run only those.

mod meter;
mod scale;
mod seek;
mod soak;

use std::process::ExitCode;

/// Tells whether it met its goals.
type Part = fn() -> bool;

const PARTS: [(&str, Part); 3] =
    [("seek", seek::measure), ("scale", scale::measure), ("soak", soak::measure)];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let named = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if let Some(unknown) = named.iter().find(|word| PARTS.iter().all(|(name, _)| name != word)) {
        eprintln!("no part is called {unknown:?}: they are seek, scale and soak");
        return ExitCode::FAILURE;
    }
    let chosen =
        PARTS.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name));
    let missed = Vec::from_iter(chosen.filter(|(_, part)| !part()).map(|(name, _)| *name));
    if missed.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("missed a goal: {}", missed.join(", "));
    ExitCode::FAILURE
}
