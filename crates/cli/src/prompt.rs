//! `setpoint` with no command: reads commands one by one, from a person or a pipe.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::Instant;

use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config};
use setpoint::Run;

use crate::completer::Completer;
use crate::disk;
use crate::print::{Format, Printer};

type LineEditor = rustyline::Editor<Completer, DefaultHistory>;

const WELCOME: &str = "\
Setpoint: a simulated Kubernetes 1.34 cluster. Type `help` for commands, `exit` to leave.
The cluster's clock keeps real time while you type. `sleep 60` and other waits skip ahead at once.";

/// The longest piped command. Each of its lines costs a parse of all those before.
const PIPED_LINES: u32 = 5000;

pub fn start(run: Run) -> io::Result<u8> {
    if io::stdin().is_terminal() { interactive(run) } else { piped(run) }
}

fn interactive(mut run: Run) -> io::Result<u8> {
    let config = Config::builder().completion_type(CompletionType::List).build();
    let mut editor = LineEditor::with_config(config).map_err(io::Error::other)?;
    let mut printer = Printer::new(Format::Text);
    writeln!(io::stdout(), "{WELCOME}")?;
    loop {
        editor.set_helper(Some(Completer(run.clone())));
        let prompted = Instant::now();
        let text = match read_typed(&mut editor, &prompt(run.now_ms())) {
            Ok(text) => text,
            Err(ReadlineError::Eof) => return Ok(0),
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                writeln!(io::stderr(), "setpoint: that line is not UTF-8")?;
                String::new()
            }
            Err(error) => return Err(io::Error::other(error)),
        };
        if let Some(status) = leaving_status(&text, 0) {
            return Ok(status);
        }
        editor.add_history_entry(text.trim_end()).map_err(io::Error::other)?;
        run.advance(prompted.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
        printer.execute(&mut run, &text, Some(crate::editor::edit))?;
        // The editor clears the line that it prompts on, and JSONPath output ends with no line feed.
        let last = run.transcript().next_back().filter(|_| !text.trim().is_empty());
        if last.is_some_and(|entry| !entry.stdout.is_empty() && !entry.stdout.ends_with('\n')) {
            writeln!(io::stdout())?;
        }
    }
}

/// No real time passes here, so the same input always gives the same output.
fn piped(mut run: Run) -> io::Result<u8> {
    let mut printer = Printer::new(Format::Text);
    while let Some(text) = read_piped(&mut io::stdin().lock())? {
        if let Some(status) = leaving_status(&text, printer.exit_status()) {
            return Ok(status);
        }
        printer.execute(&mut run, &text, None)?;
        // The last command of a saved run does not end this script.
        if printer.has_run_any() && run.has_exited() {
            break;
        }
    }
    Ok(printer.exit_status())
}

pub fn prompt(now_ms: u64) -> String {
    let seconds = now_ms / 1000;
    format!("{}:{:02}:{:02} $ ", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The program's exit status, if the text asks to leave. `plain` is that of a bare `exit`.
fn leaving_status(text: &str, plain: u8) -> Option<u8> {
    match Vec::from_iter(text.split_whitespace())[..] {
        ["exit" | "quit"] => Some(plain),
        ["exit", status] => status.parse().ok(),
        _ => None,
    }
}

fn read_typed(editor: &mut LineEditor, prompt: &str) -> Result<String, ReadlineError> {
    let mut text = editor.readline(prompt)? + "\n";
    while !setpoint::is_complete(&text) {
        match editor.readline("> ") {
            Ok(line) => text += &(line + "\n"),
            // The shell will say what was left open.
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(text)
}

/// The next command, with its continuation lines.
fn read_piped(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut text = String::new();
    for _ in 0..PIPED_LINES {
        let mut line = Vec::new();
        input.take(disk::LIMIT_BYTES + 1).read_until(b'\n', &mut line)?;
        disk::check_size(&line)?;
        text += str::from_utf8(&line).map_err(|_| {
            io::Error::other("the input is not UTF-8; `setpoint run -` also reads UTF-16")
        })?;
        if line.is_empty() || setpoint::is_complete(&text) {
            return Ok((!text.is_empty()).then_some(text));
        }
    }
    let advice = "`setpoint run -` takes longer ones";
    Err(io::Error::other(format!("a command is unfinished after {PIPED_LINES} lines; {advice}")))
}
