//! From the text of a goal to its claim. Each function reads one level of precedence.

use setpoint_api::duration;
use setpoint_api::jsonpath::Path;

use super::claim::Claim;
use super::compare::Operator;
use super::measure::{Aspect, Formula, Measure};
use super::set::{Set, read_path};
use super::suggestion;
use super::tally::Tally;
use super::tokens::Tokens;

const MAX_DEPTH: u32 = 24;

/// Reads what stands between a function's parentheses.
type Arguments = fn(&mut Parser) -> Result<Formula, String>;

/// A new measure adds its row here.
const FUNCTIONS: &[(&str, Arguments)] = &[
    ("count", |p| Ok(Formula::Of(p.set()?, Aspect::Count))),
    ("exists", |p| Ok(Formula::Of(p.set()?, Aspect::Exists))),
    ("field", |p| Ok(Formula::Of(p.set()?, Aspect::Field(p.path()?)))),
    ("sum", |p| Ok(Formula::Of(p.set()?, Aspect::Sum(p.path()?)))),
    ("distinct", |p| Ok(Formula::Of(p.set()?, Aspect::Distinct(p.path()?)))),
    ("endpoints", |p| Ok(Formula::Of(p.set()?, Aspect::Endpoints))),
    ("traffic", |p| Ok(Formula::Of(p.set()?, Aspect::Traffic))),
    ("settled", |p| Ok(Formula::Of(p.set()?, Aspect::Settled))),
    ("cause", |p| Ok(Formula::Of(p.set()?, Aspect::Cause))),
    ("verdict", |p| Ok(Formula::Of(p.set()?, Aspect::Verdict))),
    ("created", |p| tally(Tally::Created(p.set()?))),
    ("deleted", |p| tally(Tally::Deleted(p.set()?, Default::default()))),
    ("changed", |p| tally(Tally::Changed(p.set()?, read_path(&mut p.tokens)?))),
    ("restarts", |p| tally(Tally::Restarts(p.set()?))),
    ("answered", |p| tally(Tally::Requests { services: p.set()?, are_failed: false, seen: None })),
    ("failed", |p| tally(Tally::Requests { services: p.set()?, are_failed: true, seen: None })),
    ("reconciles", |p| tally(Tally::Reconciles(p.controller()?))),
    ("writes", |p| tally(Tally::Writes(p.controller()?))),
    ("queued", |p| Ok(Formula::Queued(p.controller()?))),
    ("cached", |p| Ok(Formula::Cached(p.controller()?, p.set()?))),
    ("faults", |p| Ok(Formula::Faults(p.tokens.word("").unwrap_or_default().into()))),
    ("elapsed", |_| Ok(Formula::Elapsed)),
    ("start", |p| Ok(Formula::Start(p.deeper(Parser::sum)?.into()))),
    ("output", |p| Ok(Formula::Output(p.command()?))),
    ("succeeds", |p| Ok(Formula::Succeeds(p.command()?))),
];

fn tally(tally: Tally) -> Result<Formula, String> {
    Ok(Formula::Tally(tally, 0))
}

/// Gives the script that follows `after`, if the goal begins with that, and the claim.
pub fn goal(source: &str, namespace: &str) -> Result<(Option<String>, Claim), String> {
    let mut parser = Parser { tokens: Tokens::of(source)?, namespace, depth: 0 };
    let script = parser.tokens.eat("after").then(|| parser.script()).transpose()?;
    let claim = parser.sequence()?;
    parser.tokens.finish("`and`, `or`, `for`, `then` or the end")?;
    Ok((script, claim))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    namespace: &'a str,
    depth: u32,
}

