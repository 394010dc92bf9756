//! Tells a loop that may count its rounds from one that does the same in each.

use crate::syntax::{Block, Command, List, Piece, Word};

/// Whether it goes through a list, reads its input, or compares a value that may change. `None` if
/// the block is no loop.
pub(super) fn of_loop(block: &Block) -> Option<bool> {
    match block {
        Block::For { .. } => Some(true),
        Block::Loop { condition, body, .. } => Some(compares(condition) || compares(body)),
        Block::If { .. } | Block::Group(_) | Block::Subshell(_) => None,
    }
}

fn compares(list: &List) -> bool {
    list.iter().flat_map(|pipeline| pipeline.commands.iter()).any(is_comparison)
}

fn is_comparison(command: &Command) -> bool {
    match &command.block {
        Some(Block::If { branches, otherwise }) => {
            compares(otherwise)
                || branches.iter().any(|(condition, body)| compares(condition) || compares(body))
        }
        Some(Block::Loop { condition, body, .. }) => compares(condition) || compares(body),
        Some(Block::For { body, .. } | Block::Group(body) | Block::Subshell(body)) => {
            compares(body)
        }
        None => match command.words.first().and_then(literal).as_deref() {
            Some("read") => true,
            Some("[" | "[[" | "test" | "expr") => {
                command.words.iter().any(|word| literal(word).is_none())
            }
            _ => false,
        },
    }
}

fn literal(word: &Word) -> Option<String> {
    let texts = word.parts.iter().map(|part| match &part.piece {
        Piece::Literal(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}
