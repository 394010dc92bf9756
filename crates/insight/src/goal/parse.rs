//! Parses the text of a goal into an expression. Each function reads one level of precedence.

use setpoint_api::duration;
use setpoint_api::jsonpath::JsonPath;

use super::compare::ComparisonOperator;
use super::counter::GoalCounter;
use super::expr::GoalExpr;
use super::measure::{Formula, Measure, SetFunction};
use super::set::{ObjectSet, read_path};
use super::suggestion;
use super::tokens::GoalTokens;

const MAX_DEPTH: u32 = 24;

/// Parses the arguments between a function's parentheses.
type ArgumentParser = fn(&mut GoalParser) -> Result<Formula, String>;

/// To add a measure, add a row here.
const FUNCTIONS: &[(&str, ArgumentParser)] = &[
    ("count", |p| Ok(Formula::Of(p.set()?, SetFunction::Count))),
    ("exists", |p| Ok(Formula::Of(p.set()?, SetFunction::Exists))),
    ("field", |p| Ok(Formula::Of(p.set()?, SetFunction::Field(p.path()?)))),
    ("sum", |p| Ok(Formula::Of(p.set()?, SetFunction::Sum(p.path()?)))),
    ("distinct", |p| Ok(Formula::Of(p.set()?, SetFunction::Distinct(p.path()?)))),
    ("endpoints", |p| Ok(Formula::Of(p.set()?, SetFunction::Endpoints))),
    ("traffic", |p| Ok(Formula::Of(p.set()?, SetFunction::Traffic))),
    ("settled", |p| Ok(Formula::Of(p.set()?, SetFunction::Settled))),
    ("cause", |p| Ok(Formula::Of(p.set()?, SetFunction::Cause))),
    ("verdict", |p| Ok(Formula::Of(p.set()?, SetFunction::Verdict))),
    ("created", |p| tally(GoalCounter::Created(p.set()?))),
    ("deleted", |p| tally(GoalCounter::Deleted(p.set()?, Default::default()))),
    ("changed", |p| tally(GoalCounter::Changed(p.set()?, read_path(&mut p.tokens)?))),
    ("restarts", |p| tally(GoalCounter::Restarts(p.set()?))),
    ("answered", |p| {
        tally(GoalCounter::Requests { services: p.set()?, are_failed: false, seen: None })
    }),
    ("failed", |p| {
        tally(GoalCounter::Requests { services: p.set()?, are_failed: true, seen: None })
    }),
    ("reconciles", |p| tally(GoalCounter::Reconciles(p.controller()?))),
    ("writes", |p| tally(GoalCounter::Writes(p.controller()?))),
    ("queued", |p| Ok(Formula::Queued(p.controller()?))),
    ("cached", |p| Ok(Formula::Cached(p.controller()?, p.set()?))),
    ("faults", |p| Ok(Formula::Faults(p.tokens.word("").unwrap_or_default().into()))),
    ("elapsed", |_| Ok(Formula::Elapsed)),
    ("start", |p| Ok(Formula::Start(p.nested(GoalParser::sum)?.into()))),
    ("output", |p| Ok(Formula::Output(p.command()?))),
    ("succeeds", |p| Ok(Formula::Succeeds(p.command()?))),
];

fn tally(tally: GoalCounter) -> Result<Formula, String> {
    Ok(Formula::Counter(tally, 0))
}

/// Returns the script that follows `after`, if the goal begins with that, and the expression.
pub fn goal(source: &str, namespace: &str) -> Result<(Option<String>, GoalExpr), String> {
    let mut parser = GoalParser { tokens: GoalTokens::of(source)?, namespace, depth: 0 };
    let script = parser.tokens.eat("after").then(|| parser.script()).transpose()?;
    let expr = parser.then_expr()?;
    parser.tokens.finish("`and`, `or`, `for`, `then` or the end")?;
    Ok((script, expr))
}

