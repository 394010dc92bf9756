//! Label selectors: how a controller or a Service finds its pods.

mod parse;

use std::cell::RefCell;
use std::fmt;

use crate::{Object, Text, Value};

/// A set of requirements that labels must all meet. With none, it selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    /// The requirements, sorted by key.
    requirements: Vec<Requirement>,
    /// A null label selector selects nothing, where an empty one selects everything.
    selects_nothing: bool,
}

/// A condition on one label. The page's views include it, so it holds `String` and not [`Text`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    key: String,
    operator: Operator,
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
    Equals,
    NotEquals,
    In,
    NotIn,
    Exists,
    DoesNotExist,
    GreaterThan,
    LessThan,
}

impl Selector {
    fn new(mut requirements: Vec<Requirement>) -> Selector {
        requirements.sort_by(|a, b| a.key.cmp(&b.key));
        Selector { requirements, selects_nothing: false }
    }

    /// Parses the argument of `-l`, such as `app=web,tier in (a,b),!canary`.
    pub fn parse(text: &str) -> Result<Selector, String> {
        parse::requirements(text).map(Selector::new)
    }

    /// Builds a selector from the plain map of a Service or a ReplicationController.
    pub fn from_map(labels: &Value) -> Selector {
        Selector::new(equalities(labels).collect())
    }

    /// Builds a selector from `matchLabels` and `matchExpressions`. `Null` selects nothing.
    pub fn from_label_selector(selector: &Value) -> Selector {
        let expressions = selector["matchExpressions"].items().iter();
        let requirements = equalities(&selector["matchLabels"])
            .chain(expressions.map(Requirement::from_expression))
            .collect();
        Selector { selects_nothing: selector.is_null(), ..Selector::new(requirements) }
    }

    /// The object's `spec.selector`, unless that is absent or empty.
    pub fn of(object: &Object) -> Option<Selector> {
        let field = &object["spec"]["selector"];
        let selector = match object.kind() {
            "Service" | "ReplicationController" => Selector::from_map(field),
            _ => Selector::from_label_selector(field),
        };
        (!selector.requirements.is_empty()).then_some(selector)
    }

    /// A PodDisruptionBudget's selector. Unlike a workload's, an empty one matches every pod.
    pub fn of_budget(budget: &Object) -> Selector {
        Selector::from_label_selector(&budget["spec"]["selector"])
    }

    pub fn matches(&self, labels: &Value) -> bool {
        !self.selects_nothing
            && self.requirements.iter().all(|requirement| requirement.matches(labels))
    }

    /// Returns a test for many objects in a row. The pods of one template share their labels, so it
    /// remembers its last answer.
    pub fn matcher(&self) -> impl Fn(&Object) -> bool {
        let last = RefCell::new((Value::Null, false));
        move |object| {
            let (labels, is_match) = &mut *last.borrow_mut();
            if !labels.is_shared_with(object.labels()) {
                *labels = object.labels().clone();
                *is_match = self.matches(labels);
            }
            *is_match
        }
    }

    /// Whether the selector has no requirements, and so selects everything.
    pub fn is_empty(&self) -> bool {
        !self.selects_nothing && self.requirements.is_empty()
    }

    /// Returns the selector as a map of labels, if it has only `KEY=VALUE` requirements.
    pub fn to_map(&self) -> Option<Value> {
        let is_plain =
            self.requirements.iter().all(|requirement| requirement.operator == Operator::Equals);
        let entries = self.equalities().map(|(key, value)| (Text::from(key), Value::from(value)));
        is_plain.then(|| entries.collect())
    }

    /// The labels that every match must have, for looking up in an index.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.requirements.iter().filter_map(|requirement| {
            match (requirement.operator, requirement.values.as_slice()) {
                (Operator::Equals | Operator::In, [value]) => {
                    Some((requirement.key.as_str(), value.as_str()))
                }
                _ => None,
            }
        })
    }
}

fn equalities(labels: &Value) -> impl Iterator<Item = Requirement> {
    let equality = |(key, value): (&Text, &Value)| {
        Requirement::new(key.to_string(), Operator::Equals, vec![value.str().into()])
    };
    labels.entries().map(equality)
}

