//! The `date` program.

use setpoint_api::{Time, Value};

pub fn date(args: &[String], now: Time) -> Result<String, String> {
    const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let format = match args.iter().find(|arg| *arg != "-u") {
        None => "%a %b %e %T %Z %Y",
        Some(arg) => arg.strip_prefix('+').ok_or(format!("{arg} is not simulated"))?,
    };
    let stamp = Value::from(now);
    let stamp = stamp.str();
    let (_, month, day) = now.date();
    let mut text = String::new();
    let mut chars = format.chars();
    let part = |from, to| stamp.get(from..to).unwrap_or_default().to_owned();
    while let Some(next) = chars.next() {
        text += &match (next == '%').then(|| chars.next()).flatten() {
            None | Some('%') => next.into(),
            Some('Y') => part(0, 4),
            Some('m') => part(5, 7),
            Some('d') => part(8, 10),
            Some('F') => part(0, 10),
            Some('H') => part(11, 13),
            Some('M') => part(14, 16),
            Some('S') => part(17, 19),
            Some('T') => part(11, 19),
            Some('e') => format!("{day:2}"),
            Some('Z') => "UTC".into(),
            Some('s') => now.unix_seconds().to_string(),
            Some('a') => WEEKDAYS[now.weekday() as usize].into(),
            Some('b') => MONTHS[month as usize - 1].into(),
            Some(other) => return Err(format!("%{other} is not simulated")),
        };
    }
    Ok(text + "\n")
}
