//! Tells a loop that may count its rounds from one that does the same in each.

use crate::syntax::{Block, Command, List, Piece, Redirect, Word};

/// These neither end a script nor change a file, unless their output is redirected.
const READ_ONLY_PROGRAMS: [&str; 16] = [
    ":", "[", "[[", "cat", "curl", "date", "echo", "expr", "grep", "nslookup", "printf", "sleep",
    "test", "true", "wc", "wget",
];

/// Whether a later round may have an effect that the earlier ones had not. `None` if the block is no loop.
pub(super) fn of_loop(block: &Block) -> Option<bool> {
    match block {
        Block::For { .. } => Some(true),
        Block::Loop { until, condition, body } => {
            let commands = [commands_in(condition), commands_in(body)].concat();
            let is_endless = !until && is_always_true(condition);
            let has_effect = !is_endless || commands.iter().any(|command| has_effect(command));
            Some(has_effect && tests_changing_value(&commands))
        }
        Block::If { .. } | Block::Group(_) | Block::Subshell(_) => None,
    }
}

/// Whether it is a `while` or `until` loop whose rounds are all alike.
pub(super) fn only_repeats(block: &Block) -> bool {
    of_loop(block) == Some(false)
}

fn tests_changing_value(commands: &[&Command]) -> bool {
    let has_state = commands.iter().any(|command| {
        let appends =
            |redirect: &Redirect| matches!(redirect, Redirect::Write { append: true, .. });
        command.redirects.iter().any(appends) || program(command).as_deref() == Some("date")
    });
    commands.iter().any(|command| match program(command).as_deref() {
        Some("read") => true,
        Some("[" | "[[" | "test" | "expr") => has_expansion(command),
        // What it searches for may be a service's answer, which going round does not change.
        Some("grep") => has_state || commands.iter().any(|other| prints_counter(other, commands)),
        _ => false,
    })
}

/// Whether it is an `echo` of nothing but a variable that the loop sets.
fn prints_counter(command: &Command, commands: &[&Command]) -> bool {
    let is_set = |name: &str| {
        commands.iter().flat_map(|other| &other.assignments).any(|set| set.name == name)
    };
    let is_counter = |word: &Word| {
        word.parts.iter().all(|part| matches!(&part.piece, Piece::Variable(name) if is_set(name)))
    };
    program(command).as_deref() == Some("echo") && command.words.get(1).is_some_and(is_counter)
}

fn has_effect(command: &Command) -> bool {
    let writes_file = |redirect: &Redirect| match redirect {
        Redirect::Write { path, .. } => literal(path).as_deref() != Some("/dev/null"),
        _ => false,
    };
    let is_read_only = command.words.is_empty()
        || program(command).is_some_and(|name| READ_ONLY_PROGRAMS.contains(&name.as_str()));
    !is_read_only || command.redirects.iter().any(writes_file)
}

fn is_always_true(condition: &List) -> bool {
    let is_true = |command: &&Command| matches!(program(command).as_deref(), Some(":" | "true"));
    commands_in(condition).iter().all(is_true) && !condition.iter().any(|pipeline| pipeline.negated)
}

/// Those inside its blocks too.
fn commands_in(list: &List) -> Vec<&Command> {
    let mut commands = Vec::new();
    for command in list.iter().flat_map(|pipeline| pipeline.commands.iter()) {
        commands.push(command);
        let inner = match &command.block {
            Some(Block::If { branches, otherwise }) => {
                branches.iter().flat_map(|(test, body)| [test, body]).chain([otherwise]).collect()
            }
            Some(Block::Loop { condition, body, .. }) => vec![condition, body],
            Some(Block::For { body, .. } | Block::Group(body) | Block::Subshell(body)) => {
                vec![body]
            }
            None => Vec::new(),
        };
        commands.extend(inner.into_iter().flat_map(commands_in));
    }
    commands
}

fn has_expansion(command: &Command) -> bool {
    command.words.iter().any(|word| literal(word).is_none())
}

fn program(command: &Command) -> Option<String> {
    command.words.first().and_then(literal)
}

fn literal(word: &Word) -> Option<String> {
    let texts = word.parts.iter().map(|part| match &part.piece {
        Piece::Literal(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
