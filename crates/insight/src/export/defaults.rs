//! Removes defaulted fields from an object by trial: a field is a default if the server would put
//! it back.

use setpoint_api::Value;
use setpoint_api::kinds::Kind;

/// Bounds the work on a huge object, which then keeps some of its defaults.
const MAX_TRIALS: u32 = 2000;

/// These fields are kept even when they are defaults, as a manifest is harder to read without them.
const ALWAYS_WRITTEN: [&str; 5] = ["emptyDir", "podSelector", "replicas", "selector", "targetPort"];

#[derive(Clone, Copy)]
enum PathSegment<'a> {
    Field(&'a str),
    Item(usize),
}

struct DefaultStripper<'a> {
    kind: &'a Kind,
    manifest: Value,
    /// The manifest after decoding and defaulting. No removal may change this.
    defaulted: Option<Value>,
    trials_left: u32,
}

pub fn stripped(object: Value, kind: &Kind) -> Value {
    let defaulted = with_defaults(&object, kind);
    let mut search =
        DefaultStripper { kind, manifest: object.clone(), defaulted, trials_left: MAX_TRIALS };
    search.strip(&object, &mut Vec::new());
    search.manifest
}

fn with_defaults(manifest: &Value, kind: &Kind) -> Option<Value> {
    let mut value = kind.decode(manifest, None).ok()?.value;
    kind.prepare_with_default_admission(&mut value, None);
    Some(value)
}

impl DefaultStripper<'_> {
    fn strip<'a>(&mut self, value: &'a Value, path: &mut Vec<PathSegment<'a>>) {
        let fields = value.entries().map(|(name, field)| (PathSegment::Field(name), field));
        // Items are visited from the end, so that a removal does not shift those still to come.
        let items = value
            .items()
            .iter()
            .enumerate()
            .rev()
            .map(|(index, item)| (PathSegment::Item(index), item));
        for (step, child) in fields.chain(items) {
            path.push(step);
            let is_kept =
                matches!(step, PathSegment::Field(name) if ALWAYS_WRITTEN.contains(&name));
            if is_kept || !self.try_without(path) {
                self.strip(child, path);
            }
            path.pop();
        }
    }

    fn try_without(&mut self, path: &[PathSegment]) -> bool {
        let Some(left) = self.trials_left.checked_sub(1) else { return false };
        self.trials_left = left;
        let mut candidate = self.manifest.clone();
        remove(&mut candidate, path);
        let is_same =
            self.defaulted.is_some() && with_defaults(&candidate, self.kind) == self.defaulted;
        if is_same {
            self.manifest = candidate;
        }
        is_same
    }
}

fn remove(value: &mut Value, path: &[PathSegment]) {
    match path {
        [] => {}
        [PathSegment::Field(name)] => _ = value.remove(name),
        [PathSegment::Item(index)] => _ = value.items_mut().remove(*index),
        [PathSegment::Field(name), rest @ ..] => remove(&mut value[*name], rest),
        [PathSegment::Item(index), rest @ ..] => remove(&mut value.items_mut()[*index], rest),
    }
}
