//! The filters that work line by line: `cat`, `head`, `tail`, `sort`, `uniq` and `wc`.

use std::cmp::Ordering;

use super::options::{ParsedOptions, parse_count, switch, with_value};
use super::{CommandFailure, Invocation};

pub(super) fn cat(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let options = ParsedOptions::parse(call, &[switch('n', "number")], None)?;
    let (text, status) = concatenate(call, &options.operands)?;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if options.has('n') {
            call.out.stdout += &format!("{:>6}\t", index + 1);
        }
        call.out.stdout += line;
    }
    Ok(status)
}

/// Concatenates the readable files. Also returns the exit status, which is not zero if any file
/// could not be read.
fn concatenate(call: &mut Invocation, paths: &[&str]) -> Result<(String, u8), CommandFailure> {
    let mut text = String::new();
    let mut exit_status = 0;
    for path in if paths.is_empty() { &["-"] } else { paths } {
        match call.read(path) {
            Ok(more) => text += &more,
            Err(CommandFailure::Exit { status, message }) => {
                call.out.stderr += &format!("{message}\n");
                exit_status = status;
            }
            Err(unwind) => return Err(unwind),
        }
    }
    Ok((text, exit_status))
}

pub(super) fn head(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let (text, sign, wanted) = input_and_line_count(call)?;
    let lines = text.split_inclusive('\n');
    let kept = if sign == "-" { lines.clone().count().saturating_sub(wanted) } else { wanted };
    call.out.stdout.extend(lines.take(kept));
    Ok(0)
}

pub(super) fn tail(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let (text, sign, wanted) = input_and_line_count(call)?;
    let lines = text.split_inclusive('\n');
    let skipped = match sign {
        "+" => wanted.saturating_sub(1),
        _ => lines.clone().count().saturating_sub(wanted),
    };
    call.out.stdout.extend(lines.skip(skipped));
    Ok(0)
}

/// Returns the input text, and the sign and number of the `-n` option.
fn input_and_line_count<'a>(
    call: &mut Invocation<'a>,
) -> Result<(String, &'a str, usize), CommandFailure> {
    let options = ParsedOptions::parse(call, &[with_value('n', "lines")], Some('n'))?;
    let value = options.value('n').unwrap_or("10");
    let (sign, digits) = value.split_at(usize::from(value.starts_with(['+', '-'])));
    let wanted = parse_count(digits)
        .ok_or_else(|| call.error(&format!("invalid number of lines: '{value}'")))?;
    Ok((call.input(&options.operands)?, sign, wanted))
}

pub(super) fn sort(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let known = [switch('n', "numeric-sort"), switch('r', "reverse"), switch('u', "unique")];
    let options = ParsedOptions::parse(call, &known, None)?;
    let text = call.input(&options.operands)?;
    let is_numeric = options.has('n');
    let is_reversed = options.has('r');
    let is_unique = options.has('u');
    let by_key = |a: &str, b: &str| if is_numeric { compare_numbers(a, b) } else { a.cmp(b) };
    let mut lines: Vec<&str> = text.split_terminator('\n').collect();
    lines.sort_by(|a, b| {
        // Of lines with equal keys, `-u` keeps the first in the input.
        let order = if is_unique { by_key(a, b) } else { by_key(a, b).then(a.cmp(b)) };
        if is_reversed { order.reverse() } else { order }
    });
    lines.dedup_by(|a, b| is_unique && by_key(a, b).is_eq());
    lines.into_iter().for_each(|line| call.print_line(line));
    Ok(0)
}

/// Compares the decimal numbers that two lines begin with. A line without one counts as zero.
fn compare_numbers(a: &str, b: &str) -> Ordering {
    match (leading_number(a), leading_number(b)) {
        ((true, a), (true, b)) => b.cmp(&a),
        ((false, a), (false, b)) => a.cmp(&b),
        ((a_is_negative, _), (b_is_negative, _)) => b_is_negative.cmp(&a_is_negative),
    }
}

/// Returns whether the line's leading number is negative, and its magnitude as a sort key that
/// works for any number of digits.
fn leading_number(line: &str) -> (bool, (usize, &str, &str)) {
    fn digits(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let signed = line.trim_start_matches([' ', '\t']);
    let (whole, rest) = digits(signed.strip_prefix('-').unwrap_or(signed).trim_start_matches('0'));
    let fraction = digits(rest.strip_prefix('.').unwrap_or_default()).0.trim_end_matches('0');
    let is_zero = whole.is_empty() && fraction.is_empty();
    (signed.starts_with('-') && !is_zero, (whole.len(), whole, fraction))
}

pub(super) fn uniq(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let options = ParsedOptions::parse(
        call,
        &[switch('c', "count"), switch('d', "repeated"), switch('u', "unique")],
        None,
    )?;
    let text = call.input(&options.operands)?;
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    for run in lines.chunk_by(|a, b| a == b) {
        if options.has(if run.len() == 1 { 'd' } else { 'u' }) {
            continue;
        }
        if options.has('c') {
            call.out.stdout += &format!("{:>7} ", run.len());
        }
        call.print_line(run[0]);
    }
    Ok(0)
}

pub(super) fn wc(call: &mut Invocation) -> Result<u8, CommandFailure> {
    let options = ParsedOptions::parse(
        call,
        &[switch('l', "lines"), switch('w', "words"), switch('c', "bytes")],
        None,
    )?;
    let text = call.input(&options.operands)?;
    let mut counts = vec![
        ('l', text.matches('\n').count()),
        ('w', text.split_ascii_whitespace().count()),
        ('c', text.len()),
    ];
    if counts.iter().any(|(letter, _)| options.has(*letter)) {
        counts.retain(|(letter, _)| options.has(*letter));
    }
    let width = match (counts.len(), &options.operands[..]) {
        (1, _) => 0,
        (_, []) => 7,
        _ => text.len().to_string().len(),
    };
    let mut columns: Vec<String> =
        counts.iter().map(|(_, count)| format!("{count:>width$}")).collect();
    columns.extend(options.operands.iter().map(|path| path.to_string()));
    call.print_line(&columns.join(" "));
    Ok(0)
}
