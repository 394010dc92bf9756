//! From a pattern's text to its states. Jumps are relative, so fragments can be joined and copied.

use std::rc::Rc;

use crate::limits::NESTING;
use crate::programs::options::count;

const STATES: usize = 10_000;
const TOO_BIG: &str = "Regular expression too big";
const UNMATCHED_BRACKET: &str = "Unmatched [, [^, [:, [., or [=";

/// Each class as the two ends of its ranges.
const CLASSES: &[(&str, &str)] = &[
    ("[:alnum:]", "09AZaz"),
    ("[:alpha:]", "AZaz"),
    ("[:blank:]", "\t\t  "),
    ("[:cntrl:]", "\0\x1f\x7f\x7f"),
    ("[:digit:]", "09"),
    ("[:graph:]", "!~"),
    ("[:lower:]", "az"),
    ("[:print:]", " ~"),
    ("[:punct:]", "!/:@[`{~"),
    ("[:space:]", SPACE),
    ("[:upper:]", "AZ"),
    ("[:xdigit:]", "09AFaf"),
];
const SPACE: &str = "\t\r  ";
const WORD: &str = "09AZ__az";

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `( ) | + ? { }` are operators only after a backslash.
    Basic,
    Extended,
    Fixed,
}

/// What a match must span.
pub enum Extent {
    Any,
    Word,
    Line,
}

#[derive(Clone)]
pub(super) enum Op {
    Take(Set),
    Assert(Anchor),
    Jump(isize),
    /// Goes both to the next state and to the offset.
    Fork(isize),
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    Boundary,
    NoBoundary,
    NoWordBefore,
    NoWordAfter,
}

#[derive(Clone)]
pub(super) struct Set {
    /// The two ends of each range.
    ends: Rc<[char]>,
    negated: bool,
}

impl Set {
    pub fn contains(&self, c: char, ignores_case: bool) -> bool {
        let has = |c: char| self.ends.chunks_exact(2).any(|range| range[0] <= c && c <= range[1]);
        let is_listed = if ignores_case {
            has(c.to_ascii_lowercase()) || has(c.to_ascii_uppercase())
        } else {
            has(c)
        };
        is_listed != self.negated
    }
}

fn take(ends: &str, negated: bool) -> Op {
    Op::Take(Set { ends: ends.chars().collect(), negated })
}

fn literal(c: char) -> Op {
    take(&String::from_iter([c, c]), false)
}

pub(super) fn compile(source: &str, dialect: Dialect, extent: Extent) -> Result<Vec<Op>, String> {
    if source.len() > STATES {
        return Err(TOO_BIG.into());
    }
    let mut ops = None;
    for rest in source.split('\n') {
        let line = match dialect {
            Dialect::Fixed => rest.chars().map(literal).collect(),
            _ => Compiler { rest, dialect }.alternatives(0)?,
        };
        ops = Some(either(ops, line)?);
    }
    let ops = ops.unwrap_or_default();
    let (first, last) = match extent {
        Extent::Any => return Ok(ops),
        Extent::Word => (Anchor::NoWordBefore, Anchor::NoWordAfter),
        Extent::Line => (Anchor::LineStart, Anchor::LineEnd),
    };
    Ok([vec![Op::Assert(first)], ops, vec![Op::Assert(last)]].concat())
}

fn span(ops: &[Op]) -> isize {
    ops.len().cast_signed()
}

fn bounded(ops: Vec<Op>) -> Result<Vec<Op>, String> {
    if ops.len() > STATES { Err(TOO_BIG.into()) } else { Ok(ops) }
}

fn either(first: Option<Vec<Op>>, second: Vec<Op>) -> Result<Vec<Op>, String> {
    let Some(mut first) = first else { return Ok(second) };
    first.insert(0, Op::Fork(span(&first) + 2));
    first.push(Op::Jump(span(&second) + 1));
    first.extend(second);
    bounded(first)
}

fn repeat(atom: &[Op], least: usize, most: Option<usize>) -> Result<Vec<Op>, String> {
    if most.unwrap_or(least).saturating_mul(atom.len() + 1) > STATES {
        return Err(TOO_BIG.into());
    }
    let mut ops = vec![atom; least].concat();
    for _ in least..most.unwrap_or(least) {
        ops.push(Op::Fork(span(atom) + 1));
        ops.extend_from_slice(atom);
    }
    if most.is_none() {
        ops.push(Op::Fork(span(atom) + 2));
        ops.extend_from_slice(atom);
        ops.push(Op::Jump(-span(atom) - 1));
    }
    bounded(ops)
}

struct Compiler<'a> {
    rest: &'a str,
    dialect: Dialect,
}

impl<'a> Compiler<'a> {
    fn bump(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// The text after an operator, if that comes next in this dialect's spelling.
    fn after(&self, operator: char) -> Option<&'a str> {
        let escape = if self.dialect == Dialect::Basic { "\\" } else { "" };
        self.rest.strip_prefix(escape)?.strip_prefix(operator)
    }

