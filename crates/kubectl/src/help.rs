//! `--help`, written from a command's tables.

use crate::command::{Command, GLOBAL_FLAGS};
use crate::flags::{Flag, Takes};
use crate::print::align;

const LINE_WIDTH: usize = 80;

pub fn page(command: &Command, path: &str) -> String {
    let (simulated, absent): (Vec<_>, Vec<_>) =
        command.subcommands.iter().partition(|sub| sub.is_simulated());
    let examples = command.examples.iter().map(|example| vec![format!("{path} {example}")]);
    let subcommands = simulated.iter().map(|sub| vec![sub.name.into(), sub.summary.into()]);
    let flags = command.own_flags().chain(GLOBAL_FLAGS).map(flag_row);
    let absent = absent.iter().map(|sub| sub.name).chain(command.other_flags());
    [
        format!("{}.\n", command.summary),
        section("Examples", examples.collect()),
        section("Commands", subcommands.collect()),
        section("Flags", flags.collect()),
        section("Not simulated", wrap(absent.collect())),
    ]
    .concat()
}

fn flag_row(flag: &Flag) -> Vec<String> {
    let indent = if flag.short.is_some() { "" } else { "    " };
    let value = match flag.takes {
        Takes::Switch => "",
        Takes::Text | Takes::Optional(_) => "=…",
        Takes::Integer => "=N",
        Takes::Duration => "=TIME",
    };
    vec![format!("{indent}{}{value}", flag.spelling()), flag.help.into()]
}

fn section(title: &str, rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let lines: String = align(&rows).lines().map(|line| format!("  {line}\n")).collect();
    format!("\n{title}:\n{lines}")
}

pub fn wrap(words: Vec<&str>) -> Vec<Vec<String>> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH - 2 => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines.into_iter().map(|line| vec![line]).collect()
}
