//! Decides whether a user may make a request. Models k8s.io/apiserver/pkg/authorization.

use setpoint_api::store::Store;
use setpoint_api::{Request, Status};

pub trait Authorizer {
    /// Sees every request of every client, before the server does anything else with it.
    fn authorize(&self, request: &Request, store: &Store) -> Result<(), Status>;
}

/// Lets every user do everything, like `--authorization-mode=AlwaysAllow`.
pub struct AlwaysAllow;

impl Authorizer for AlwaysAllow {
    fn authorize(&self, _: &Request, _: &Store) -> Result<(), Status> {
        Ok(())
    }
}
