//! Helpers for commands that are suggested or quoted in a sentence.

use setpoint_shell::quote;

/// Returns ` -n NAMESPACE`, or nothing for the default namespace and cluster-scoped objects.
pub fn namespace_flag(namespace: &str) -> String {
    if matches!(namespace, "" | "default") {
        String::new()
    } else {
        format!(" -n {}", quote(namespace))
    }
}

/// The first line of a script that is not blank or a comment, shortened for display.
pub fn headline(text: &str) -> String {
    const CHARACTERS: usize = 100;
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    match line.char_indices().nth(CHARACTERS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}
