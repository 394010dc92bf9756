//! Lists in pages. Every page shows the objects as they were when the first was served.

use std::rc::Rc;

use setpoint_api::store::ObjectTable;
use setpoint_api::{Object, Status, StatusReason, Text, base64};

use super::ApiServer;

const EXPIRED: &str = "The provided continue parameter is too old to display a consistent list \
    result. You can start a new list without the continue parameter.";

/// The version of a list, and the last object of its latest page.
pub(super) struct ContinueToken {
    pub revision: i64,
    namespace: Text,
    name: Text,
}

impl ContinueToken {
    pub fn encode(revision: i64, last: &Object) -> Text {
        let token = format!("{revision}/{}/{}", last.namespace(), last.name());
        base64::encode(token.as_bytes()).into()
    }

    pub fn parse(token: &str) -> Result<ContinueToken, Status> {
        let parse = || {
            let text = String::from_utf8(base64::decode(token).ok()?).ok()?;
            let (revision, key) = text.split_once('/')?;
            let (namespace, name) = key.split_once('/')?;
            let revision = revision.parse().ok()?;
            Some(ContinueToken { revision, namespace: namespace.into(), name: name.into() })
        };
        parse().ok_or_else(|| Status::new(StatusReason::BadRequest, "invalid continue token"))
    }

    /// Whether the object sorts at or before the last one that has been served.
    pub fn has_passed(&self, object: &Object) -> bool {
        (object.namespace(), object.name()) <= (self.namespace.as_str(), self.name.as_str())
    }
}

impl ApiServer {
    /// Returns a kind's table as it was at `revision`, by undoing the writes since. An object that
    /// has been deleted since has the `resourceVersion` of its deletion.
    pub(super) fn table_at(
        &self,
        kind: &str,
        revision: i64,
    ) -> Result<Option<Rc<ObjectTable>>, Status> {
        let Some(mut table) = self.store().table(kind).cloned() else { return Ok(None) };
        let later = self.etcd.watch_log().since(kind, revision);
        for change in later.map_err(|_| Status::new(StatusReason::Expired, EXPIRED))?.iter().rev() {
            Rc::make_mut(&mut table).apply(&change.inverse());
        }
        Ok(Some(table))
    }
}
