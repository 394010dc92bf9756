//! What a mistyped word may have meant.

/// The candidate within a slip or two of the fingers, if there is one.
pub fn closest<'a>(typed: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let slips = if typed.len() <= 4 { 1 } else { 2 };
    candidates
        .iter()
        .filter(|candidate| candidate.len() > 1 && candidate.len().abs_diff(typed.len()) <= slips)
        .map(|candidate| (distance(&typed.to_ascii_lowercase(), candidate), *candidate))
        .min()
        .and_then(|(distance, candidate)| (distance <= slips).then_some(candidate))
}

/// The fewest insertions, deletions, replacements and swaps of neighbours from one to the other.
fn distance(from: &str, to: &str) -> usize {
    let (from, to) = (from.as_bytes(), to.as_bytes());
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
