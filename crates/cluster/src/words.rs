//! Small helpers for the sentences that explain what happened.

/// Formats a count with its noun: `1 pod`, `3 pods`, `2 Ingresses`, `2 NetworkPolicies`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count: u64 = count.try_into().unwrap_or(0);
    let (stem, ending) = match (count, noun.strip_suffix('y')) {
        (1, _) => (noun, ""),
        (_, Some(stem)) if !stem.ends_with(['a', 'e']) => (stem, "ies"),
        _ if noun.ends_with('s') => (noun, "es"),
        _ => (noun, "s"),
    };
    [&count.to_string(), " ", stem, ending].concat()
}

/// Names an object in a sentence: ``pod `web-x7k2p` ``, ``ReplicaSet `web` ``.
pub fn named(key: &setpoint_api::Key) -> String {
    let kind = match key.kind.as_str() {
        "Pod" => "pod",
        "Node" => "node",
        kind => kind,
    };
    [kind, " `", &key.name, "`"].concat()
}

/// Formats a duration exactly: `2 s`, `1.5 s`, `50 ms`.
pub fn format_exact_duration(duration: std::time::Duration) -> String {
    match (duration.as_secs(), duration.subsec_millis()) {
        (0, millis) => format!("{millis} ms"),
        (seconds, 0) => format!("{seconds} s"),
        (seconds, millis) => {
            format!("{seconds}.{} s", format!("{millis:03}").trim_end_matches('0'))
        }
    }
}

/// Formats a duration as a person would round it: `3 s`, `45 s`, `12 min`, `5 h`. The minimum is
/// `1 s`.
pub fn format_rough_duration(duration: std::time::Duration) -> String {
    match duration.as_millis().div_ceil(1000).max(1) {
        seconds @ ..=20 => format!("{seconds} s"),
        seconds @ ..=115 => format!("{} s", seconds.next_multiple_of(5)),
        seconds @ ..=10_800 => format!("{} min", (seconds + 30) / 60),
        seconds => format!("{} h", (seconds + 1800) / 3600),
    }
}

/// Formats a time in a run, to the millisecond: `1:05.250`.
pub fn format_run_time(ms: u64) -> String {
    format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000)
}

/// The text with its first letter in upper case, to begin a sentence.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
