//! The page that describers write on, and the ways of showing a value that they share.

use setpoint_api::patch::LAST_APPLIED;
use setpoint_api::{Object, Text, Time, Value, json};

pub const NONE: &str = "<none>";
pub const UNSET: &str = "<unset>";

const LONGEST_ANNOTATION: usize = 140;
/// A wider cell does not widen its column, or one long line could pad a million short ones.
const WIDEST_CELL: usize = 200;

/// Lines whose tabs become aligned columns. A `level` is two spaces of indentation.
#[derive(Default)]
pub struct Sheet(String);

impl Sheet {
    pub fn line(&mut self, level: usize, text: &str) {
        self.0.extend([&"  ".repeat(level), text, "\n"]);
    }

    pub fn row(&mut self, level: usize, cells: &[&str]) {
        self.line(level, &cells.join("\t"));
    }

    /// Column titles, underlined.
    pub fn header(&mut self, level: usize, titles: &str) {
        self.line(level, titles);
        self.line(level, &titles.replace(|letter| letter != '\t', "-"));
    }

    pub fn field(&mut self, level: usize, title: &str, text: &str) {
        self.line(level, &format!("{title}:\t{text}"));
    }

    /// Left out if `value` is absent or empty.
    pub fn optional(&mut self, level: usize, title: &str, value: &Value) {
        let text = show(value);
        if !text.is_empty() {
            self.field(level, title, &text);
        }
    }

    /// A title with `<none>` beside it, or with room for `items` beneath.
    pub fn section<'a>(&mut self, level: usize, title: &str, items: &'a Value) -> &'a [Value] {
        match items.items() {
            [] => self.field(level, title, NONE),
            _ => self.line(level, &format!("{title}:")),
        }
        items.items()
    }

    /// One item beside the title and the others under that.
    pub fn list(&mut self, level: usize, title: &str, items: &[String]) {
        self.field(level, title, or(&items.join("\n\t"), NONE));
    }

    pub fn labels(&mut self, level: usize, title: &str, labels: &Value) {
        self.list(level, title, &pairs(labels));
    }

    /// A title over a map's entries, or nothing if it has none.
    pub fn amounts(&mut self, level: usize, title: &str, amounts: &Value) {
        if !amounts.entries().is_empty() {
            self.line(level, &format!("{title}:"));
        }
        for (name, amount) in amounts.entries() {
            self.field(level + 1, name, &show(amount));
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

    /// What follows the name for most kinds.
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
        for (at, cells) in lines.iter().enumerate() {
            widths.truncate(cells.len() - 1);
            for column in widths.len()..cells.len() - 1 {
                let run = lines[at..].iter().take_while(|cells| cells.len() - 1 > column);
                let lengths = run.map(|cells| cells[column].chars().count());
                widths.push(lengths.filter(|length| *length <= WIDEST_CELL).max().unwrap_or(0));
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
    if key.len() + 2 + value.len() <= LONGEST_ANNOTATION && !value.contains('\n') {
        return format!("{key}: {value}");
    }
    let lines =
        value.split('\n').map(|line| match line.char_indices().nth(LONGEST_ANNOTATION - 2) {
            Some((cut, _)) => format!("\n\t  {}...", &line[..cut]),
            None => format!("\n\t  {line}"),
        });
    format!("{key}:{}", String::from_iter(lines))
}

/// A scalar as text, a list with commas between its items, and nothing for what is absent.
pub fn show(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::List(items) => Vec::from_iter(items.iter().map(show)).join(","),
        _ => json::go_style(value),
    }
}

/// `true` or `false`, which is also what an absent flag means.
pub fn flag(value: &Value) -> &'static str {
    if value.is_true() { "true" } else { "false" }
}

pub fn or<'a>(text: &'a str, if_empty: &'a str) -> &'a str {
    if text.is_empty() { if_empty } else { text }
}

/// `text` with `before` and `after` around it, or nothing if it is empty.
pub fn framed(before: &str, text: &str, after: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{before}{text}{after}") }
}

/// Each entry as `key=value`.
pub fn pairs(labels: &Value) -> Vec<String> {
    labels.entries().map(|(key, value)| format!("{key}={}", value.str())).collect()
}

/// A list's items in the order of one string field.
pub fn sorted_by<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    sorted(list.items().iter().collect(), &|item| item[field].str())
}

/// A stable sort. Timestamps sort as text too.
pub fn sorted<'a>(mut items: Vec<&'a Value>, key: &dyn Fn(&Value) -> &str) -> Vec<&'a Value> {
    items.sort_by(|a, b| key(a).cmp(key(b)));
    items
}

/// `Thu, 01 Jan 2026 00:00:00 +0000`
pub fn date(timestamp: &Value) -> String {
    const DAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let Some(time) = Time::of(timestamp) else { return "Mon, 01 Jan 0001 00:00:00 +0000".into() };
    let ((year, month, day), (hour, minute, second)) = (time.date(), time.time_of_day());
    let weekday = DAYS[time.weekday() as usize];
    let month = MONTHS[month as usize - 1];
    format!("{weekday}, {day:02} {month} {year:04} {hour:02}:{minute:02}:{second:02} +0000")
}
