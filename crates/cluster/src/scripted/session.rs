//! Handles a script's calls during one pass of a reconcile, and records its effects.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::Kinds;
use setpoint_api::store::Store;
use setpoint_api::{Key, Object, Reply, Status, Time, Value, json, map};

use super::ScriptProgram;
use super::arguments::{number, text};
use crate::runtime::truncated;
use crate::runtime::{ApiCall, PendingExpectations, Reconcile};

const MAX_REQUESTS: usize = 100;
const MAX_CALLS: usize = 1000;
const MAX_BYTES_SENT: usize = 64 << 10;
const MAX_BYTES_READ: usize = 4 << 20;
const MAX_REQUEUE_SECONDS: i64 = 86_400;

pub enum ScriptEffect {
    Send(Box<ApiCall>),
    Observe(String),
    Log(String),
    Compare { desired: i64, counted: i64 },
    Postpone(String),
    Requeue(Duration),
    Emit { subject: Object, reason: String, message: String },
}

/// Why a call returns no value.
pub enum HostCallError {
    Api(Status),
    Mistake(String),
    AwaitingReply,
}

impl From<String> for HostCallError {
    fn from(message: String) -> HostCallError {
        HostCallError::Mistake(message)
    }
}

pub struct ScriptSession {
    pub effects: Vec<ScriptEffect>,
    pub(super) program: Rc<ScriptProgram>,
    pub(super) key: Key,
    pub(super) cache: Store,
    pub(super) kinds: Kinds,
    pending_expectations: Option<PendingExpectations>,
    /// The replies to the requests of earlier passes, which this pass will make again.
    replies: VecDeque<(Reply, Time)>,
    now: Time,
    /// The line of the call being handled.
    line: Value,
    calls: usize,
    requests: usize,
    bytes_read: usize,
}

impl ScriptSession {
    pub fn new(program: Rc<ScriptProgram>, key: &Key, reconcile: &Reconcile) -> ScriptSession {
        ScriptSession {
            effects: Vec::new(),
            program,
            key: key.clone(),
            cache: reconcile.cache().clone(),
            kinds: reconcile.kinds().clone(),
            pending_expectations: reconcile.pending_expectations().cloned(),
            replies: reconcile.pending_replies().collect(),
            now: reconcile.now(),
            line: Value::Null,
            calls: 0,
            requests: 0,
            bytes_read: 0,
        }
    }

    pub fn handle_call(&mut self, call: &str) -> String {
        let response = json::compact(&match self.dispatch(call) {
            Ok(value) => map! { "value" => value },
            Err(HostCallError::Api(Status { reason, message, .. })) => {
                map! { "refusal" => map! { "reason" => format!("{reason:?}"), "message" => message } }
            }
            Err(HostCallError::Mistake(message)) => map! { "mistake" => message },
            Err(HostCallError::AwaitingReply) => map! {},
        });
        self.bytes_read += response.len();
        if self.bytes_read > MAX_BYTES_READ {
            let excess = format!("one reconcile may read {} MiB", MAX_BYTES_READ >> 20);
            return json::compact(&map! { "mistake" => excess });
        }
        response
    }

    fn dispatch(&mut self, call: &str) -> Result<Value, HostCallError> {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return Err(format!("one reconcile may read, write and log {MAX_CALLS} times").into());
        }
        if call.len() > MAX_BYTES_SENT {
            return Err(format!("one call may pass {} KiB", MAX_BYTES_SENT >> 10).into());
        }
        let call = json::parse(call)?;
        self.line = call["line"].clone();
        let effect = match (call["call"].str(), call["with"].items()) {
            ("get", arguments) => return Ok(self.get(arguments)?),
            ("list", [kind, labels @ ..]) => return Ok(self.list(kind, labels.first())?),
            ("owned", [owner, kind]) => return Ok(self.owned(owner, kind)?),
            ("now", []) => return Ok(self.now.unix_seconds().into()),
            ("expectations_met", []) => {
                let wait = |expected| {
                    ScriptEffect::Postpone(format!(
                        "It has yet to see {expected} that it asked for"
                    ))
                };
                self.effects.extend(self.pending_expectations.as_ref().map(wait));
                return Ok(self.pending_expectations.is_none().into());
            }
            ("log", [message]) => ScriptEffect::Log(truncated(
                &message.as_str().map_or_else(|| json::compact(message), String::from),
            )),
            ("compare", [desired, counted]) => {
                ScriptEffect::Compare { desired: number(desired)?, counted: number(counted)? }
            }
            ("requeue_after", [seconds]) => match number(seconds)? {
                seconds @ 1..=MAX_REQUEUE_SECONDS => {
                    ScriptEffect::Requeue(Duration::from_secs(seconds.unsigned_abs()))
                }
                other => {
                    return Err(format!(
                        "expected 1 to {MAX_REQUEUE_SECONDS} seconds, not {other}"
                    )
                    .into());
                }
            },
            ("event", [subject, reason, message]) => ScriptEffect::Emit {
                subject: Object::new(self.body(subject)?),
                reason: truncated(text(reason, "a reason")?),
                message: truncated(text(message, "a message")?),
            },
            (function, arguments) => return self.request(function, arguments),
        };
        self.effects.push(effect);
        Ok(Value::Null)
    }

    /// Returns the reply if an earlier pass received it, and otherwise ends this pass.
    pub(super) fn send(&mut self, call: impl Into<ApiCall>) -> Result<Value, HostCallError> {
        self.requests += 1;
        if self.requests > MAX_REQUESTS {
            return Err(format!("one reconcile may send {MAX_REQUESTS} requests").into());
        }
        self.effects.push(ScriptEffect::Send(Box::new(
            call.into().because(self.program.location(&self.line)),
        )));
        let (reply, answered_at) = self.replies.pop_front().ok_or(HostCallError::AwaitingReply)?;
        self.now = answered_at;
        reply.map(|object| object.to_value()).map_err(HostCallError::Api)
    }
}
