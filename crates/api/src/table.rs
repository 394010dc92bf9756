//! The tables that the API server makes for `kubectl get`.

use std::time::Duration;

use crate::{Time, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub columns: Vec<TableColumn>,
    /// Each row has a cell for every column, including the wide ones.
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableColumn {
    /// The heading in capitals, as it is printed.
    pub name: String,
    /// Whether the column is shown only by `-o wide`.
    pub wide: bool,
}

/// A built-in kind's column, with its heading.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Column {
    Always(&'static str),
    /// A column that only `-o wide` shows.
    Wide(&'static str),
}

impl From<Column> for TableColumn {
    fn from(column: Column) -> TableColumn {
        match column {
            Column::Always(name) => TableColumn { name: name.into(), wide: false },
            Column::Wide(name) => TableColumn { name: name.into(), wide: true },
        }
    }
}

/// Formats a duration to two or three significant figures: `119s`, `2m30s`, `10m`. Models
/// `HumanDuration`.
pub fn age(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let minutes = seconds / 60;
    let hours = seconds / 3600;
    let days = seconds / 86_400;
    let (major, minor) = match () {
        () if minutes < 2 => ((seconds, 's'), None),
        () if minutes < 10 => ((minutes, 'm'), Some((seconds % 60, 's'))),
        () if hours < 3 => ((minutes, 'm'), None),
        () if hours < 8 => ((hours, 'h'), Some((minutes % 60, 'm'))),
        () if days < 2 => ((hours, 'h'), None),
        () if days < 8 => ((days, 'd'), Some((hours % 24, 'h'))),
        () if days < 2 * 365 => ((days, 'd'), None),
        () if days < 8 * 365 => ((days / 365, 'y'), Some((days % 365, 'd'))),
        () => ((days / 365, 'y'), None),
    };
    let parts = [major].into_iter().chain(minor.filter(|(count, _)| *count > 0));
    parts.map(|(count, unit)| format!("{count}{unit}")).collect()
}

/// The [`age`] of a timestamp field.
pub fn since(timestamp: &Value, now: Time) -> String {
    Time::of(timestamp).map_or_else(|| "<unknown>".into(), |then| age(now - then))
}

/// Returns `text`, or the placeholder `if_empty` if the text is empty.
pub(crate) fn or_placeholder(text: &str, if_empty: &str) -> String {
    if text.is_empty() { if_empty } else { text }.into()
}

pub(crate) fn or_none(text: &str) -> String {
    or_placeholder(text, "<none>")
}

/// Joins one string field of each item of a list, with commas.
pub(crate) fn join_field(list: &Value, field: &str) -> String {
    list.items().iter().map(|item| item[field].str()).collect::<Vec<_>>().join(",")
}

/// Joins the first three items with commas, and says how many more there are.
pub fn join_with_more(items: &[String]) -> String {
    match items.split_at_checked(3) {
        Some((few, more @ [_, ..])) => format!("{} + {} more...", few.join(","), more.len()),
        _ => items.join(","),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_loses_detail_as_it_grows() {
        let ages = [0, 119, 120, 599, 600, 10_799, 10_860, 172_799, 176_400, 63_158_400];
        let expected = ["0s", "119s", "2m", "9m59s", "10m", "179m", "3h1m", "47h", "2d1h", "2y1d"];
        assert_eq!(ages.map(Duration::from_secs).map(age), expected);
    }

    #[test]
    fn a_long_list_is_cut_after_three() {
        let items = ["a", "b", "c", "d"].map(String::from);
        assert_eq!(join_with_more(&items[..3]), "a,b,c");
        assert_eq!(join_with_more(&items), "a,b,c + 1 more...");
    }
}
