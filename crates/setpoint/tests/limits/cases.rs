//! Runs the cases in `cases.txt`, whose top explains the format. The wasm tests use this file too.

/// `play` runs a script on a new cluster, and returns all that it printed.
pub fn check_all(play: impl Fn(&str) -> String) {
    let cases = Vec::from_iter(include_str!("cases.txt").split("\n## ").skip(1));
    let failures = Vec::from_iter(cases.iter().filter_map(|case| check(case, &play).err()));
    assert!(!cases.is_empty() && failures.is_empty(), "\n{}", failures.join("\n\n"));
}

fn check(case: &str, play: &impl Fn(&str) -> String) -> Result<(), String> {
    let (title, body) = case.split_once('\n').unwrap_or_default();
    let (wanted, script): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.starts_with("=> "));
    let printed = play(&write_out(&script.join("\n")));
    let mut rest = printed.as_str();
    for phrase in wanted.iter().map(|line| &line[3..]) {
        let missing = || format!("{title}: no `{phrase}` in\n{rest:.600}");
        rest = rest.split_once(phrase).ok_or_else(missing)?.1;
    }
    if wanted.is_empty() { Err(format!("{title}: nothing is expected")) } else { Ok(()) }
}

/// Expands each `«N×text»` to N copies of the text, with `⏎` as a newline and `№` as the copy's
/// number.
fn write_out(script: &str) -> String {
    let mut pieces = script.split(['«', '»']);
    let mut text = String::new();
    while let Some(plain) = pieces.next() {
        text += plain;
        let (times, part) =
            pieces.next().and_then(|piece| piece.split_once('×')).unwrap_or_default();
        let times = times.parse().unwrap_or(0);
        let part = part.replace('⏎', "\n");
        if part.contains('№') {
            text.extend((0..times).map(|number| part.replace('№', &number.to_string())));
        } else {
            text += &part.repeat(times);
        }
    }
    text
}
