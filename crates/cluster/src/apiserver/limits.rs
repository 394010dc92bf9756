//! What a real API server would accept and Setpoint refuses, each in words that say so.

use setpoint_api::kinds::Kind;
use setpoint_api::{ApiError, Value};

use crate::store::Store;

const MAX_REPLICAS: i64 = 10_000;

/// Leaves room for the largest workload to be replaced while its old pods terminate.
const MAX_OBJECTS_OF_A_KIND: usize = 25_000;

pub fn check(kind: &Kind, object: &Value, is_new: bool, store: &Store) -> Result<(), ApiError> {
    let replicas = object["spec"]["replicas"].int();
    let why = if replicas > MAX_REPLICAS {
        format!("{replicas} replicas are more than Setpoint simulates; its limit is {MAX_REPLICAS}")
    } else if is_new && store.count(&kind.name) >= MAX_OBJECTS_OF_A_KIND {
        format!("Setpoint holds at most {MAX_OBJECTS_OF_A_KIND} {}", kind.plural)
    } else {
        return Ok(());
    };
    Err(ApiError::forbidden(&kind.resource(), object["metadata"]["name"].str(), &why))
}
