//! Measures how far a typed word is from a known one.

pub fn resembles(typed: &str, name: &str) -> bool {
    let max_edits = if name.len() <= 3 { 1 } else { 2 };
    typed.len().abs_diff(name.len()) <= max_edits && distance(typed, name) <= max_edits
}

/// The edit distance, ignoring case.
pub fn distance(typed: &str, name: &str) -> usize {
    edit_distance(&typed.to_ascii_lowercase(), &name.to_ascii_lowercase())
}

/// The Levenshtein distance.
pub fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=a.len()).collect();
    for (done, b_byte) in b.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (index, a_byte) in a.bytes().enumerate() {
            let replaced = diagonal + usize::from(a_byte != b_byte);
            diagonal = row[index + 1];
            row[index + 1] = replaced.min(diagonal + 1).min(row[index] + 1);
        }
    }
    row[a.len()]
}