impl Requirement {
    fn new(key: String, operator: Operator, mut values: Vec<String>) -> Requirement {
        values.sort();
        Requirement { key, operator, values }
    }

    /// Builds a requirement from `{key, operator, values}`. With an unknown operator, it matches
    /// nothing.
    pub fn from_expression(expression: &Value) -> Requirement {
        let key = expression["key"].str().into();
        let operator = match expression["operator"].str() {
            "In" => Operator::In,
            "NotIn" => Operator::NotIn,
            "Exists" => Operator::Exists,
            "DoesNotExist" => Operator::DoesNotExist,
            "Gt" => Operator::GreaterThan,
            "Lt" => Operator::LessThan,
            _ => return Requirement::new(key, Operator::In, Vec::new()),
        };
        let values = expression["values"].items().iter().map(|value| value.str().into());
        Requirement::new(key, operator, values.collect())
    }

    pub fn matches(&self, labels: &Value) -> bool {
        let label = labels[self.key.as_str()].as_str();
        let is_listed =
            || label.is_some_and(|label| self.values.iter().any(|value| value == label));
        let numbers = || Some((label?.parse::<i64>().ok()?, self.values.first()?.parse().ok()?));
        match self.operator {
            Operator::Equals | Operator::In => is_listed(),
            Operator::NotEquals | Operator::NotIn => !is_listed(),
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::GreaterThan => numbers().is_some_and(|(label, bound)| label > bound),
            Operator::LessThan => numbers().is_some_and(|(label, bound)| label < bound),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let key = &self.key;
        let values = self.values.join(",");
        match self.operator {
            Operator::Equals => write!(f, "{key}={values}"),
            Operator::NotEquals => write!(f, "{key}!={values}"),
            Operator::In => write!(f, "{key} in ({values})"),
            Operator::NotIn => write!(f, "{key} notin ({values})"),
            Operator::Exists => write!(f, "{key}"),
            Operator::DoesNotExist => write!(f, "!{key}"),
            Operator::GreaterThan => write!(f, "{key}>{values}"),
            Operator::LessThan => write!(f, "{key}<{values}"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<String> = self.requirements.iter().map(Requirement::to_string).collect();
        f.write_str(&parts.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{list, map};

    #[test]
    fn each_operator_matches_as_in_kubernetes() {
        let labels = map! { "app" => "web", "rank" => "5", "blank" => "" };
        let matches = |text: &str| Selector::parse(text).unwrap().matches(&labels);
        for text in ["", "app==web", "app in (db, web)", "tier!=a", "tier notin (a)", "rank>4"] {
            assert!(matches(text), "{text}");
        }
        for text in ["app=db", "app,tier", "!blank", "tier=", "app notin (web)", "app<1"] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn a_null_label_selector_selects_nothing_and_an_empty_one_everything() {
        assert!(!Selector::from_label_selector(&Value::Null).matches(&map! {}));
        assert!(Selector::from_label_selector(&map! {}).matches(&map! {}));
    }

    #[test]
    fn selectors_print_in_key_order() {
        let expression = map! { "key" => "a", "operator" => "In", "values" => list!["y", "x"] };
        let selector = Selector::from_label_selector(
            &map! { "matchLabels" => map! { "b" => "1" }, "matchExpressions" => list![expression] },
        );
        assert_eq!(selector.to_string(), "a in (x,y),b=1");
        assert_eq!(Vec::from_iter(selector.equalities()), [("b", "1")]);
    }

    #[test]
    fn errors_match_kubernetes() {
        for (text, message) in [
            ("a=b,", "found '', expected: identifier after ','"),
            ("a=b c", "found 'c', expected: ',' or 'end of string'"),
            ("=b", "found '=', expected: !, identifier, or 'end of string'"),
            ("a in b", "unable to parse requirement: found 'b' expected: '('"),
            ("a in (b", "unable to parse requirement: found '', expected: ',' or ')'"),
            ("a===b", "unable to parse requirement: found '=', expected: identifier"),
        ] {
            assert_eq!(Selector::parse(text).unwrap_err(), message);
        }
        let error = Selector::parse("a=b/c").unwrap_err();
        assert!(error.starts_with("unable to parse requirement: values[0][a]: Invalid value"));
    }
}
