//! Suggests a correction for a mistyped word.

/// Returns the closest candidate within one edit (two for a word of over four bytes), if any.
pub fn closest<'a>(typed: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let max_edits = if typed.len() <= 4 { 1 } else { 2 };
    candidates
        .iter()
        .filter(|candidate| {
            candidate.len() > 1 && candidate.len().abs_diff(typed.len()) <= max_edits
        })
        .map(|candidate| (distance(&typed.to_ascii_lowercase(), candidate), *candidate))
        .min()
        .and_then(|(distance, candidate)| (distance <= max_edits).then_some(candidate))
}

/// The edit distance: the fewest insertions, deletions, replacements and swaps of adjacent bytes
/// that turn `from` into `to`.
fn distance(from: &str, to: &str) -> usize {
    let from = from.as_bytes();
    let to = to.as_bytes();
    let mut table = vec![vec![0; to.len() + 1]; from.len() + 1];
    for i in 0..=from.len() {
        for j in 0..=to.len() {
            if i == 0 || j == 0 {
                table[i][j] = i + j;
                continue;
            }
            let replaced = table[i - 1][j - 1] + usize::from(from[i - 1] != to[j - 1]);
            let mut best = replaced.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
            if i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1] {
                best = best.min(table[i - 2][j - 2] + 1);
            }
            table[i][j] = best;
        }
    }
    table[from.len()][to.len()]
}
