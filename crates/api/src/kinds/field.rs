//! A place in an object, at which validation can report a fault.
//!
//! Models `k8s.io/apimachinery/pkg/util/validation/field`. A path is a chain of references on the
//! stack, so a valid object costs no allocation.

use std::cell::RefCell;
use std::ops::Deref;

use super::kind::NameRule;
use crate::{FieldError, ListDiff, Value, json};

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    route: Option<(&'a Field<'a>, Step<'a>)>,
    faults: &'a RefCell<Vec<FieldError>>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Name(&'a str),
    Position(usize),
    Key(&'a str),
}

impl Deref for Field<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

impl<'a> Field<'a> {
    /// The faults that `check` reports in an object.
    pub fn collect(value: &Value, check: impl FnOnce(&Field)) -> Vec<FieldError> {
        let faults = RefCell::default();
        check(&Field { value, route: None, faults: &faults });
        faults.into_inner()
    }

    /// A struct's field.
    pub fn at(&'a self, name: &'a str) -> Field<'a> {
        self.step(Step::Name(name), &self.value[name])
    }

    /// A map's entry.
    pub fn key(&'a self, key: &'a str) -> Field<'a> {
        self.step(Step::Key(key), &self.value[key])
    }

    pub fn item(&'a self, position: usize) -> Field<'a> {
        self.step(Step::Position(position), &self.value[position])
    }

    /// A list's items.
    pub fn each(&'a self) -> impl Iterator<Item = Field<'a>> {
        (0..self.value.items().len()).map(|position| self.item(position))
    }

    /// A long list's items, but for those that it shares with a list that has passed already.
    pub fn each_not_in(&'a self, passed: &Value) -> impl Iterator<Item = Field<'a>> + use<'a> {
        ListDiff::between(passed, self.value).fresh.into_iter().map(|position| self.item(position))
    }

    /// The items before this one in its list.
    pub fn earlier(&self) -> &'a [Value] {
        match self.route {
            Some((list, Step::Position(position))) => list.value.items().get(..position),
            _ => None,
        }
        .unwrap_or_default()
    }

    /// This path with another value, for the messages in which Kubernetes pairs them loosely.
    pub fn showing(&self, value: &'a Value) -> Field<'a> {
        Field { value, ..*self }
    }

    /// This field, unless it is absent.
    pub fn given(self) -> Option<Field<'a>> {
        (!self.value.is_null()).then_some(self)
    }

    /// Absent, or the empty string.
    pub fn is_blank(&self) -> bool {
        self.value.is_null() || self.value == ""
    }

    pub fn path(&self) -> String {
        match self.route {
            None => String::new(),
            Some((Field { route: None, .. }, Step::Name(name))) => name.into(),
            Some((parent, Step::Name(name))) => format!("{}.{name}", parent.path()),
            Some((parent, Step::Position(position))) => format!("{}[{position}]", parent.path()),
            Some((parent, Step::Key(key))) => format!("{}[{key}]", parent.path()),
        }
    }

    pub fn required(&self, detail: &str) {
        self.report("Required value", detail);
    }

    pub fn forbidden(&self, detail: &str) {
        self.report("Forbidden", detail);
    }

    pub fn invalid(&self, detail: &str) {
        self.invalid_as(&self.shown(), detail);
    }

    /// For a value that Go prints otherwise than our JSON.
    pub fn invalid_as(&self, shown: &str, detail: &str) {
        self.report(&format!("Invalid value: {shown}"), detail);
    }

    pub fn duplicate(&self) {
        self.report("Duplicate value", &self.shown());
    }

    pub fn too_long(&self, max_bytes: usize) {
        self.report("Too long", &format!("may not be more than {max_bytes} bytes"));
    }

    pub fn report(&self, fault: &str, detail: &str) {
        let message = if detail.is_empty() { fault.into() } else { format!("{fault}: {detail}") };
        self.faults.borrow_mut().push(FieldError { path: self.path(), message });
    }

    /// Reports a blank field, and says whether there is anything to check further.
    pub fn require(&self) -> bool {
        if self.is_blank() {
            self.required("");
        }
        !self.is_blank()
    }

    pub fn follows(&self, rule: NameRule) {
        rule(self.str()).iter().for_each(|complaint| self.invalid(complaint));
    }

    pub fn follows_if_given(&self, rule: NameRule) {
        if !self.value.is_null() {
            self.follows(rule);
        }
    }

    /// Checks that no earlier item of the list has this one's value for a field.
    pub fn unique(&self, name: &str) {
        let field = self.at(name);
        if !field.is_null() && self.earlier().iter().any(|earlier| earlier[name] == *field) {
            field.duplicate();
        }
    }

    pub fn require_name(&self, rule: NameRule) {
        if self.require() {
            self.follows(rule);
        }
    }

    /// Checks a field that is present against words between spaces.
    pub fn one_of(&self, supported: &str) {
        if !self.value.is_null() && !supported.split(' ').any(|word| self.value == word) {
            self.unsupported(supported);
        }
    }

    pub fn unsupported(&self, supported: &str) {
        self.unsupported_as(&self.shown(), supported);
    }

    pub fn unsupported_as(&self, shown: &str, supported: &str) {
        let detail = format!("supported values: \"{}\"", supported.replace(' ', "\", \""));
        self.report(&format!("Unsupported value: {shown}"), &detail);
    }

    pub fn not_negative(&self) {
        if self.int() < 0 {
            self.invalid("must be greater than or equal to 0");
        }
    }

    pub fn between(&self, least: i64, most: i64) {
        if !(least..=most).contains(&self.int()) {
            let detail = format!("must be between {least} and {most}, inclusive");
            self.invalid_as(&self.int().to_string(), &detail);
        }
    }

    pub fn unchanged(&self, old: &Value) {
        if self.value != old {
            self.invalid("field is immutable");
        }
    }

    fn step(&'a self, step: Step<'a>, value: &'a Value) -> Field<'a> {
        Field { value, route: Some((self, step)), faults: self.faults }
    }

    fn shown(&self) -> String {
        match self.value {
            Value::Null | Value::Text(_) => json::quote(self.str()),
            other => json::compact(other),
        }
    }
}
