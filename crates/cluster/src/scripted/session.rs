//! Answers a script's questions during one pass of a reconcile, and notes what it does.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::Kinds;
use setpoint_api::{ApiError, Key, Object, Reply, Time, Value, json, map};

use super::Program;
use super::arguments::{number, text};
use super::log::shortened;
use crate::runtime::{Call, Expected, Reconcile};
use crate::store::Store;

const MOST_REQUESTS: usize = 100;
const MOST_QUESTIONS: usize = 1000;
const MOST_BYTES_SENT: usize = 64 << 10;
const MOST_BYTES_READ: usize = 4 << 20;
const MOST_REQUEUE_SECONDS: i64 = 86_400;

pub enum Effect {
    Send(Call),
    Observe(String),
    Log(String),
    Compare { desired: i64, counted: i64 },
    Postpone(String),
    Requeue(Duration),
    Emit { subject: Object, reason: String, message: String },
}

/// Why a question has no value for an answer.
pub enum Stop {
    Refused(ApiError),
    Mistake(String),
    AwaitingReply,
}

impl From<String> for Stop {
    fn from(message: String) -> Stop {
        Stop::Mistake(message)
    }
}

pub struct Session {
    pub effects: Vec<Effect>,
    pub(super) program: Rc<Program>,
    pub(super) key: Key,
    pub(super) cache: Store,
    pub(super) kinds: Kinds,
    awaited: Option<Expected>,
    /// To the requests of earlier passes, which this one will make again.
    replies: VecDeque<(Reply, Time)>,
    now: Time,
    /// Of the question being answered.
    line: Value,
    questions: usize,
    requests: usize,
    bytes_read: usize,
}

impl Session {
    pub fn new(program: Rc<Program>, key: &Key, run: &Reconcile) -> Session {
        Session {
            effects: Vec::new(),
            program,
            key: key.clone(),
            cache: run.cache().clone(),
            kinds: run.kinds().clone(),
            awaited: run.awaited().cloned(),
            replies: run.replies_to_come().collect(),
            now: run.now(),
            line: Value::Null,
            questions: 0,
            requests: 0,
            bytes_read: 0,
        }
    }

    pub fn answer(&mut self, question: &str) -> String {
        let answer = json::compact(&match self.consider(question) {
            Ok(value) => map! { "value" => value },
            Err(Stop::Refused(ApiError { reason, message, .. })) => {
                map! { "refusal" => map! { "reason" => format!("{reason:?}"), "message" => message } }
            }
            Err(Stop::Mistake(message)) => map! { "mistake" => message },
            Err(Stop::AwaitingReply) => map! {},
        });
        self.bytes_read += answer.len();
        if self.bytes_read > MOST_BYTES_READ {
            let excess = format!("one reconcile may read {} MiB", MOST_BYTES_READ >> 20);
            return json::compact(&map! { "mistake" => excess });
        }
        answer
    }

    fn consider(&mut self, question: &str) -> Result<Value, Stop> {
        self.questions += 1;
        if self.questions > MOST_QUESTIONS {
            return Err(
                format!("one reconcile may read, write and log {MOST_QUESTIONS} times").into()
            );
        }
        if question.len() > MOST_BYTES_SENT {
            return Err(format!("one call may pass {} KiB", MOST_BYTES_SENT >> 10).into());
        }
        let question = json::parse(question)?;
        self.line = question["line"].clone();
        let effect = match (question["call"].str(), question["with"].items()) {
            ("get", address) => return Ok(self.get(address)?),
            ("list", [kind, labels @ ..]) => return Ok(self.list(kind, labels.first())?),
            ("owned", [owner, kind]) => return Ok(self.owned(owner, kind)?),
            ("now", []) => return Ok(self.now.unix_seconds().into()),
            ("expectations_met", []) => {
                let wait =
                    |it| Effect::Postpone(format!("It has yet to see {it} that it asked for"));
                self.effects.extend(self.awaited.as_ref().map(wait));
                return Ok(self.awaited.is_none().into());
            }
            ("log", [what]) => Effect::Log(shortened(
                &what.as_str().map_or_else(|| json::compact(what), String::from),
            )),
            ("compare", [desired, counted]) => {
                Effect::Compare { desired: number(desired)?, counted: number(counted)? }
            }
            ("requeue_after", [seconds]) => match number(seconds)? {
                seconds @ 1..=MOST_REQUEUE_SECONDS => {
                    Effect::Requeue(Duration::from_secs(seconds.unsigned_abs()))
                }
                other => {
                    return Err(format!(
                        "expected 1 to {MOST_REQUEUE_SECONDS} seconds, not {other}"
                    )
                    .into());
                }
            },
            ("event", [subject, reason, message]) => Effect::Emit {
                subject: Object::new(self.body(subject)?),
                reason: shortened(text(reason, "a reason")?),
                message: shortened(text(message, "a message")?),
            },
            (function, arguments) => return self.request(function, arguments),
        };
        self.effects.push(effect);
        Ok(Value::Null)
    }

    /// Gives the reply if an earlier pass has waited for it, and otherwise ends this pass.
    pub(super) fn send(&mut self, call: impl Into<Call>) -> Result<Value, Stop> {
        self.requests += 1;
        if self.requests > MOST_REQUESTS {
            return Err(format!("one reconcile may send {MOST_REQUESTS} requests").into());
        }
        self.effects.push(Effect::Send(call.into().because(self.program.place(&self.line))));
        let (reply, answered_at) = self.replies.pop_front().ok_or(Stop::AwaitingReply)?;
        self.now = answered_at;
        reply.map(|object| object.to_value()).map_err(Stop::Refused)
    }
}
