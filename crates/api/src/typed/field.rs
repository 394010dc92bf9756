//! How a field of each type is read and written.
//!
//! Generated code reaches the JSON only through the functions here, and no caller names a key. So
//! fields could be looked up in another way, such as by number, with no change to any caller.

use crate::quantity::Quantity;
use crate::{Text, Time, Value};

/// A field's key, and the value to write. `None` leaves the field out.
pub type Entry = (&'static str, Option<Value>);

/// A type that a field or a list's item can have.
pub trait FieldCodec {
    type Read<'a>
    where
        Self: 'a;

    fn read(value: &Value) -> Self::Read<'_>;
}

/// A type that is JSON under another name.
pub trait View: Into<Value> + Clone {
    fn view(value: &Value) -> &Self;

    fn view_mut(value: &mut Value) -> &mut Self;

    fn from_value(value: Value) -> Self;

    fn value(&self) -> &Value;
}

/// A value that can be written to a field of type `T`. `None` stands for Go's nil.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be written to a field of type `{T}`")]
pub trait IntoField<T: ?Sized> {
    fn into_field(self) -> Value;
}

/// A view that [`build!`](crate::build) can make.
pub trait Build: View {
    /// Has a function for each field, which returns that field's key and value.
    type Fields;
}

/// Builds a view in one step, with the syntax of a struct. Fields that are not named are absent.
#[macro_export]
macro_rules! build {
    ($view:path { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        <$view as $crate::typed::View>::from_value($crate::typed::from_entries([$(
            <$view as $crate::typed::Build>::Fields::$field($crate::build!(@ $field $($value)?))
        ),*]))
    };
    (@ $field:ident) => { $field };
    (@ $field:ident $value:expr) => { $value };
}

#[doc(hidden)]
pub fn from_entries<const N: usize>(mut entries: [Entry; N]) -> Value {
    collect_map(&mut entries, &mut [""; N], &mut [const { Value::Null }; N])
}

/// `keys` and `values` are scratch space from the caller's stack, which saves two allocations.
fn collect_map<'a>(
    entries: &mut [(&'a str, Option<Value>)],
    keys: &mut [&'a str],
    values: &mut [Value],
) -> Value {
    let mut kept = 0;
    for (key, value) in entries {
        if let Some(value) = value.take() {
            keys[kept] = key;
            values[kept] = value;
            kept += 1;
        }
    }
    Value::Map(setpoint_data::Map::of(&keys[..kept], &mut values[..kept]))
}

pub(super) fn read<'a, T: FieldCodec + ?Sized>(parent: &'a Value, key: &str) -> T::Read<'a> {
    T::read(&parent[key])
}

pub(super) fn read_pointer<'a, T: FieldCodec + ?Sized>(
    parent: &'a Value,
    key: &str,
) -> Option<T::Read<'a>> {
    let value = &parent[key];
    (!value.is_null()).then(|| T::read(value))
}

pub(super) fn edit<'a, T: View>(parent: &'a mut Value, key: &str) -> &'a mut T {
    T::view_mut(&mut parent[key])
}

pub(super) fn write(parent: &mut Value, (key, value): Entry) {
    match value {
        Some(Value::Null) => parent[key] = Value::Null,
        _ => parent.set(key, value),
    }
}

/// Models `omitempty` on a pointer.
pub(super) fn omit_null(value: Value) -> Option<Value> {
    (!value.is_null()).then_some(value)
}

/// Models `omitempty` on any other type.
pub(super) fn omit_empty(value: Value) -> Option<Value> {
    let is_empty = match &value {
        Value::Bool(flag) => !flag,
        Value::Int(number) => *number == 0,
        Value::Text(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(_) => value.entries().is_empty(),
        Value::Null => true,
        Value::Float(_) => false,
    };
    (!is_empty).then_some(value)
}

impl<T: View> FieldCodec for T {
    type Read<'a>
        = &'a T
    where
        T: 'a;

    fn read(value: &Value) -> &T {
        T::view(value)
    }
}

impl View for Value {
    fn view(value: &Value) -> &Value {
        value
    }

    fn view_mut(value: &mut Value) -> &mut Value {
        value
    }

    fn from_value(value: Value) -> Value {
        value
    }

    fn value(&self) -> &Value {
        self
    }
}

macro_rules! readable {
    ($($field:ty => $read:ty, $function:path;)*) => {
        $(impl FieldCodec for $field {
            type Read<'a> = $read;

            #[inline]
            fn read(value: &Value) -> Self::Read<'_> {
                $function(value)
            }
        })*
    };
}

readable! {
    bool => bool, Value::is_true;
    i64 => i64, Value::int;
    str => &'a str, Value::str;
    Time => Option<Time>, Time::of;
    Quantity => Option<Quantity>, Quantity::of;
}

macro_rules! writable {
    ($($field:ty: $($source:ty),*;)*) => {
        $($(impl IntoField<$field> for $source {
            #[inline]
            fn into_field(self) -> Value {
                self.into()
            }
        })*)*
    };
}

writable! {
    bool: bool;
    i64: i32, u32, i64;
    str: &str, String, Text, &Text;
    Time: Time;
    Value: Value, &Value;
}

impl IntoField<i64> for usize {
    fn into_field(self) -> Value {
        Value::Int(self as i64)
    }
}

impl IntoField<str> for &String {
    fn into_field(self) -> Value {
        self.as_str().into()
    }
}

impl IntoField<Quantity> for Quantity {
    fn into_field(self) -> Value {
        self.to_string().into()
    }
}

impl<T: ?Sized, Source: IntoField<T>> IntoField<T> for Option<Source> {
    fn into_field(self) -> Value {
        self.map_or(Value::Null, Source::into_field)
    }
}
