//! Produces a unified diff, as `diff -u` does.

const CONTEXT: usize = 3;

/// With more pairs of lines than this to compare, no longest common subsequence is computed for the
/// lines between the common prefix and suffix.
const MAX_PAIRS: usize = 4_000_000;

/// A line's mark (a space, `-` or `+`) and its text.
type DiffLine<'a> = (char, &'a str);

pub fn hunks(old: &str, new: &str) -> String {
    let lines = compare(&Vec::from_iter(old.lines()), &Vec::from_iter(new.lines()));
    let changed: Vec<usize> = (0..lines.len()).filter(|index| lines[*index].0 != ' ').collect();
    let mut text = String::new();
    for group in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1) {
        let start = group[0].saturating_sub(CONTEXT);
        let hunk = &lines[start..lines.len().min(group[group.len() - 1] + CONTEXT + 1)];
        let range = |other_side: char| {
            let count =
                |lines: &[DiffLine]| lines.iter().filter(|line| line.0 != other_side).count();
            match (count(&lines[..start]), count(hunk)) {
                (before, 0) => format!("{before},0"),
                (before, 1) => format!("{}", before + 1),
                (before, length) => format!("{},{length}", before + 1),
            }
        };
        text += &format!("@@ -{} +{} @@\n", range('+'), range('-'));
        text.extend(hunk.iter().map(|(mark, line)| format!("{mark}{line}\n")));
    }
    text
}

fn compare<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<DiffLine<'a>> {
    let is_same = |pair: &(&&str, &&str)| pair.0 == pair.1;
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let old_middle = &old[head..old.len() - tail];
    let new_middle = &new[head..new.len() - tail];
    let common = common_lengths(old_middle, new_middle);
    let common = |i: usize, j: usize| common.get(i).map_or(0, |row| row[j]);

    let mut lines: Vec<DiffLine> = old[..head].iter().map(|line| (' ', *line)).collect();
    let mut i = 0;
    let mut j = 0;
    while i < old_middle.len() || j < new_middle.len() {
        let (mark, line) = match (old_middle.get(i), new_middle.get(j)) {
            (Some(a), Some(b)) if a == b => (' ', *a),
            (Some(a), b) if b.is_none() || common(i + 1, j) >= common(i, j + 1) => ('-', *a),
            _ => ('+', new_middle[j]),
        };
        lines.push((mark, line));
        i += usize::from(mark != '+');
        j += usize::from(mark != '-');
    }
    lines.extend(old[old.len() - tail..].iter().map(|line| (' ', *line)));
    lines
}

/// Returns a table whose `[i][j]` is the length of the longest common subsequence of `old[i..]` and
/// `new[j..]`.
fn common_lengths(old: &[&str], new: &[&str]) -> Vec<Vec<u16>> {
    if old.len().saturating_mul(new.len()) > MAX_PAIRS {
        return Vec::new();
    }
    let mut table = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let without_either = table[i + 1][j].max(table[i][j + 1]);
            table[i][j] = if old[i] == new[j] { table[i + 1][j + 1] + 1 } else { without_either };
        }
    }
    table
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
    fn a_new_file_is_all_additions_and_an_equal_one_is_nothing() {
        assert_eq!(hunks("", "a"), "@@ -0,0 +1 @@|+a|");
        assert_eq!(hunks("abc", "abc"), "");
    }
}
