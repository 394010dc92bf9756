//! Aligns the columns of tables.

/// The maximum width of a column. One huge cell would otherwise make every row as large.
const MAX_WIDTH: usize = 1000;

/// Pads cells into columns as kubectl's tabwriter does. A row's last cell is left as it is.
pub fn align(rows: &[Vec<String>]) -> String {
    align_continued(rows, &mut Vec::new())
}

/// Like [`align`], for rows that continue a table whose columns have these `widths` so far.
pub fn align_continued(rows: &[Vec<String>], widths: &mut Vec<usize>) -> String {
    const MIN_WIDTH: usize = 6;
    const GAP: usize = 3;
    widths.resize(rows.iter().map(Vec::len).fold(widths.len(), usize::max), MIN_WIDTH);
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = (*width).max(cell.chars().count().min(MAX_WIDTH) + GAP);
        }
    }
    let mut text = String::new();
    for (last, leading) in rows.iter().filter_map(|row| row.split_last()) {
        for (cell, width) in leading.iter().zip(&*widths) {
            text += cell;
            text += &" ".repeat(width.saturating_sub(cell.chars().count()).max(GAP));
        }
        text.extend([last, "\n"]);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_are_three_apart_and_at_least_six_wide() {
        let rows = [["A", "NAME", "AGE"], ["é", "frontend", "1s"]];
        let rows = rows.map(|row| row.map(String::from).to_vec());
        assert_eq!(super::align(&rows), "A     NAME       AGE\né     frontend   1s\n");
    }
}
