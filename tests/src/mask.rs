//! Hides what differs between two correct runs: names drawn at random, addresses, times and
//! padding.

use std::sync::LazyLock;

use fancy_regex::{NoExpand, Regex};

/// Patterns and their replacements, applied in this order. Template hashes and name suffixes are
/// recognised by the alphabets that Kubernetes uses for them.
const MASKS: [(&str, &str); 13] = [
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uid>"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "<time>"),
    (r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d \+0000", "<time>"),
    (r#"(?<=resourceVersion: ")\d+|(?<="resourceVersion": ")\d+"#, "<version>"),
    (r"\b10\.244\.\d+\.\d+", "<pod-ip>"),
    (r"\b10\.96\.\d+\.\d+", "<service-ip>"),
    (r"\b203\.0\.113\.\d+", "<external-ip>"),
    (r"\b3[0-2]\d{3}(?=/(TCP|UDP))", "<node-port>"),
    (r"(?<=-)[23]\d{7}\b", "<minute>"),
    (r"\b[456789bcdf]{7,10}\b", "<hash>"),
    (r"(?<=-)[bcdfghjklmnpqrstvwxz2456789]{5}\b", "<id>"),
    (r"(?<![=\w-])(?<!for )(\d+m\d+s|\d+s|[2-9]m)\b(?![/-])", "<age>"),
    (r"(?<=\S) {2,}", "  "),
];

#[expect(clippy::expect_used, reason = "the patterns are constants")]
static COMPILED: LazyLock<[(Regex, &str); MASKS.len()]> = LazyLock::new(|| {
    MASKS.map(|(pattern, mask)| (Regex::new(pattern).expect("a valid pattern"), mask))
});

/// Masks the output and splits it into lines. Consecutive rows with random names are sorted again,
/// since those names decided their order.
pub fn masked_lines(output: &str) -> Vec<String> {
    let masked = COMPILED.iter().fold(output.to_owned(), |text, (regex, mask)| {
        regex.replace_all(&text, NoExpand(mask)).into_owned()
    });
    let mut lines: Vec<String> = masked.lines().map(str::to_owned).collect();
    lines.chunk_by_mut(|a, b| has_random_name(a) && has_random_name(b)).for_each(<[_]>::sort);
    lines
}

fn has_random_name(line: &str) -> bool {
    ["<id>", "<hash>", "<uid>"].iter().any(|mask| line.contains(mask))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_random_is_masked() {
        for (text, expected) in [
            ("uid: 0f8fad5b-d9cb-469f-a165-70867728950e", "uid: <uid>"),
            ("2026-01-01T00:00:08Z Thu, 01 Jan 2026 00:00:08 +0000", "<time> <time>"),
            (r#"resourceVersion: "412""#, r#"resourceVersion: "<version>""#),
            ("10.244.1.7:80 10.96.0.12 203.0.113.1", "<pod-ip>:80 <service-ip> <external-ip>"),
            ("80:31234/TCP report-29453760", "80:<node-port>/TCP report-<minute>"),
            ("web-5d8f7c9b64-x2k9p   1/1     2m10s", "web-<hash>-<id>  1/1  <age>"),
        ] {
            assert_eq!(masked_lines(text), [expected]);
        }
    }

    #[test]
    fn what_only_looks_random_is_kept() {
        for text in ["web-extra", "    indented", "period=10s", "for 300s", "cpu: 100m", "30080"] {
            assert_eq!(masked_lines(text), [text]);
        }
    }

    #[test]
    fn only_rows_with_random_names_are_sorted() {
        let lines = masked_lines("z\na\nweb-bbbbb 1/1\nweb-ccccc 0/1\nb\n");
        assert_eq!(lines, ["z", "a", "web-<id> 0/1", "web-<id> 1/1", "b"]);
    }
}
