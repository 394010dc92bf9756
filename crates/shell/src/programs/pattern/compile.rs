//! Compiles a pattern's text into states. Jumps are relative, so fragments can be joined and
//! copied.

use std::rc::Rc;

use crate::limits::NESTING;
use crate::programs::options::parse_count;

const MAX_STATES: usize = 10_000;
const TOO_BIG: &str = "Regular expression too big";
const UNMATCHED_BRACKET: &str = "Unmatched [, [^, [:, [., or [=";

/// The character classes. Each is written as the first and last character of each of its ranges.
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

/// How much of the line a match must cover.
pub enum MatchExtent {
    Any,
    Word,
    Line,
}

#[derive(Clone)]
pub(super) enum PatternOp {
    Consume(CharSet),
    Assert(Anchor),
    Jump(isize),
    /// Continues both at the next state and at the offset.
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
pub(super) struct CharSet {
    /// The first and last character of each range, in pairs.
    ends: Rc<[char]>,
    negated: bool,
}

impl CharSet {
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

fn consume(ends: &str, negated: bool) -> PatternOp {
    PatternOp::Consume(CharSet { ends: ends.chars().collect(), negated })
}

fn literal(c: char) -> PatternOp {
    consume(&String::from_iter([c, c]), false)
}

pub(super) fn compile(
    source: &str,
    dialect: Dialect,
    extent: MatchExtent,
) -> Result<Vec<PatternOp>, String> {
    if source.len() > MAX_STATES {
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
        MatchExtent::Any => return Ok(ops),
        MatchExtent::Word => (Anchor::NoWordBefore, Anchor::NoWordAfter),
        MatchExtent::Line => (Anchor::LineStart, Anchor::LineEnd),
    };
    Ok([vec![PatternOp::Assert(first)], ops, vec![PatternOp::Assert(last)]].concat())
}

fn span(ops: &[PatternOp]) -> isize {
    ops.len().cast_signed()
}

fn check_size(ops: Vec<PatternOp>) -> Result<Vec<PatternOp>, String> {
    if ops.len() > MAX_STATES { Err(TOO_BIG.into()) } else { Ok(ops) }
}

fn either(first: Option<Vec<PatternOp>>, second: Vec<PatternOp>) -> Result<Vec<PatternOp>, String> {
    let Some(mut first) = first else { return Ok(second) };
    first.insert(0, PatternOp::Fork(span(&first) + 2));
    first.push(PatternOp::Jump(span(&second) + 1));
    first.extend(second);
    check_size(first)
}

fn repeat(atom: &[PatternOp], min: usize, max: Option<usize>) -> Result<Vec<PatternOp>, String> {
    if max.unwrap_or(min).saturating_mul(atom.len() + 1) > MAX_STATES {
        return Err(TOO_BIG.into());
    }
    let mut ops = vec![atom; min].concat();
    for _ in min..max.unwrap_or(min) {
        ops.push(PatternOp::Fork(span(atom) + 1));
        ops.extend_from_slice(atom);
    }
    if max.is_none() {
        ops.push(PatternOp::Fork(span(atom) + 2));
        ops.extend_from_slice(atom);
        ops.push(PatternOp::Jump(-span(atom) - 1));
    }
    check_size(ops)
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

    /// Returns the text after `operator`, if it comes next as this dialect spells it.
    fn after(&self, operator: char) -> Option<&'a str> {
        let escape = if self.dialect == Dialect::Basic { "\\" } else { "" };
        self.rest.strip_prefix(escape)?.strip_prefix(operator)
    }

    fn eat_operator(&mut self, operator: char) -> bool {
        self.after(operator).map(|rest| self.rest = rest).is_some()
    }

    fn alternatives(&mut self, depth: u32) -> Result<Vec<PatternOp>, String> {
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

    fn sequence(&mut self, depth: u32) -> Result<Vec<PatternOp>, String> {
        let mut ops = Vec::new();
        if self.eat("^") {
            ops.push(PatternOp::Assert(Anchor::LineStart));
        }
        // A repetition with nothing to repeat is literal in basic syntax, and ignored in extended
        // syntax.
        while self.dialect == Dialect::Extended && self.repetition()?.is_some() {}
        while !self.ends_sequence(depth) {
            let mut atom = self.atom(depth)?;
            while let Some((min, max)) = self.repetition()? {
                atom = repeat(&atom, min, max)?;
            }
            ops.extend(atom);
            ops = check_size(ops)?;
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
                Some((min, Some(max))) if max < min => {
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
            None => (parse_count(inside)?, parse_count(inside)),
            Some((min, "")) => (parse_count(&format!("0{min}"))?, None),
            Some((min, max)) => (parse_count(&format!("0{min}"))?, Some(parse_count(max)?)),
        };
        self.rest = rest;
        Some(bounds)
    }

    fn atom(&mut self, depth: u32) -> Result<Vec<PatternOp>, String> {
        if self.eat_operator('(') {
            if depth >= NESTING {
                return Err(format!("groups nest deeper than the limit of {NESTING}"));
            }
            let ops = self.alternatives(depth + 1)?;
            return if self.eat_operator(')') { Ok(ops) } else { Err("Unmatched ( or \\(".into()) };
        }
        let is_extended = self.dialect == Dialect::Extended;
        Ok(vec![match self.bump().unwrap_or_default() {
            '.' => consume("", true),
            '[' => self.bracket()?,
            '\\' => self.escape()?,
            '^' if is_extended => PatternOp::Assert(Anchor::LineStart),
            '$' if is_extended || self.ends_sequence(depth) => PatternOp::Assert(Anchor::LineEnd),
            other => literal(other),
        }])
    }

    fn escape(&mut self) -> Result<PatternOp, String> {
        Ok(match self.bump().ok_or("Trailing backslash")? {
            '<' => PatternOp::Assert(Anchor::WordStart),
            '>' => PatternOp::Assert(Anchor::WordEnd),
            'b' => PatternOp::Assert(Anchor::Boundary),
            'B' => PatternOp::Assert(Anchor::NoBoundary),
            letter @ ('w' | 'W') => consume(WORD, letter == 'W'),
            letter @ ('s' | 'S') => consume(SPACE, letter == 'S'),
            '1'..='9' => return Err("back-references are not simulated".into()),
            ')' if self.dialect == Dialect::Basic => return Err("Unmatched ) or \\)".into()),
            other => literal(other),
        })
    }

    fn bracket(&mut self) -> Result<PatternOp, String> {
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
        Ok(consume(&ends, negated))
    }
}