    fn eat_operator(&mut self, operator: char) -> bool {
        self.after(operator).map(|rest| self.rest = rest).is_some()
    }

    fn alternatives(&mut self, depth: u32) -> Result<Vec<Op>, String> {
        let mut ops = self.sequence(depth)?;
        while self.eat_operator('|') {
            ops = either(Some(ops), self.sequence(depth)?)?;
        }
        Ok(ops)
    }

    fn ends_sequence(&self, depth: u32) -> bool {
        self.rest.is_empty()
            || self.after('|').is_some()
            || (depth > 0 && self.after(')').is_some())
    }

    fn sequence(&mut self, depth: u32) -> Result<Vec<Op>, String> {
        let mut ops = Vec::new();
        if self.eat("^") {
            ops.push(Op::Assert(Anchor::LineStart));
        }
        // With nothing to repeat, these are text in the basic dialect and void in the extended.
        while self.dialect == Dialect::Extended && self.repetition()?.is_some() {}
        while !self.ends_sequence(depth) {
            let mut atom = self.atom(depth)?;
            while let Some((least, most)) = self.repetition()? {
                atom = repeat(&atom, least, most)?;
            }
            ops.extend(atom);
            ops = bounded(ops)?;
        }
        Ok(ops)
    }

    fn repetition(&mut self) -> Result<Option<(usize, Option<usize>)>, String> {
        Ok(if self.eat("*") {
            Some((0, None))
        } else if self.eat_operator('+') {
            Some((1, None))
        } else if self.eat_operator('?') {
            Some((0, Some(1)))
        } else {
            match self.interval() {
                Some((least, Some(most))) if most < least => {
                    return Err("Invalid content of \\{\\}".into());
                }
                None if self.dialect == Dialect::Basic && self.after('{').is_some() => {
                    return Err("Unmatched \\{".into());
                }
                interval => interval,
            }
        })
    }

    fn interval(&mut self) -> Option<(usize, Option<usize>)> {
        let closer = if self.dialect == Dialect::Basic { "\\}" } else { "}" };
        let (inside, rest) = self.after('{')?.split_once(closer)?;
        let bounds = match inside.split_once(',') {
            None => (count(inside)?, count(inside)),
            Some((least, "")) => (count(&format!("0{least}"))?, None),
            Some((least, most)) => (count(&format!("0{least}"))?, Some(count(most)?)),
        };
        self.rest = rest;
        Some(bounds)
    }

    fn atom(&mut self, depth: u32) -> Result<Vec<Op>, String> {
        if self.eat_operator('(') {
            if depth >= NESTING {
                return Err(format!("groups nest deeper than the limit of {NESTING}"));
            }
            let ops = self.alternatives(depth + 1)?;
            return if self.eat_operator(')') { Ok(ops) } else { Err("Unmatched ( or \\(".into()) };
        }
        let is_extended = self.dialect == Dialect::Extended;
        Ok(vec![match self.bump().unwrap_or_default() {
            '.' => take("", true),
            '[' => self.bracket()?,
            '\\' => self.escape()?,
            '^' if is_extended => Op::Assert(Anchor::LineStart),
            '$' if is_extended || self.ends_sequence(depth) => Op::Assert(Anchor::LineEnd),
            other => literal(other),
        }])
    }

    fn escape(&mut self) -> Result<Op, String> {
        Ok(match self.bump().ok_or("Trailing backslash")? {
            '<' => Op::Assert(Anchor::WordStart),
            '>' => Op::Assert(Anchor::WordEnd),
            'b' => Op::Assert(Anchor::Boundary),
            'B' => Op::Assert(Anchor::NoBoundary),
            letter @ ('w' | 'W') => take(WORD, letter == 'W'),
            letter @ ('s' | 'S') => take(SPACE, letter == 'S'),
            '1'..='9' => return Err("back-references are not simulated".into()),
            ')' if self.dialect == Dialect::Basic => return Err("Unmatched ) or \\)".into()),
            other => literal(other),
        })
    }

    fn bracket(&mut self) -> Result<Op, String> {
        let negated = self.eat("^");
        let mut ends = String::new();
        while ends.is_empty() || !self.eat("]") {
            if self.rest.starts_with("[:") {
                let class = CLASSES.iter().find(|(name, _)| self.eat(name));
                ends += class.ok_or("Invalid character class name")?.1;
                continue;
            }
            let low = self.bump().ok_or(UNMATCHED_BRACKET)?;
            let is_range = !self.rest.starts_with("-]") && self.eat("-");
            let high = if is_range { self.bump().ok_or(UNMATCHED_BRACKET)? } else { low };
            if high < low {
                return Err("Invalid range end".into());
            }
            ends.extend([low, high]);
        }
        Ok(take(&ends, negated))
    }
}
