//! A script's requests to the API server.

use std::slice;

use setpoint_api::kinds::POD;
use setpoint_api::{DeleteOptions, Patch, Request, Value};

use super::arguments::{expected, text};
use super::session::{HostCallError, ScriptSession};
use crate::runtime::ApiCall;

impl ScriptSession {
    pub(super) fn request(
        &mut self,
        function: &str,
        arguments: &[Value],
    ) -> Result<Value, HostCallError> {
        let request = match (function, arguments) {
            ("fetch", arguments) => {
                return match self.send(Request::get(self.parse_key(arguments)?)) {
                    Err(HostCallError::Api(error)) if error.is_not_found() => Ok(Value::Null),
                    reply => reply,
                };
            }
            ("create", [object]) => Request::create(self.body(object)?),
            ("update", [object]) => Request::update(self.body(object)?),
            ("update_status", [object]) => Request::update_status(self.body(object)?),
            ("patch", [object, changes]) => Request::patch(
                self.parse_key(slice::from_ref(object))?,
                Patch::Merge(changes.clone()),
            ),
            ("delete", [object]) => {
                let uid = object["metadata"]["uid"].as_str().map(Into::into);
                let options = DeleteOptions { uid, ..DeleteOptions::default() };
                Request::delete(self.parse_key(slice::from_ref(object))?, options)
            }
            ("bind", [pod, _]) if pod["kind"] != POD => return Err(expected("a pod", pod).into()),
            ("bind", [pod, node]) => Request::bind(
                self.parse_key(slice::from_ref(pod))?,
                pod["metadata"]["uid"].text(),
                text(node, "a node's name")?.into(),
            ),
            ("add_finalizer", [object, name]) => return self.set_finalizer(object, name, true),
            ("remove_finalizer", [object, name]) => return self.set_finalizer(object, name, false),
            _ => return Err(format!("there is no function `{function}`").into()),
        };
        self.send(request)
    }

    /// Adds or removes a finalizer with an update, so a stale object gets a conflict. Nothing is
    /// sent if nothing would change.
    fn set_finalizer(
        &mut self,
        object: &Value,
        name: &Value,
        is_wanted: bool,
    ) -> Result<Value, HostCallError> {
        text(name, "a finalizer")?;
        let mut body = self.body(object)?;
        let finalizers = body["metadata"]["finalizers"].items_mut();
        if finalizers.contains(name) == is_wanted {
            return Ok(object.clone());
        }
        finalizers.retain(|other| other != name);
        finalizers.extend(is_wanted.then(|| name.clone()));
        let verb = if is_wanted { "Put its finalizer on" } else { "Lift its finalizer from" };
        self.send(ApiCall::new(verb, Request::update(body)))
    }
}
