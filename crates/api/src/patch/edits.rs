//! JSON Patch (RFC 6902), with the leniencies of the API server's library: an index may be
//! negative, `replace` may add a key, and an absent key tests as null.

use super::{bad_request, is_map};
use crate::{ApiError, Reason, Value, json};

const MAX_EDITS: usize = 10_000;
/// Each `copy` can double the object, so the server bounds their sum.
const MAX_COPIED_BYTES: usize = 3 << 20;

pub fn apply(target: &Value, edits: &[Value]) -> Result<Value, ApiError> {
    if edits.len() > MAX_EDITS {
        return Err(bad_request(format!(
            "The allowed maximum operations in a JSON patch is {MAX_EDITS}, got {}",
            edits.len()
        )));
    }
    let (mut document, mut may_copy) = (target.clone(), MAX_COPIED_BYTES);
    match edits.iter().try_for_each(|edit| apply_one(&mut document, edit, &mut may_copy)) {
        Some(()) => Ok(document),
        // The real server keeps the cause to itself too.
        None => Err(ApiError::new(
            Reason::Invalid,
            "the server rejected our request due to an error in our request",
        )),
    }
}

fn apply_one(document: &mut Value, edit: &Value, may_copy: &mut usize) -> Option<()> {
    let path = pointer(&edit["path"])?;
    let value = match edit["op"].str() {
        "test" => return (*find(document, &path)? == edit["value"]).then_some(()),
        "remove" => return take(document, &path).map(drop),
        "add" => edit["value"].clone(),
        "replace" => {
            find(document, &path)?;
            take(document, &path);
            edit["value"].clone()
        }
        "move" => take(document, &pointer(&edit["from"])?)?,
        "copy" => {
            let value = find(document, &pointer(&edit["from"])?)?;
            *may_copy = may_copy.checked_sub(json::compact(value).len())?;
            value.clone()
        }
        _ => return None,
    };
    put(document, &path, value)
}

/// The steps of `/a/b~1c`.
fn pointer(text: &Value) -> Option<Vec<String>> {
    let text = text.as_str().filter(|text| text.is_empty() || text.contains('/'))?;
    Some(text.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect())
}

/// The position that `step` names among `length`, counting from the end if it is negative.
fn position(step: &str, length: usize) -> Option<usize> {
    let at = match step.strip_prefix('-') {
        Some(back) => length.checked_sub(back.parse().ok()?)?,
        None => step.parse().ok()?,
    };
    (at < length).then_some(at)
}

fn find<'a>(document: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, step| match value {
        Value::Map(_) => Some(&value[step.as_str()]),
        _ => Some(&value[position(step, value.items().len())?]),
    })
}

fn find_mut<'a>(document: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(document, |value, step| {
        if is_map(value) {
            return value.get(step).is_some().then(|| &mut value[step.as_str()]);
        }
        let at = position(step, value.items().len())?;
        value.items_mut().get_mut(at)
    })
}

fn take(document: &mut Value, path: &[String]) -> Option<Value> {
    let (last, parents) = path.split_last()?;
    let parent = find_mut(document, parents)?;
    if is_map(parent) {
        return parent.get(last).is_some().then(|| parent.remove(last));
    }
    let at = position(last, parent.items().len())?;
    Some(parent.items_mut().remove(at))
}

fn put(document: &mut Value, path: &[String], value: Value) -> Option<()> {
    if path.len() + height(&value) > json::MAX_DEPTH {
        return None;
    }
    let Some((last, parents)) = path.split_last() else {
        return is_map(&value).then(|| *document = value);
    };
    match find_mut(document, parents)? {
        parent @ Value::Map(_) => parent[last.as_str()] = value,
        parent @ Value::List(_) => {
            let end = parent.items().len();
            let at = if last == "-" { end } else { position(last, end + 1)? };
            parent.items_mut().insert(at, value);
        }
        _ => return None,
    }
    Some(())
}

fn height(value: &Value) -> usize {
    json::children(value).map(|child| 1 + height(child)).max().unwrap_or(0)
}
