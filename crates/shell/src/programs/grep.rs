//! The `grep` program.

use super::options::{OptionSpec, ParsedOptions, parse_count, switch, with_value};
use super::pattern::{Dialect, MatchExtent, Pattern};
use super::{CommandFailure, Invocation};

const OPTIONS: &[OptionSpec] = &[
    switch('c', "count"),
    with_value('e', "regexp"),
    switch('i', "ignore-case"),
    switch('n', "line-number"),
    switch('o', "only-matching"),
    switch('q', "quiet"),
    switch('v', "invert-match"),
    switch('w', "word-regexp"),
    switch('x', "line-regexp"),
    with_value('A', "after-context"),
    with_value('B', "before-context"),
    with_value('C', "context"),
    switch('E', "extended-regexp"),
    switch('F', "fixed-strings"),
];

pub(super) fn grep(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let mut options = ParsedOptions::parse(call, OPTIONS, Some('C'))?;
    let mut pattern = pattern(&mut options).map_err(|reason| call.error(&reason))?;
    let text = call.input(&options.operands)?;
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let (selected, output) =
        search(&lines, &mut pattern, &options).map_err(|reason| call.error(&reason))?;
    if !options.has('q') {
        call.out.stdout = if options.has('c') { format!("{selected}\n") } else { output };
    }
    Ok(u8::from(selected == 0))
}

fn pattern(options: &mut ParsedOptions) -> Result<Pattern, String> {
    let mut sources: Vec<&str> = options.values('e').collect();
    if sources.is_empty() {
        if options.operands.is_empty() {
            return Err("no pattern was given. Usage: grep [OPTION]... PATTERN [FILE]".into());
        }
        sources.push(options.operands.remove(0));
    }
    let dialect = match (options.has('E'), options.has('F')) {
        (true, true) => return Err("conflicting matchers specified".into()),
        (true, false) => Dialect::Extended,
        (false, true) => Dialect::Fixed,
        (false, false) => Dialect::Basic,
    };
    let extent = match (options.has('x'), options.has('w')) {
        (true, _) => MatchExtent::Line,
        (false, true) => MatchExtent::Word,
        (false, false) => MatchExtent::Any,
    };
    Pattern::new(&sources.join("\n"), dialect, extent, options.has('i'))
}

/// Returns the number of selected lines, and the text to print.
fn search(
    lines: &[&str],
    pattern: &mut Pattern,
    options: &ParsedOptions,
) -> Result<(usize, String), String> {
    let before = context(options, 'B')?;
    let after = context(options, 'A')?;
    let has_context = before.or(after).is_some();
    let inverts = options.has('v');
    let only_matches = options.has('o');
    let numbers = options.has('n');
    let mut output = String::new();
    let mut print = |index: Option<(usize, char)>, text: &str| {
        if let Some((index, mark)) = index.filter(|_| numbers) {
            output += &format!("{}{mark}", index + 1);
        }
        output.extend([text, "\n"]);
    };
    let mut selected = 0;
    let mut printed_to = 0;
    let mut context_to = 0;
    for (index, line) in lines.iter().enumerate() {
        if pattern.is_match(line)? == inverts {
            if index < context_to {
                if !only_matches {
                    print(Some((index, '-')), line);
                }
                printed_to = index + 1;
            }
            continue;
        }
        let first = index.saturating_sub(before.unwrap_or(0)).max(printed_to);
        if has_context && selected > 0 && first > printed_to {
            print(None, "--");
        }
        if only_matches {
            pattern.find_all(line)?.into_iter().for_each(|found| print(Some((index, ':')), found));
        } else {
            (first..index).for_each(|earlier| print(Some((earlier, '-')), lines[earlier]));
            print(Some((index, ':')), line);
        }
        selected += 1;
        printed_to = index + 1;
        context_to = printed_to.saturating_add(after.unwrap_or(0));
    }
    Ok((selected, output))
}

fn context(options: &ParsedOptions, letter: char) -> Result<Option<usize>, String> {
    let value = options.value(letter).or(options.value('C'));
    value
        .map(|value| parse_count(value).ok_or(format!("{value}: invalid context length argument")))
        .transpose()
}
