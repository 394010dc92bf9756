//! The view of a list.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Deref;
use std::{fmt, iter, slice};

use ref_cast::RefCast;

use super::field::{FieldCodec, IntoField, View};
use crate::Value;

/// A list whose items have type `T`. The default is an absent list, which reads as an empty one.
#[derive(RefCast)]
#[repr(transparent)]
pub struct List<T: ?Sized>(Value, PhantomData<T>);

type Iter<'a, T> = iter::Map<slice::Iter<'a, Value>, fn(&'a Value) -> <T as FieldCodec>::Read<'a>>;

impl<T: FieldCodec + ?Sized> List<T> {
    pub fn iter(&self) -> Iter<'_, T> {
        self.0.items().iter().map(T::read)
    }

    pub fn len(&self) -> usize {
        self.0.items().len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.items().is_empty()
    }

    pub fn get(&self, index: usize) -> Option<T::Read<'_>> {
        self.0.items().get(index).map(T::read)
    }

    pub fn first(&self) -> Option<T::Read<'_>> {
        self.get(0)
    }

    /// Returns an equal list, which shares memory with a recent one if possible.
    #[must_use]
    pub fn interned(self) -> Self {
        List::from_value(self.0.interned())
    }

    pub fn push(&mut self, item: impl IntoField<T>) {
        self.0.items_mut().push(item.into_field());
    }

    pub fn retain(&mut self, mut should_keep: impl FnMut(T::Read<'_>) -> bool) {
        self.0.items_mut().retain(|item| should_keep(T::read(item)));
    }
}

impl<T: View> List<T> {
    /// Finds an item in a sorted list. `compare` says how an item compares with the wanted one.
    pub fn binary_search_by(&self, compare: impl Fn(&T) -> Ordering) -> Option<&T> {
        let items = self.0.items();
        items.get(items.binary_search_by(|item| compare(T::view(item))).ok()?).map(T::view)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.items_mut().iter_mut().map(T::view_mut)
    }
}

impl List<str> {
    pub fn contains(&self, wanted: &str) -> bool {
        self.0.items().iter().any(|item| item == wanted)
    }
}

impl<T: ?Sized> View for List<T> {
    fn view(value: &Value) -> &Self {
        Self::ref_cast(value)
    }

    fn view_mut(value: &mut Value) -> &mut Self {
        Self::ref_cast_mut(value)
    }

    fn from_value(value: Value) -> Self {
        List(value, PhantomData)
    }

    fn value(&self) -> &Value {
        &self.0
    }
}

impl<'a, T: FieldCodec + ?Sized> IntoIterator for &'a List<T> {
    type Item = T::Read<'a>;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T: ?Sized, Item: IntoField<T>> FromIterator<Item> for List<T> {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        List::from_value(items.into_iter().map(Item::into_field).collect())
    }
}

impl<T: ?Sized> IntoField<List<T>> for List<T> {
    fn into_field(self) -> Value {
        self.0
    }
}

impl<T: ?Sized> IntoField<List<T>> for &List<T> {
    fn into_field(self) -> Value {
        self.0.clone()
    }
}

impl<T: ?Sized, Item: IntoField<T>, const N: usize> IntoField<List<T>> for [Item; N] {
    fn into_field(self) -> Value {
        Vec::from(self.map(Item::into_field)).into()
    }
}

impl<T: ?Sized> From<List<T>> for Value {
    fn from(list: List<T>) -> Value {
        list.0
    }
}

impl<T: ?Sized> Deref for List<T> {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl<T: ?Sized> Default for List<T> {
    fn default() -> Self {
        List::from_value(Value::Null)
    }
}

impl<T: ?Sized> Clone for List<T> {
    fn clone(&self) -> Self {
        List::from_value(self.0.clone())
    }
}

/// An empty list equals an absent one, as in Kubernetes' semantic equality.
impl<T: ?Sized> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0.items().is_empty() && other.0.items().is_empty())
    }
}

impl<T: ?Sized> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
