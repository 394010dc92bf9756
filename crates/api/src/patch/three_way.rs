//! The patch that `kubectl apply` sends. Models `CreateThreeWayMergePatch`.

use super::{DELETE_FROM_LIST, DIRECTIVE, RETAIN_KEYS, SET_ORDER, identity, is_map};
use crate::schema::Schema;
use crate::{Value, map};

/// The annotation in which `kubectl apply` stores the manifest, to compare the next one with.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Returns the strategic merge patch that sets what `wanted` has, deletes what it has dropped since
/// `last_applied`, and keeps whatever else is in `live`. It is `{}` if there is nothing to do.
pub fn three_way(last_applied: &Value, wanted: &Value, live: &Value, schema: Schema) -> Value {
    let mut patch = map! {};
    for (key, _) in last_applied.entries().filter(|(key, _)| wanted.get(key).is_none()) {
        patch[key.as_str()] = Value::Null;
    }
    for (key, value) in wanted.entries() {
        let schema = schema.field(key);
        let key = key.as_str();
        match (live.get(key), value) {
            (Some(live @ Value::Map(_)), Value::Map(_)) if !schema.replaces() => {
                let inner = diff_struct(&last_applied[key], value, live, schema, schema);
                patch.set(key, inner);
            }
            (Some(Value::List(live)), Value::List(items)) if schema.merges() => {
                let lists = ThreeWayLists {
                    last_applied: last_applied[key].items(),
                    wanted: items,
                    live,
                    schema,
                };
                lists.diff_into(&mut patch, key);
            }
            (Some(live), _) if live == value => {}
            _ => patch[key] = value.clone(),
        }
    }
    patch
}

/// Returns the patch for a nested map, if it needs one. `field` is the schema of the field that
/// holds the map, or the list that the map is in.
fn diff_struct(
    last_applied: &Value,
    wanted: &Value,
    live: &Value,
    field: Schema,
    schema: Schema,
) -> Option<Value> {
    let mut patch = three_way(last_applied, wanted, live, schema);
    if field.retains_keys() {
        let has_others = live.entries().any(|(key, _)| wanted.get(key).is_none());
        let set = wanted.entries().filter(|(_, value)| !value.is_null());
        let keys = Vec::from_iter(set.map(|(key, _)| Value::from(key)));
        if !keys.is_empty() && (has_others || !patch.entries().is_empty()) {
            patch.set(RETAIN_KEYS, keys);
        }
    }
    (!patch.entries().is_empty()).then_some(patch)
}

/// The three versions of a list whose patch strategy is `merge`.
struct ThreeWayLists<'a> {
    last_applied: &'a [Value],
    wanted: &'a [Value],
    live: &'a [Value],
    schema: Schema,
}

impl ThreeWayLists<'_> {
    fn diff_into(&self, patch: &mut Value, name: &str) {
        let mut changes =
            Vec::from_iter((0..self.wanted.len()).filter_map(|index| self.change(index)));
        let dropped = (0..self.last_applied.len())
            .filter(|index| self.counterpart(self.last_applied, *index, self.wanted).is_none())
            .map(|index| self.key_only(&self.last_applied[index]));
        let (deletions, scalars): (Vec<Value>, Vec<Value>) = dropped.partition(is_map);
        changes.extend(deletions.into_iter().map(|stub| stub.with(DIRECTIVE, "delete")));

        let order = Vec::from_iter(self.wanted.iter().map(|item| self.key_only(item)));
        let is_in_order =
            self.live.iter().map(|item| self.key_only(item)).eq(order.iter().cloned());
        if changes.is_empty() && scalars.is_empty() && is_in_order {
            return;
        }
        for (prefix, list) in [("", changes), (DELETE_FROM_LIST, scalars), (SET_ORDER, order)] {
            patch.set(&format!("{prefix}{name}"), (!list.is_empty()).then_some(list));
        }
    }

    /// Returns the patch for the wanted item at this index, if it needs one.
    fn change(&self, index: usize) -> Option<Value> {
        let item = &self.wanted[index];
        let Some(live) = self.counterpart(self.wanted, index, self.live) else {
            return Some(item.clone());
        };
        let key = self.schema.merge_key()?;
        let last = self.counterpart(self.wanted, index, self.last_applied).unwrap_or(&Value::Null);
        let patch = diff_struct(last, item, live, self.schema, self.schema.item())?;
        Some(patch.with(key, &item[key]))
    }

    /// Finds the item of `other` that corresponds to `list[index]`. Items that share a merge key,
    /// such as a port's TCP and UDP entries, pair up in order.
    fn counterpart<'a>(
        &self,
        list: &[Value],
        index: usize,
        other: &'a [Value],
    ) -> Option<&'a Value> {
        let is_same =
            |item: &&Value| identity(item, self.schema) == identity(&list[index], self.schema);
        other.iter().filter(is_same).nth(list[..index].iter().filter(is_same).count())
    }

    /// Reduces an item to its merge key. An item of a list with no merge key stays whole.
    fn key_only(&self, item: &Value) -> Value {
        self.schema.merge_key().map_or_else(|| item.clone(), |key| map! { key => &item[key] })
    }
}
