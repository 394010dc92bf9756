//! The hash of a pod template, which names ReplicaSets and ControllerRevisions.

use setpoint_api::typed::PodTemplateSpec;
use setpoint_api::{json, list};

use crate::rng::NAME_ALPHABET;

/// Hashes a template with FNV-1a, and maps the decimal digits into the alphabet of generated names.
/// Upstream hashes a Go dump instead of JSON, so these hashes look real but differ from a real
/// cluster's.
pub fn template_hash(template: &PodTemplateSpec, collision_count: Option<i64>) -> String {
    let hash = json::compact(&list![template.clone(), collision_count])
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    hash.to_string()
        .bytes()
        .map(|digit| char::from(NAME_ALPHABET[usize::from(digit % 27)]))
        .collect()
}