struct GoalParser<'a> {
    tokens: GoalTokens<'a>,
    namespace: &'a str,
    depth: u32,
}

impl GoalParser<'_> {
    fn nested<T>(&mut self, read: fn(&mut Self) -> Result<T, String>) -> Result<T, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("a goal may nest {MAX_DEPTH} levels deep at most"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn then_expr(&mut self) -> Result<GoalExpr, String> {
        let first = self.or_expr()?;
        if !self.tokens.eat("then") {
            return Ok(first);
        }
        let second = self.nested(Self::then_expr)?.into();
        Ok(GoalExpr::Then { first: first.into(), second, origin: None })
    }

    fn or_expr(&mut self) -> Result<GoalExpr, String> {
        let mut expr = self.and_expr()?;
        while self.tokens.eat("or") {
            expr = GoalExpr::Or(expr.into(), self.and_expr()?.into());
        }
        Ok(expr)
    }

    fn and_expr(&mut self) -> Result<GoalExpr, String> {
        let mut expr = self.for_expr()?;
        while self.tokens.eat("and") {
            expr = GoalExpr::And(expr.into(), self.for_expr()?.into());
        }
        Ok(expr)
    }

    fn for_expr(&mut self) -> Result<GoalExpr, String> {
        let inner = self.prefix_expr()?;
        if !self.tokens.eat("for") {
            return Ok(inner);
        }
        let word = self.tokens.word("a duration, such as 30s")?;
        let ms = duration::parse(word).ok().and_then(|ms| u64::try_from(ms).ok());
        let ms = ms.ok_or(format!("`{word}` is no duration; write one such as 30s or 2m"))?;
        Ok(GoalExpr::For { inner: inner.into(), ms, held: None })
    }

    fn prefix_expr(&mut self) -> Result<GoalExpr, String> {
        let wrap: fn(GoalExpr) -> GoalExpr = match self.tokens.peek() {
            Some("after") => return Err("`after` may stand only at the start of a goal".into()),
            Some("not") => GoalExpr::negated,
            Some("once") => GoalExpr::once,
            Some("never") => |expr| expr.once().negated(),
            Some("always") => |expr| expr.negated().once().negated(),
            _ if self.tokens.eat("(") => {
                let expr = self.nested(Self::then_expr)?;
                return self.tokens.expect(")").map(|()| expr);
            }
            _ => return self.comparison(),
        };
        self.tokens.word("")?;
        self.nested(Self::prefix_expr).map(wrap)
    }

    fn comparison(&mut self) -> Result<GoalExpr, String> {
        if self.tokens.peek_past(1) != Some("(") {
            return Err(self.tokens.unexpected("a measure, such as `count(pods)`"));
        }
        let left = self.sum()?;
        let (operator, right) = match ComparisonOperator::parse(&mut self.tokens) {
            Some(operator) => (operator, self.sum()?),
            None if left.is_boolean() => (ComparisonOperator::Equal, literal("true")),
            None => return Err(self.tokens.unexpected(ComparisonOperator::EXPECTED)),
        };
        Ok(GoalExpr::Compare(left.into(), operator, right.into()))
    }

    fn sum(&mut self) -> Result<Measure, String> {
        let mut total = self.measure()?;
        while let Some((_, sign)) =
            [("+", 1), ("-", -1)].into_iter().find(|(symbol, _)| self.tokens.eat(symbol))
        {
            total = Measure::new("", Formula::Sum(total.into(), sign, self.measure()?.into()));
        }
        Ok(total)
    }

    fn measure(&mut self) -> Result<Measure, String> {
        let start = self.tokens.position();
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
        Ok(Measure::new(self.tokens.source_since(start), formula))
    }

    fn set(&mut self) -> Result<ObjectSet, String> {
        ObjectSet::read(&mut self.tokens, self.namespace)
    }

    fn path(&mut self) -> Result<JsonPath, String> {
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
        match setpoint_shell::parse(script).iter().find_map(|statement| statement.error()) {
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
