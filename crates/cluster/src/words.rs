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
