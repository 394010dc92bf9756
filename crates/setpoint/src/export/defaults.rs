//! Takes the defaults out of an object, by trial: what the server would put back is a default.

use setpoint_api::Value;
use setpoint_api::kinds::Kind;

/// Bounds the work on a huge object, which then keeps some of its defaults.
const TRIALS: u32 = 2000;

/// A manifest is harder to read without these, even where it would mean the same.
const ALWAYS_WRITTEN: [&str; 5] = ["emptyDir", "podSelector", "replicas", "selector", "targetPort"];

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

struct Search<'a> {
    kind: &'a Kind,
    manifest: Value,
    /// What the server makes of the manifest, which no removal may change.
    meaning: Option<Value>,
    trials_left: u32,
}

pub fn stripped(object: Value, kind: &Kind) -> Value {
    let meaning = meaning(&object, kind);
    let mut search = Search { kind, manifest: object.clone(), meaning, trials_left: TRIALS };
    search.strip(&object, &mut Vec::new());
    search.manifest
}

fn meaning(manifest: &Value, kind: &Kind) -> Option<Value> {
    let mut value = kind.decode(manifest, None).ok()?.value;
    kind.prepare(&mut value, None);
    Some(value)
}

impl Search<'_> {
    fn strip<'a>(&mut self, value: &'a Value, path: &mut Vec<Step<'a>>) {
        let fields = value.entries().map(|(name, field)| (Step::Field(name), field));
        // From the end, so that a removal moves none of the items still to come.
        let items = value.items().iter().enumerate().rev().map(|(at, item)| (Step::Item(at), item));
        for (step, child) in fields.chain(items) {
            path.push(step);
            let is_kept = matches!(step, Step::Field(name) if ALWAYS_WRITTEN.contains(&name));
            if is_kept || !self.try_without(path) {
                self.strip(child, path);
            }
            path.pop();
        }
    }

    fn try_without(&mut self, path: &[Step]) -> bool {
        let Some(left) = self.trials_left.checked_sub(1) else { return false };
        self.trials_left = left;
        let mut candidate = self.manifest.clone();
        remove(&mut candidate, path);
        let is_same = self.meaning.is_some() && meaning(&candidate, self.kind) == self.meaning;
        if is_same {
            self.manifest = candidate;
        }
        is_same
    }
}

fn remove(value: &mut Value, path: &[Step]) {
    match path {
        [] => {}
        [Step::Field(name)] => _ = value.remove(name),
        [Step::Item(at)] => _ = value.items_mut().remove(*at),
        [Step::Field(name), rest @ ..] => remove(&mut value[*name], rest),
        [Step::Item(at), rest @ ..] => remove(&mut value.items_mut()[*at], rest),
    }
}
