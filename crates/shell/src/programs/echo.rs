//! The `echo` program, with bash's options.

use super::{CommandFailure, Invocation};

pub(super) fn echo(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let is_option = |arg: &&String| {
        arg.strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = call.args.split_at(call.args.iter().take_while(is_option).count());
    let options = options.concat();
    let mut text = words.join(" ");
    if options.rfind('e') > options.rfind('E') {
        text = unescape(&text)
            .map_err(|escape| call.error(&format!("the escape \\{escape} is not simulated")))?;
    }
    call.out.stdout = if options.contains('n') { text } else { text + "\n" };
    Ok(0)
}

pub(super) fn unescape(text: &str) -> Result<String, char> {
    let mut plain = String::new();
    let mut chars = text.chars();
    while let Some(next) = chars.next() {
        if next != '\\' {
            plain.push(next);
            continue;
        }
        match chars.next().unwrap_or('\\') {
            'n' => plain.push('\n'),
            't' => plain.push('\t'),
            'r' => plain.push('\r'),
            '\\' => plain.push('\\'),
            escape if "0abceEfuUvx".contains(escape) => return Err(escape),
            other => plain.extend(['\\', other]),
        }
    }
    Ok(plain)
}
