//! Strategic merge patch, in which the schema says which lists merge and by what key.
//! Models `mergeMap` in apimachinery's `strategicpatch`.

use super::{DELETE_FROM_LIST, DIRECTIVE, RETAIN_KEYS, SET_ORDER, bad_request, identity, is_map};
use crate::json::go_style;
use crate::schema::Schema;
use crate::{Status, StatusReason, Text, Value, map};

pub fn merge_map(target: &Value, patch: &Value, schema: Schema) -> Result<Value, Status> {
    match patch.get(DIRECTIVE).map(Value::str) {
        None => {}
        Some("replace") => return Ok(patch.clone().with(DIRECTIVE, Value::Null)),
        Some("delete") => return Ok(map! {}),
        Some(_) => return Err(unknown_directive(patch)),
    }
    let mut merged = retain_keys(target, patch)?;
    for (key, change) in patch.entries().filter(|(key, _)| *key != RETAIN_KEYS) {
        if let Some(name) = key.strip_prefix(DELETE_FROM_LIST) {
            if let Value::List(items) = &merged[name] {
                let kept = items.iter().filter(|item| !change.items().contains(item));
                merged.set(name, Value::from_iter(kept.cloned()));
            }
        } else if let Some(name) = key.strip_prefix(SET_ORDER) {
            let list = merge_ordered_list(&merged[name], &patch[name], change, schema.field(name))?;
            merged.set(name, list);
        } else if patch.get(&format!("{SET_ORDER}{key}")).is_none() {
            merged.set(key, merge_field(&merged[key.as_str()], change, schema.field(key))?);
        }
    }
    Ok(merged)
}

fn merge_field(target: &Value, patch: &Value, schema: Schema) -> Result<Value, Status> {
    match (target, patch) {
        (Value::Map(_), Value::Map(_)) if !schema.replaces() => merge_map(target, patch, schema),
        (Value::List(items), Value::List(changes)) if schema.merges() => {
            let (merged, kept) = merge_list(items, changes, schema)?;
            let order = Vec::from_iter(changes.iter().filter(|item| !has_directive(item)).cloned());
            Ok(reorder(&merged, &order, &merged[..kept], schema))
        }
        _ => Ok(without_directives(patch).unwrap_or_default()),
    }
}

/// Returns `target` with only the fields that the patch's `$retainKeys` lists, if it has one.
fn retain_keys(target: &Value, patch: &Value) -> Result<Value, Status> {
    let Some(names) = patch.get(RETAIN_KEYS) else { return Ok(target.clone()) };
    let is_named = |key: &Text| names.items().iter().any(|name| name == key.as_str());
    let is_allowed =
        |(key, value): (&Text, &Value)| is_named(key) || value.is_null() || key.starts_with('$');
    if !matches!(names, Value::List(_)) || !patch.entries().all(is_allowed) {
        return Err(bad_request("invalid patch format of retainKeys"));
    }
    Ok(target.entries().filter(|(key, _)| is_named(key)).collect())
}

/// Strips nulls and directives from a part of the patch that has nothing to merge into.
fn without_directives(patch: &Value) -> Option<Value> {
    let field = |(key, value): (&Text, &Value)| Some((key.clone(), without_directives(value)?));
    match patch {
        Value::Null => None,
        Value::Map(_) if has_directive(patch) => None,
        Value::Map(_) => Some(patch.entries().filter_map(field).collect()),
        Value::List(items) => Some(items.iter().filter_map(without_directives).collect()),
        _ => Some(patch.clone()),
    }
}

