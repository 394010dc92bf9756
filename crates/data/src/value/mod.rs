//! A JSON tree whose clones share structure.
//!
//! Every object is one of these, so fields that nothing simulates are kept for free, and a
//! thousand pods hold one copy of their template's containers.

mod map;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use crate::Text;
pub use map::{Entries, Map};

/// A JSON value. Reading what is absent gives `Null` or a zero value, as it does in Go.
///
/// ```
/// use setpoint_data::map;
///
/// let mut set = map! { "spec" => map! { "replicas" => 3 } };
/// set["status"]["replicas"] = 2.into();
/// assert_eq!(set["spec"]["replicas"].int() - set["status"]["replicas"].int(), 1);
/// assert_eq!(set["status"]["readyReplicas"].int(), 0);
/// ```
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text),
    List(Rc<Vec<Value>>),
    Map(Map),
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b) || are_equal(a, b),
            (Value::Map(a), Value::Map(b)) => a == b,
            _ => false,
        }
    }
}

/// Two versions of a long list share most of their items, which need no call to compare.
#[inline(never)]
fn are_equal(one: &[Value], other: &[Value]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.is_shared_with(b) || a == b)
}

/// How many items at the start of both lists are the same maps in memory.
pub fn shared_prefix(one: &[Value], other: &[Value]) -> usize {
    one.iter()
        .zip(other)
        .position(|(a, b)| !a.is_shared_with(b))
        .unwrap_or(one.len().min(other.len()))
}

// JSON has no NaN. `Eq` also lets `Rc` compare shared subtrees by address alone.
impl Eq for Value {}

/// Builds a [`Value::Map`]: `map! { "name" => "web", "replicas" => 3 }`. Nulls are kept.
#[macro_export]
macro_rules! map {
    // Literal keys compile to one constant array, which keeps the code small.
    ($($key:literal => $value:expr),* $(,)?) => {
        $crate::Value::Map($crate::Map::of(&[$($key),*], &mut [$($crate::Value::from($value)),*]))
    };
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Value::Map($crate::Map::of(&[$(&$key),*], &mut [$($crate::Value::from($value)),*]))
    };
}

/// Builds a [`Value::List`].
#[macro_export]
macro_rules! list {
    ($($item:expr),* $(,)?) => {{
        let items: Vec<$crate::Value> = vec![$($crate::Value::from($item)),*];
        $crate::Value::from(items)
    }};
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    /// Returns the string, or `""` for any other value.
    pub fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// Returns the string as an owned [`Text`], or `""` for any other value.
    pub fn text(&self) -> Text {
        match self {
            Value::Text(text) => text.clone(),
            _ => Text::default(),
        }
    }

    /// Returns the integer, or 0 for any other value.
    pub fn int(&self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    /// Returns a list's items. Any other value has none.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// Returns a map's entries in key order. Any other value has none.
    pub fn entries(&self) -> Entries<'_> {
        match self {
            Value::Map(map) => map.entries(),
            _ => Entries::empty(),
        }
    }

    /// Returns a map's value for `key`. Unlike indexing, this tells a null from an absent key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Value::Map(map) = self else { return None };
        map.get(key)
    }

    /// Whether both are the same map in memory. That proves equality without comparing contents.
    pub fn is_shared_with(&self, other: &Value) -> bool {
        matches!((self, other), (Value::Map(a), Value::Map(b)) if a.is_shared_with(b))
    }

    /// The first item of a list whose `field` is `wanted`, or `Null`.
    pub fn find(&self, field: &str, wanted: &str) -> &Value {
        self.items().iter().find(|item| item[field] == wanted).unwrap_or(&Value::Null)
    }

    /// Returns the items for editing. A value that is not a list first becomes an empty list.
    pub fn items_mut(&mut self) -> &mut Vec<Value> {
        match self {
            Value::List(items) => Rc::make_mut(items),
            _ => {
                *self = Value::List(Rc::default());
                self.items_mut()
            }
        }
    }

    /// Removes `key` from a map, and returns its value or `Null`.
    pub fn remove(&mut self, key: &str) -> Value {
        match self {
            Value::Map(map) => map.remove(key),
            _ => Value::Null,
        }
    }

    /// Sets `key`, or removes it if `value` is null. If nothing changes, the map stays shared.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if value.is_null() {
            self.remove(key);
        } else if self[key] != value {
            self[key] = value;
        }
    }

    /// Returns this map after calling [`set`](Self::set) on it.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Value {
        self.set(key, value);
        self
    }
}

impl Index<&str> for Value {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }
}

impl Index<usize> for Value {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        self.items().get(position).unwrap_or(&Value::Null)
    }
}

/// Copies the map if it is shared, and adds the key if it is absent. A value that is not a map
/// first becomes an empty map.
impl IndexMut<&str> for Value {
    fn index_mut(&mut self, key: &str) -> &mut Value {
        match self {
            Value::Map(map) => map.get_or_insert_null(key),
            _ => {
                *self = Value::Map(Map::default());
                &mut self[key]
            }
        }
    }
}

impl PartialEq<str> for Value {
    fn eq(&self, other: &str) -> bool {
        matches!(self, Value::Text(text) if text == other)
    }
}

impl PartialEq<&str> for Value {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

macro_rules! convert {
    ($($from:ty => |$name:ident| $value:expr,)*) => {
        $(impl From<$from> for Value {
            fn from($name: $from) -> Value {
                $value
            }
        })*
    };
}

convert! {
    bool => |flag| Value::Bool(flag),
    i32 => |number| Value::Int(number.into()),
    u32 => |number| Value::Int(number.into()),
    i64 => |number| Value::Int(number),
    &str => |text| Value::Text(text.into()),
    String => |text| Value::Text(text.into()),
    Text => |text| Value::Text(text),
    &Text => |text| Value::Text(text.clone()),
    &Value => |value| value.clone(),
    Vec<Value> => |items| Value::List(Rc::new(items)),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::Null, Into::into)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Vec::from_iter(items).into()
    }
}

impl<'a> FromIterator<(&'a Text, &'a Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (&'a Text, &'a Value)>>(entries: I) -> Value {
        entries.into_iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

/// If a key repeats, its last value wins.
impl FromIterator<(Text, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Value {
        Value::Map(Map::from_entries(entries.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn editing_a_clone_leaves_the_original_alone() {
        let original = map! { "spec" => map! { "replicas" => 3 } };
        let mut edited = original.clone();
        edited["spec"]["replicas"] = 5.into();
        assert_eq!((original["spec"]["replicas"].int(), edited["spec"]["replicas"].int()), (3, 5));
    }

    #[test]
    fn keys_are_sorted_and_the_last_duplicate_wins() {
        assert_eq!(map! { "b" => 1, "a" => 2, "b" => 3 }, map! { "a" => 2, "b" => 3 });
    }

    #[test]
    fn setting_null_removes_the_key() {
        assert_eq!(map! { "a" => 1 }.with("a", None::<i64>), map! {});
    }
}
