//! The context in which a `sim` subcommand runs, and helpers that parse its arguments.

use std::time::Duration;

use setpoint_api::Key;
use setpoint_api::kinds::POD;
use setpoint_cluster::{Cluster, EntryRef};
use setpoint_insight::diagnosis::StartScript;
use setpoint_insight::goal::GoalEvaluator;

use super::flags::SimCommandLine;
use crate::step_budget::StepBudget;

const MIN_DELAY: Duration = Duration::from_millis(100);
const MAX_DELAY: Duration = Duration::from_secs(600);

pub struct SimCall<'a> {
    pub cluster: &'a mut Cluster,
    pub watched_goals: &'a mut Vec<GoalEvaluator>,
    pub step_budget: &'a mut StepBudget,
    pub start_script: StartScript,
    pub cause: &'a EntryRef,
    pub namespace: &'a str,
    pub line: &'a SimCommandLine<'a>,
    pub notices: &'a mut Vec<String>,
    pub read_file: &'a dyn Fn(&str) -> Result<Option<String>, String>,
}

impl SimCall<'_> {
    /// The object that `NAME` or `KIND/NAME` means, whether or not it exists.
    pub fn key(&self, kind: &str, argument: &str) -> Result<Key, String> {
        let Some((prefix, name)) = argument.split_once('/') else {
            return Ok(Key::new(kind, self.namespace, argument));
        };
        if self.cluster.kinds().resolve(prefix).is_none_or(|named| named.name != kind) {
            return Err(format!("{argument:?} is not a {kind}"));
        }
        Ok(Key::new(kind, self.namespace, name))
    }

    /// The full name of a controller, or of a group. Most controllers are named after a kind, so
    /// the kind's short names work too.
    pub fn controller(&self, argument: &str) -> Result<String, String> {
        let name = match (argument, self.cluster.kinds().resolve(argument)) {
            _ if self.cluster.controllers_named(argument).is_ok() => argument.into(),
            ("gc", _) => "garbagecollector".into(),
            (_, Some(kind)) => kind.name.to_ascii_lowercase(),
            _ => argument.into(),
        };
        self.cluster.controllers_named(&name)?;
        Ok(name)
    }

    /// The object that `KIND/NAME` or `KIND NAME` means. A name alone means a pod.
    pub fn any_key(&self, arguments: &[&str]) -> Result<Key, String> {
        let (kind, name) = match *arguments {
            [kind, name] => (kind, name),
            _ => arguments[0].split_once('/').unwrap_or((POD, arguments[0])),
        };
        let kind =
            self.cluster.kinds().resolve(kind).ok_or(format!("no kind is called {kind:?}"))?;
        Ok(Key::new(&kind.name, if kind.namespaced { self.namespace } else { "" }, name))
    }
}

/// Whether the word is `first`. It is an error if it is neither `first` nor `second`.
pub fn choice(word: &str, first: &str, second: &str) -> Result<bool, String> {
    if word != first && word != second {
        return Err(format!("expected {first} or {second}, not {word:?}"));
    }
    Ok(word == first)
}

/// Parses a duration. A bare number means seconds, as it does for `sleep`.
pub fn delay(text: &str) -> Result<Duration, String> {
    let parse = setpoint_api::duration::parse;
    let millis = parse(text).or_else(|_| parse(&format!("{text}s"))).ok();
    let delay = millis.and_then(|millis| millis.try_into().ok()).map(Duration::from_millis);
    delay
        .filter(|delay| (MIN_DELAY..=MAX_DELAY).contains(delay))
        .ok_or(format!("DURATION is from 100ms to 10m, such as 2s, or off, not {text:?}"))
}

/// Parses a whole number. An overflow gives `u32::MAX`, so that the cluster reports its own limit.
pub fn whole_number(text: &str) -> Option<u32> {
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits.then(|| text.parse().unwrap_or(u32::MAX))
}
