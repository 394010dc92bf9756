//! Produces a unified diff, as `diff -u` does.

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag, group_diff_ops};

const CONTEXT: usize = 3;

/// Comparing takes quadratic time. With more lines than this between the first change and the last,
/// in both texts together, all of them are shown as changed.
const MAX_COMPARED_LINES: usize = 6_000;

pub fn hunks(old: &str, new: &str) -> String {
    let old = Vec::from_iter(old.lines());
    let new = Vec::from_iter(new.lines());
    let mut text = String::new();
    for hunk in group_diff_ops(compare(&old, &new), CONTEXT) {
        text += &header(&hunk);
        let mut print = |mark: &str, lines: &[&str]| {
            text.extend(lines.iter().flat_map(|line| [mark, *line, "\n"]));
        };
        for op in hunk {
            if op.tag() == DiffTag::Equal {
                print(" ", &old[op.old_range()]);
            } else {
                print("-", &old[op.old_range()]);
                print("+", &new[op.new_range()]);
            }
        }
    }
    text
}

/// `similar` may give a deletion or an insertion a wrong position in the other text. So a hunk's
/// start is read from its leading context, which it lacks only at the top of the file.
fn header(hunk: &[DiffOp]) -> String {
    let (old_start, new_start) = match hunk.first() {
        Some(&DiffOp::Equal { old_index, new_index, .. }) => (old_index, new_index),
        _ => (0, 0),
    };
    let old_span = span(old_start, hunk.iter().map(|op| op.old_range().len()).sum());
    let new_span = span(new_start, hunk.iter().map(|op| op.new_range().len()).sum());
    format!("@@ -{old_span} +{new_span} @@\n")
}

fn span(lines_before: usize, length: usize) -> String {
    match length {
        0 => format!("{lines_before},0"),
        1 => format!("{}", lines_before + 1),
        _ => format!("{},{length}", lines_before + 1),
    }
}

fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let is_same = |pair: &(&&str, &&str)| pair.0 == pair.1;
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let old_len = old.len() - head - tail;
    let new_len = new.len() - head - tail;
    if old_len + new_len > MAX_COMPARED_LINES {
        return vec![
            DiffOp::Equal { old_index: 0, new_index: 0, len: head },
            DiffOp::Replace { old_index: head, old_len, new_index: head, new_len },
            DiffOp::Equal { old_index: head + old_len, new_index: head + new_len, len: tail },
        ];
    }
    let mut ops = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut ops, old, 0..old.len(), new, 0..new.len());
    ops.into_inner().into_inner().into_ops()
}

#[cfg(test)]
mod tests {
    fn hunks(old: &str, new: &str) -> String {
        let lines = |text: &str| text.chars().flat_map(|letter| [letter, '\n']).collect::<String>();
        super::hunks(&lines(old), &lines(new)).replace('\n', "|")
    }

    #[test]
    fn changes_more_than_six_lines_apart_get_a_hunk_each() {
        assert_eq!(hunks("abcdefgh", "Abcdefg"), "@@ -1,8 +1,7 @@|-a|+A| b| c| d| e| f| g|-h|");
        assert_eq!(
            hunks("abcdefghi", "Abcdefgh"),
            "@@ -1,4 +1,4 @@|-a|+A| b| c| d|@@ -6,4 +6,3 @@| f| g| h|-i|"
        );
    }

    #[test]
    fn a_header_counts_the_lines_of_a_hunk_without_context() {
        assert_eq!(hunks("aba", "bcbcac"), "@@ -1,3 +1,6 @@|-a| b|+c|+b|+c| a|+c|");
    }

    #[test]
    fn a_change_too_long_to_compare_is_shown_as_one_replacement() {
        let same = "x".repeat(3000);
        let removed = "-x|".repeat(3000);
        let added = "+x|".repeat(3000);
        assert_eq!(
            hunks(&format!("1234a{same}b"), &format!("1234A{same}B")),
            format!("@@ -2,3005 +2,3005 @@| 2| 3| 4|-a|{removed}-b|+A|{added}+B|")
        );
    }

    #[test]
    fn a_new_file_is_all_additions_and_an_equal_one_is_nothing() {
        assert_eq!(hunks("", "a"), "@@ -0,0 +1 @@|+a|");
        assert_eq!(hunks("abc", "abc"), "");
    }
}
