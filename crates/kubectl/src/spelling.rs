//! How far a typed word is from a known one.

pub fn resembles(typed: &str, name: &str) -> bool {
    let slips = if name.len() <= 3 { 1 } else { 2 };
    typed.len().abs_diff(name.len()) <= slips && distance(typed, name) <= slips
}

/// Whatever their case.
pub fn distance(typed: &str, name: &str) -> usize {
    edit_distance(&typed.to_ascii_lowercase(), &name.to_ascii_lowercase())
}

/// Levenshtein's.
pub fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=a.len()).collect();
    for (done, b_byte) in b.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, a_byte) in a.bytes().enumerate() {
            let replaced = diagonal + usize::from(a_byte != b_byte);
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(diagonal + 1).min(row[at] + 1);
        }
    }
    row[a.len()]
}
