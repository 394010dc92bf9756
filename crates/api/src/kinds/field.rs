//! A value in an object together with its field path, at which validation can report errors.
//!
//! Models `k8s.io/apimachinery/pkg/util/validation/field`. A path is a chain of references on the
//! stack, so a valid object costs no allocation.

use std::cell::RefCell;
use std::ops::Deref;

use super::kind::NameRule;
use crate::{FieldError, FieldErrorOrigin, FieldErrorType, ListDiff, Value, json, names};

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    /// The parent, and the segment that leads from it to this field. The root has none.
    parent: Option<(&'a Field<'a>, FieldPathSegment<'a>)>,
    errors: &'a RefCell<Vec<FieldError>>,
    origin: Option<FieldErrorOrigin>,
}

#[derive(Clone, Copy)]
enum FieldPathSegment<'a> {
    Name(&'a str),
    Index(usize),
    Key(&'a str),
}

impl Deref for Field<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

impl<'a> Field<'a> {
    /// Runs `check` on a value, and returns the field errors that it reports.
    pub fn collect_errors(value: &Value, check: impl FnOnce(&Field)) -> Vec<FieldError> {
        let errors = RefCell::default();
        check(&Field { value, parent: None, errors: &errors, origin: None });
        errors.into_inner()
    }

    /// Returns a struct's field. Its path ends in `.name`.
    pub fn child(&'a self, name: &'a str) -> Field<'a> {
        self.descend(FieldPathSegment::Name(name), &self.value[name])
    }

    /// Returns a map's entry. Its path ends in `[key]`.
    pub fn key(&'a self, key: &'a str) -> Field<'a> {
        self.descend(FieldPathSegment::Key(key), &self.value[key])
    }

    pub fn item(&'a self, index: usize) -> Field<'a> {
        self.descend(FieldPathSegment::Index(index), &self.value[index])
    }

    /// Iterates over a list's items.
    pub fn children(&'a self) -> impl Iterator<Item = Field<'a>> {
        (0..self.value.items().len()).map(|index| self.item(index))
    }

    /// Iterates over a list's items, skipping those that it shares with a list that is already
    /// validated.
    pub fn children_not_in(
        &'a self,
        validated: &Value,
    ) -> impl Iterator<Item = Field<'a>> + use<'a> {
        ListDiff::between(validated, self.value).added.into_iter().map(|index| self.item(index))
    }

    /// Returns the items that precede this one in its list.
    pub fn preceding_items(&self) -> &'a [Value] {
        match self.parent {
            Some((list, FieldPathSegment::Index(index))) => list.value.items().get(..index),
            _ => None,
        }
        .unwrap_or_default()
    }

    /// Returns this path with another value. Some of Kubernetes' messages report a value under a
    /// path that is not its own.
    pub fn with_value(&self, value: &'a Value) -> Field<'a> {
        Field { value, ..*self }
    }

    /// Returns this field, for reporting an error with this origin.
    pub fn with_origin(&self, origin: FieldErrorOrigin) -> Field<'a> {
        Field { origin: Some(origin), ..*self }
    }

    /// Returns this field, unless it is absent.
    pub fn if_present(self) -> Option<Field<'a>> {
        (!self.value.is_null()).then_some(self)
    }

    /// Whether the field is absent or the empty string.
    pub fn is_blank(&self) -> bool {
        self.value.is_null() || self.value == ""
    }

    pub fn path(&self) -> String {
        match self.parent {
            None => String::new(),
            Some((Field { parent: None, .. }, FieldPathSegment::Name(name))) => name.into(),
            Some((parent, FieldPathSegment::Name(name))) => format!("{}.{name}", parent.path()),
            Some((parent, FieldPathSegment::Index(index))) => format!("{}[{index}]", parent.path()),
            Some((parent, FieldPathSegment::Key(key))) => format!("{}[{key}]", parent.path()),
        }
    }

    pub fn required(&self, detail: &str) {
        self.report(FieldErrorType::Required, detail);
    }

    pub fn forbidden(&self, detail: &str) {
        self.report(FieldErrorType::Forbidden, detail);
    }

    pub fn invalid(&self, detail: &str) {
        self.invalid_as(&self.formatted_value(), detail);
    }

    /// Reports an invalid value as `shown`, for values that Go formats differently from our JSON.
    pub fn invalid_as(&self, shown: &str, detail: &str) {
        self.report_value(FieldErrorType::Invalid, shown, detail);
    }

    pub fn duplicate(&self) {
        self.report(FieldErrorType::Duplicate, &self.formatted_value());
    }

    pub fn too_long(&self, max_bytes: usize) {
        self.report(FieldErrorType::TooLong, &format!("may not be more than {max_bytes} bytes"));
    }

    pub fn report(&self, error_type: FieldErrorType, detail: &str) {
        let error = FieldError::new(self.path(), error_type, detail);
        self.errors.borrow_mut().push(FieldError { origin: self.origin, ..error });
    }

    /// Reports an error whose message shows the value before the detail.
    pub fn report_value(&self, error_type: FieldErrorType, shown: &str, detail: &str) {
        let separator = if detail.is_empty() { "" } else { ": " };
        self.report(error_type, &format!("{shown}{separator}{detail}"));
    }

    /// Reports an error if the field is blank. Returns whether it has a value to check further.
    pub fn require(&self) -> bool {
        if self.is_blank() {
            self.required("");
        }
        !self.is_blank()
    }

    pub fn check_format(&self, rule: NameRule) {
        self.report_format_errors(&rule(self.str()));
    }

    /// Reports the errors that a [`NameRule`] returned.
    pub fn report_format_errors(&self, errors: &[String]) {
        for error in errors {
            Field { origin: names::origin_of(error), ..*self }.invalid(error);
        }
    }

    pub fn check_format_if_present(&self, rule: NameRule) {
        if !self.value.is_null() {
            self.check_format(rule);
        }
    }

    /// Reports a duplicate if an earlier item of the list has the same value in the field `name`.
    pub fn check_unique(&self, name: &str) {
        let field = self.child(name);
        if !field.is_null() && self.preceding_items().iter().any(|earlier| earlier[name] == *field)
        {
            field.duplicate();
        }
    }

    pub fn require_name(&self, rule: NameRule) {
        if self.require() {
            self.check_format(rule);
        }
    }

    /// Checks that the field, if present, has one of the `supported` values.
    pub fn check_one_of(&self, supported: &[&str]) {
        if !self.value.is_null() && !supported.iter().any(|word| self.value == *word) {
            self.unsupported(supported);
        }
    }

    pub fn unsupported(&self, supported: &[&str]) {
        self.unsupported_as(&self.formatted_value(), supported);
    }

    pub fn unsupported_as(&self, shown: &str, supported: &[&str]) {
        let detail = format!("supported values: \"{}\"", supported.join("\", \""));
        self.report_value(FieldErrorType::NotSupported, shown, &detail);
    }

    pub fn check_non_negative(&self) {
        if self.int() < 0 {
            self.invalid("must be greater than or equal to 0");
        }
    }

    pub fn check_range(&self, min: i64, max: i64) {
        if !(min..=max).contains(&self.int()) {
            let detail = format!("must be between {min} and {max}, inclusive");
            self.invalid_as(&self.int().to_string(), &detail);
        }
    }

    pub fn check_immutable(&self, old: &Value) {
        if self.value != old {
            self.with_origin(FieldErrorOrigin::Immutable).invalid(FieldError::IMMUTABLE);
        }
    }

    fn descend(&'a self, segment: FieldPathSegment<'a>, value: &'a Value) -> Field<'a> {
        Field { value, parent: Some((self, segment)), errors: self.errors, origin: None }
    }

    fn formatted_value(&self) -> String {
        match self.value {
            Value::Null | Value::Text(_) => json::quote(self.str()),
            other => json::compact(other),
        }
    }
}
