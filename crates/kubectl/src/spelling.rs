//! Measures how far a typed word is from a known one.

pub fn resembles(typed: &str, name: &str) -> bool {
    let max_edits = if name.len() <= 3 { 1 } else { 2 };
    typed.len().abs_diff(name.len()) <= max_edits && distance(typed, name) <= max_edits
}

/// The edit distance, ignoring case.
pub fn distance(typed: &str, name: &str) -> usize {
    edit_distance(&typed.to_ascii_lowercase(), &name.to_ascii_lowercase())
}

/// The Levenshtein distance. It counts bytes, as Cobra does when it suggests a command.
pub fn edit_distance(from: &str, to: &str) -> usize {
    strsim::generic_levenshtein(&Vec::from(from), &Vec::from(to))
}
