//! Suggests a correction for a mistyped word.

use strsim::osa_distance;

/// Returns the closest candidate within one edit (two for a word of over four bytes), if any.
/// Swapping two neighbouring letters counts as one edit.
pub fn closest<'a>(typed: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let max_edits = if typed.len() <= 4 { 1 } else { 2 };
    candidates
        .iter()
        .filter(|candidate| {
            candidate.len() > 1 && candidate.len().abs_diff(typed.len()) <= max_edits
        })
        .map(|candidate| (osa_distance(&typed.to_ascii_lowercase(), candidate), *candidate))
        .min()
        .and_then(|(distance, candidate)| (distance <= max_edits).then_some(candidate))
}
