//! The writer that describers print to, and the formatting helpers that they share.

use setpoint_api::patch::LAST_APPLIED;
use setpoint_api::{Object, Text, Time, Value, json};

pub const NONE: &str = "<none>";
pub const UNSET: &str = "<unset>";

const MAX_ANNOTATION_LENGTH: usize = 140;
/// A wider cell does not widen its column. Otherwise one long line could pad a million short ones.
const MAX_CELL_WIDTH: usize = 200;

/// Collects lines whose tabs become aligned columns. Each `level` indents by two spaces. Models
/// kubectl's `PrefixWriter`.
#[derive(Default)]
pub struct PrefixWriter(String);

impl PrefixWriter {
    pub fn line(&mut self, level: usize, text: &str) {
        self.0.extend([&"  ".repeat(level), text, "\n"]);
    }

    pub fn row(&mut self, level: usize, cells: &[&str]) {
        self.line(level, &cells.join("\t"));
    }

    /// Writes underlined column titles.
    pub fn header(&mut self, level: usize, titles: &str) {
        self.line(level, titles);
        self.line(level, &titles.replace(|letter| letter != '\t', "-"));
    }

    pub fn field(&mut self, level: usize, title: &str, text: &str) {
        self.line(level, &format!("{title}:\t{text}"));
    }

    /// Writes a field, unless `value` is absent or empty.
    pub fn optional(&mut self, level: usize, title: &str, value: &Value) {
        let text = format_value(value);
        if !text.is_empty() {
            self.field(level, title, &text);
        }
    }

    /// Writes a section's title, with `<none>` if it has no items. Returns the items for the caller
    /// to write.
    pub fn section<'a>(&mut self, level: usize, title: &str, items: &'a Value) -> &'a [Value] {
        match items.items() {
            [] => self.field(level, title, NONE),
            _ => self.line(level, &format!("{title}:")),
        }
        items.items()
    }

    /// Writes the first item beside the title, and the others below it.
    pub fn list(&mut self, level: usize, title: &str, items: &[String]) {
        self.field(level, title, non_empty_or(&items.join("\n\t"), NONE));
    }

    pub fn labels(&mut self, level: usize, title: &str, labels: &Value) {
        self.list(level, title, &pairs(labels));
    }

    /// Writes a title and a map's entries, or nothing if the map is empty.
    pub fn amounts(&mut self, level: usize, title: &str, amounts: &Value) {
        if !amounts.entries().is_empty() {
            self.line(level, &format!("{title}:"));
        }
        for (name, amount) in amounts.entries() {
            self.field(level + 1, name, &format_value(amount));
        }
    }

    pub fn annotations(&mut self, level: usize, annotations: &Value) {
        let is_shown = |(key, _): &(&Text, &Value)| *key != LAST_APPLIED;
        let shown = annotations.entries().filter(is_shown);
        let items = Vec::from_iter(shown.map(|(key, value)| annotation(key, value.str())));
        self.list(level, "Annotations", &items);
    }

    pub fn labels_and_annotations(&mut self, object: &Object) {
        self.labels(0, "Labels", object.labels());
        self.annotations(0, &object["metadata"]["annotations"]);
    }

    /// Writes the namespace, labels and annotations, which follow the name for most kinds.
    pub fn metadata(&mut self, object: &Object) {
        self.field(0, "Namespace", object.namespace());
        self.labels_and_annotations(object);
    }

    pub fn controller(&mut self, object: &Object) {
        if let Some(owner) = object.controller() {
            self.field(0, "Controlled By", &format!("{}/{}", owner.kind(), owner.name()));
        }
    }

    pub fn unaligned(self) -> String {
        self.0.replace('\x1b', "^[").replace('\r', "\\r")
    }

    /// Aligns as Go's `tabwriter` does: a column is as wide as its widest cell in each unbroken
    /// run of lines that have it, and a line's last cell belongs to no column.
    pub fn finish(self) -> String {
        let text = self.unaligned();
        let lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split('\t'))));
        let mut widths: Vec<usize> = Vec::new();
        let mut out = String::new();
        for (index, cells) in lines.iter().enumerate() {
            widths.truncate(cells.len() - 1);
            for column in widths.len()..cells.len() - 1 {
                let run = lines[index..].iter().take_while(|cells| cells.len() - 1 > column);
                let lengths = run.map(|cells| cells[column].chars().count());
                widths.push(lengths.filter(|length| *length <= MAX_CELL_WIDTH).max().unwrap_or(0));
            }
            for (cell, width) in cells.iter().zip(&widths) {
                out.push_str(&format!("{cell:width$}  "));
            }
            out.extend([cells[widths.len()], "\n"]);
        }
        out
    }
}

fn annotation(key: &str, value: &str) -> String {
    let value = value.strip_suffix('\n').unwrap_or(value);
    if key.len() + 2 + value.len() <= MAX_ANNOTATION_LENGTH && !value.contains('\n') {
        return format!("{key}: {value}");
    }
    let lines =
        value.split('\n').map(|line| match line.char_indices().nth(MAX_ANNOTATION_LENGTH - 2) {
            Some((cut, _)) => format!("\n\t  {}...", &line[..cut]),
            None => format!("\n\t  {line}"),
        });
    format!("{key}:{}", String::from_iter(lines))
}

/// Formats a scalar as text, a list with commas between its items, and an absent value as empty.
pub fn format_value(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::List(items) => Vec::from_iter(items.iter().map(format_value)).join(","),
        _ => json::go_style(value),
    }
}

/// Formats a boolean field. An absent field is `false`.
pub fn format_bool(value: &Value) -> &'static str {
    if value.is_true() { "true" } else { "false" }
}

pub fn non_empty_or<'a>(text: &'a str, if_empty: &'a str) -> &'a str {
    if text.is_empty() { if_empty } else { text }
}

/// Returns `text` between `before` and `after`, or an empty string if `text` is empty.
pub fn surround(before: &str, text: &str, after: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{before}{text}{after}") }
}

/// Formats each entry as `key=value`.
pub fn pairs(labels: &Value) -> Vec<String> {
    labels.entries().map(|(key, value)| format!("{key}={}", value.str())).collect()
}

/// Returns a list's items, sorted by one string field.
pub fn sorted_by<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    sorted(list.items().iter().collect(), &|item| item[field].str())
}

/// Sorts stably by a text key. This also orders timestamps correctly.
pub fn sorted<'a>(mut items: Vec<&'a Value>, key: &dyn Fn(&Value) -> &str) -> Vec<&'a Value> {
    items.sort_by(|a, b| key(a).cmp(key(b)));
    items
}

/// Formats a timestamp like `Thu, 01 Jan 2026 00:00:00 +0000`.
pub fn date(timestamp: &Value) -> String {
    const DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let Some(time) = Time::of(timestamp) else { return "Mon, 01 Jan 0001 00:00:00 +0000".into() };
    let (year, month, day) = time.date();
    let (hour, minute, second) = time.time_of_day();
    let weekday = DAYS[time.weekday() as usize];
    let month = MONTHS[month as usize - 1];
    format!("{weekday}, {day:02} {month} {year:04} {hour:02}:{minute:02}:{second:02} +0000")
}
