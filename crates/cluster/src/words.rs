//! Small helpers for the sentences that explain what happened.

/// `1 pod`, `3 pods`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(0) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// ``pod `web-x7k2p` ``, ``ReplicaSet `web` ``.
pub fn named(key: &setpoint_api::Key) -> String {
    match key.kind.as_str() {
        "Pod" | "Node" => format!("{} `{}`", key.kind.to_ascii_lowercase(), key.name),
        kind => format!("{kind} `{}`", key.name),
    }
}

/// `2 s`, `1.5 s`, `50 ms`.
pub fn span(duration: std::time::Duration) -> String {
    match (duration.as_secs(), duration.subsec_millis()) {
        (0, millis) => format!("{millis} ms"),
        (seconds, 0) => format!("{seconds} s"),
        (seconds, millis) => {
            format!("{seconds}.{} s", format!("{millis:03}").trim_end_matches('0'))
        }
    }
}