/// Returns the merged items, and how many of them, at the front, were there before the patch.
fn merge_list(
    target: &[Value],
    patch: &[Value],
    schema: Schema,
) -> Result<(Vec<Value>, usize), Status> {
    let mut items = target.to_vec();
    if patch.iter().any(|change| is_map(change) != schema.merge_key().is_some()) {
        let lists = go_style(&crate::list![items, patch.to_vec()]);
        return Err(internal_error(format!("list element types are not identical: {lists}")));
    }
    let identify = |change: &Value| match schema.merge_key() {
        Some(key) if change.get(key).is_none() => {
            let map = go_style(change);
            Err(internal_error(format!("map: {map} does not contain declared merge key: {key}")))
        }
        _ => Ok(identity(change, schema).clone()),
    };
    let changes = patch.iter().filter(|change| !has_directive(change));
    for directive in patch.iter().filter(|change| has_directive(change)) {
        match directive[DIRECTIVE].str() {
            "delete" => {
                let deleted = identify(directive)?;
                items.retain(|item| *identity(item, schema) != deleted);
            }
            "replace" => return Ok((changes.cloned().collect(), 0)),
            "merge" => {
                return Err(internal_error("merging lists cannot yet be specified in the patch"));
            }
            _ => return Err(unknown_directive(directive)),
        }
    }
    let kept = items.len();
    for change in changes {
        let wanted = identify(change)?;
        match items.iter_mut().find(|item| *identity(item, schema) == wanted) {
            Some(item) if is_map(item) => *item = merge_map(item, change, schema.item())?,
            Some(_) => {}
            None => items.push(change.clone()),
        }
    }
    Ok((items, kept))
}

/// Merges a list whose patch comes with a `$setElementOrder`.
fn merge_ordered_list(
    target: &Value,
    patch: &Value,
    order: &Value,
    schema: Schema,
) -> Result<Value, Status> {
    let mut remaining = order.items().iter().map(|item| identity(item, schema));
    let mut changes = patch.items().iter().filter(|change| !has_directive(change));
    if !order.items().is_empty()
        && !changes.all(|change| remaining.any(|next| next == identity(change, schema)))
    {
        let patch = go_style(patch);
        let order = go_style(order);
        return Err(internal_error(format!(
            "The order in patch list:\n{patch}\n doesn't match $setElementOrder list:\n{order}"
        )));
    }
    let items = match (target, patch) {
        (Value::Null, Value::Null) => return Ok(Value::Null),
        (Value::List(items), _) if schema.merges() || patch.is_null() => {
            merge_list(items, patch.items(), schema)?.0
        }
        _ => patch.items().iter().filter_map(without_directives).collect(),
    };
    // Go merges in place, so new items take the indexes of deleted ones in the old order.
    let old_order = &items[..items.len().min(target.items().len())];
    Ok(reorder(&items, order.items(), old_order, schema))
}

/// Puts the items that `order` names in that order. Each of the others stays ahead of the named
/// items that it preceded in `old_order`, so an item new to the list goes as far forward as it can.
fn reorder(items: &[Value], order: &[Value], old_order: &[Value], schema: Schema) -> Value {
    let index_in = |item: &Value, list: &[Value]| {
        list.iter().position(|other| identity(other, schema) == identity(item, schema))
    };
    let mut named = Vec::new();
    let mut others = Vec::new();
    for item in items {
        match index_in(item, order) {
            Some(index) => {
                named.insert(named.partition_point(|(other, _)| *other <= index), (index, item))
            }
            None => others.push(item),
        }
    }
    let mut others = others.into_iter().peekable();
    let mut arranged = Vec::new();
    for (_, item) in named {
        let old_index = index_in(item, old_order);
        let preceded = |other: &&Value| {
            index_in(other, old_order).is_some_and(|index| Some(index) < old_index)
        };
        while let Some(other) = others.next_if(preceded) {
            arranged.push(other.clone());
        }
        arranged.push(item.clone());
    }
    arranged.extend(others.cloned());
    arranged.into()
}

fn has_directive(patch: &Value) -> bool {
    patch.get(DIRECTIVE).is_some()
}

fn unknown_directive(patch: &Value) -> Status {
    let directive = go_style(&patch[DIRECTIVE]);
    let map = go_style(patch);
    internal_error(format!("unknown patch type: {directive} in map: {map}"))
}

/// The API server reports most errors in a patch as internal errors, with status 500.
fn internal_error(message: impl Into<String>) -> Status {
    Status::new(StatusReason::InternalError, message)
}