impl Parser<'_> {
    fn deeper<T>(&mut self, read: fn(&mut Self) -> Result<T, String>) -> Result<T, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("a goal may nest {MAX_DEPTH} levels deep at most"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn sequence(&mut self) -> Result<Claim, String> {
        let first = self.either()?;
        if !self.tokens.eat("then") {
            return Ok(first);
        }
        let second = self.deeper(Self::sequence)?.into();
        Ok(Claim::Then { first: first.into(), second, origin: None })
    }

    fn either(&mut self) -> Result<Claim, String> {
        let mut claim = self.both()?;
        while self.tokens.eat("or") {
            claim = Claim::Or(claim.into(), self.both()?.into());
        }
        Ok(claim)
    }

    fn both(&mut self) -> Result<Claim, String> {
        let mut claim = self.lasting()?;
        while self.tokens.eat("and") {
            claim = Claim::And(claim.into(), self.lasting()?.into());
        }
        Ok(claim)
    }

    fn lasting(&mut self) -> Result<Claim, String> {
        let inner = self.prefixed()?;
        if !self.tokens.eat("for") {
            return Ok(inner);
        }
        let word = self.tokens.word("a duration, such as 30s")?;
        let ms = duration::parse(word).ok().and_then(|ms| u64::try_from(ms).ok());
        let ms = ms.ok_or(format!("`{word}` is no duration; write one such as 30s or 2m"))?;
        Ok(Claim::For { inner: inner.into(), ms, held: None })
    }

    fn prefixed(&mut self) -> Result<Claim, String> {
        let wrap: fn(Claim) -> Claim = match self.tokens.peek() {
            Some("after") => return Err("`after` may stand only at the start of a goal".into()),
            Some("not") => Claim::negated,
            Some("once") => Claim::once,
            Some("never") => |claim| claim.once().negated(),
            Some("always") => |claim| claim.negated().once().negated(),
            _ if self.tokens.eat("(") => {
                let claim = self.deeper(Self::sequence)?;
                return self.tokens.expect(")").map(|()| claim);
            }
            _ => return self.comparison(),
        };
        self.tokens.word("")?;
        self.deeper(Self::prefixed).map(wrap)
    }

    fn comparison(&mut self) -> Result<Claim, String> {
        if self.tokens.peek_past(1) != Some("(") {
            return Err(self.tokens.unexpected("a measure, such as `count(pods)`"));
        }
        let left = self.sum()?;
        let (operator, right) = match Operator::parse(&mut self.tokens) {
            Some(operator) => (operator, self.sum()?),
            None if left.is_yes_or_no() => (Operator::Equal, literal("true")),
            None => return Err(self.tokens.unexpected(Operator::WANTED)),
        };
        Ok(Claim::Compare(left.into(), operator, right.into()))
    }

    fn sum(&mut self) -> Result<Measure, String> {
        let mut total = self.measure()?;
        while let Some(sign) = [("+", 1), ("-", -1)].iter().find(|it| self.tokens.eat(it.0)) {
            total = Measure::new("", Formula::Sum(total.into(), sign.1, self.measure()?.into()));
        }
        Ok(total)
    }

    fn measure(&mut self) -> Result<Measure, String> {
        let place = self.tokens.place();
        let word = self.tokens.word("a value")?;
        if !self.tokens.eat("(") {
            return Ok(literal(word));
        }
        let Some((_, arguments)) = FUNCTIONS.iter().find(|(name, _)| *name == word) else {
            let known = Vec::from_iter(FUNCTIONS.iter().map(|(name, _)| *name));
            return Err(format!("there is no measure `{word}`. {}", suggestion(word, &known)));
        };
        let formula = arguments(self)?;
        self.tokens.expect(")")?;
        Ok(Measure::new(self.tokens.source_since(place), formula))
    }

    fn set(&mut self) -> Result<Set, String> {
        Set::read(&mut self.tokens, self.namespace)
    }

    fn path(&mut self) -> Result<Path, String> {
        read_path(&mut self.tokens)?
            .ok_or_else(|| self.tokens.unexpected("a path, such as `.spec.replicas`"))
    }

    fn controller(&mut self) -> Result<String, String> {
        self.tokens.word("a controller, such as `replicaset`").map(str::to_owned)
    }

    fn script(&mut self) -> Result<String, String> {
        const WANTED: &str = "a script in quotes";
        if self.tokens.peek().is_some() {
            return Err(self.tokens.unexpected(WANTED));
        }
        let script = self.tokens.word(WANTED)?;
        match setpoint_script::parse(script).iter().find_map(|statement| statement.error()) {
            Some(error) => Err(format!("the script of `after`: {}", error.message)),
            None => Ok(script.into()),
        }
    }

    fn command(&mut self) -> Result<String, String> {
        self.tokens.word("a command in quotes").map(str::to_owned)
    }
}

fn literal(text: &str) -> Measure {
    Measure::new(text, Formula::Literal(text.into()))
}
