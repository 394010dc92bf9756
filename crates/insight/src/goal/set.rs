//! Sets of objects: `pods -l app=web where ready`.

mod words;

use setpoint_api::jsonpath::{JsonPath, UnknownField};
use setpoint_api::schema::FieldType;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, json, pod};
use setpoint_cluster::{Cluster, Sandbox, Store};

use super::compare::ComparisonOperator;
use super::suggestion;
use super::tokens::GoalTokens;
use crate::facts::relations::owner_chain;

/// A test such as `ready`. The store holds the objects as they were when the goal's history began.
type ObjectPredicate = fn(&Object, &Cluster, &Store) -> bool;

const PREDICATES: &[(&str, ObjectPredicate)] = &[
    ("ready", |object, _, _| pod::is_ready(object) && !object.is_deleting()),
    ("running", |object, _, _| crate::facts::pods::is_running(object)),
    ("active", |object, _, _| pod::is_active(object)),
    ("terminating", |object, _, _| object.is_deleting()),
    ("owned", |object, _, _| object.controller().is_some()),
    ("new", |object, _, start| start.get(object.key()).is_none_or(|old| old.uid() != object.uid())),
    ("alive", |object, cluster, _| cluster.sandbox(object).is_some_and(Sandbox::is_running)),
];

#[derive(Clone)]
pub struct ObjectSet {
    /// The kind as it was written. It is resolved on each use, since a CRD may define it later.
    kind: String,
    name: Option<String>,
    selector: Selector,
    /// `None` means all namespaces.
    namespace: Option<String>,
    /// The `where` filters, each with the result that it must give.
    filters: Vec<(SetFilter, bool)>,
    pub(super) needs_history: bool,
}

#[derive(Clone)]
enum SetFilter {
    Predicate(&'static str, ObjectPredicate),
    IsSet(JsonPath),
    Field(JsonPath, ComparisonOperator, String),
    Status(ComparisonOperator, String),
    Owner { kind: String, name: String },
}

impl ObjectSet {
    pub fn parse(text: &str) -> Result<ObjectSet, String> {
        let mut tokens = GoalTokens::of(text)?;
        let set = ObjectSet::read(&mut tokens, "default")?;
        tokens.finish("-l, -n, -A or `where`").map(|()| set)
    }

    pub(super) fn read(tokens: &mut GoalTokens, namespace: &str) -> Result<ObjectSet, String> {
        let word = tokens.word("a kind, such as `pods` or `deployment/web`")?;
        let (kind, name) = word.split_once('/').map_or((word, None), |(k, n)| (k, Some(n.into())));
        let mut set = ObjectSet {
            kind: kind.into(),
            name,
            selector: Selector::default(),
            namespace: Some(namespace.into()),
            filters: Vec::new(),
            needs_history: false,
        };
        loop {
            if tokens.eat("-l") {
                set.selector = Selector::parse(tokens.word("a selector")?)?;
            } else if tokens.eat("-n") {
                set.namespace = Some(tokens.word("a namespace")?.into());
            } else if tokens.eat("-A") {
                set.namespace = None;
            } else {
                break;
            }
        }
        let mut has_more = tokens.eat("where");
        while has_more {
            let is_wanted = !tokens.eat("not");
            set.needs_history |= tokens.peek() == Some("new");
            set.filters.push(SetFilter::read(tokens, is_wanted)?);
            has_more = tokens.eat("and");
        }
        Ok(set)
    }

    /// The set's current members in the API server.
    pub fn members<'a>(&self, cluster: &'a Cluster) -> Vec<&'a Object> {
        self.members_in(cluster.stored(), cluster, cluster.stored())
    }

    pub(super) fn members_in<'a>(
        &self,
        store: &'a Store,
        cluster: &Cluster,
        start: &Store,
    ) -> Vec<&'a Object> {
        let Some(kind) = cluster.kinds().resolve(&self.kind) else { return Vec::new() };
        store.list(&kind.name).filter(|object| self.matches(object, cluster, start)).collect()
    }

    /// Whether this state of an object, which may be a past one, is in the set.
    pub(super) fn contains(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        is_of_kind(object.kind(), &self.kind, cluster) && self.matches(object, cluster, start)
    }

    /// Whether the set's name and namespace match these. The object need not exist.
    pub(super) fn matches_name(&self, namespace: &str, name: &str) -> bool {
        self.name.as_ref().is_none_or(|wanted| wanted == name)
            && (namespace.is_empty()
                || self.namespace.as_ref().is_none_or(|wanted| wanted == namespace))
    }

    pub fn find_error(&self, cluster: &Cluster) -> Option<String> {
        let mut paths = self.filters.iter().filter_map(|(test, _)| match test {
            SetFilter::IsSet(path) | SetFilter::Field(path, ..) => Some(path),
            _ => None,
        });
        self.unknown_kind(cluster)
            .or_else(|| paths.find_map(|path| self.unknown_field(path, cluster)))
    }

    /// An error if the path names a field that the kind lacks. A mistyped field would otherwise
    /// read as missing, and so as zero.
    pub(super) fn unknown_field(&self, path: &JsonPath, cluster: &Cluster) -> Option<String> {
        let kind = cluster.kinds().resolve(&self.kind).filter(|kind| kind.custom().is_none())?;
        let UnknownField { field, parent } = path.unknown_field(kind.schema())?;
        let advice = match parent.field_type() {
            FieldType::Struct => {
                suggestion(field, &Vec::from_iter(parent.members().map(|member| member.0)))
            }
            FieldType::List => "What comes before it is a list, and needs `[0]` or `[*]`.".into(),
            _ => "What comes before it has no fields.".into(),
        };
        Some(format!("a {} has no field `{field}` at that place. {advice}", kind.name))
    }

    fn unknown_kind(&self, cluster: &Cluster) -> Option<String> {
        let owners = self.filters.iter().filter_map(|(test, _)| match test {
            SetFilter::Owner { kind, .. } => Some(kind),
            _ => None,
        });
        let unknown =
            owners.chain([&self.kind]).find(|kind| cluster.kinds().resolve(kind).is_none());
        unknown.map(|kind| format!("no kind is called `{kind}`"))
    }

    fn matches(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        self.matches_name(object.namespace(), object.name())
            && !object.is_control_plane_pod()
            && self.selector.matches(object.labels())
            && self
                .filters
                .iter()
                .all(|(test, wanted)| test.passes(object, cluster, start) == *wanted)
    }
}

impl SetFilter {
    fn read(tokens: &mut GoalTokens, is_wanted: bool) -> Result<(SetFilter, bool), String> {
        if let Some(path) = read_path(tokens)? {
            let test = match ComparisonOperator::parse(tokens) {
                Some(operator) => SetFilter::Field(path, operator, tokens.word("a value")?.into()),
                None => SetFilter::IsSet(path),
            };
            return Ok((test, is_wanted));
        }
        let word = tokens.word("a test, such as `ready` or `.spec.nodeName == node-1`")?;
        if let Some((name, predicate)) = PREDICATES.iter().find(|(name, _)| *name == word) {
            return Ok((SetFilter::Predicate(name, *predicate), is_wanted));
        }
        if !matches!(word, "status" | "owner") {
            let names = PREDICATES.iter().map(|(name, _)| *name);
            let known = Vec::from_iter(names.chain(["status", "owner"]));
            let advice = suggestion(word, &known);
            return Err(format!("`{word}` is no test, and a path begins with a dot. {advice}"));
        }
        let operator = ComparisonOperator::parse(tokens)
            .ok_or_else(|| tokens.unexpected(ComparisonOperator::EXPECTED))?;
        let value = tokens.word("a value")?;
        match (word, operator, value.split_once('/')) {
            ("status", ..) => Ok((SetFilter::Status(operator, value.into()), is_wanted)),
            (_, ComparisonOperator::Equal | ComparisonOperator::Unequal, Some((kind, name))) => {
                let test = SetFilter::Owner { kind: kind.into(), name: name.into() };
                Ok((test, is_wanted == (operator == ComparisonOperator::Equal)))
            }
            _ => Err("an owner is tested as `owner == KIND/NAME` or `owner != KIND/NAME`".into()),
        }
    }

    fn passes(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        match self {
            SetFilter::Predicate(_, predicate) => predicate(object, cluster, start),
            SetFilter::IsSet(path) => values(path, object).iter().any(|value| value != "false"),
            SetFilter::Field(path, operator, wanted) => match &values(path, object)[..] {
                [] => operator.holds("", wanted),
                found => found.iter().any(|value| operator.holds(value, wanted)),
            },
            SetFilter::Status(operator, wanted) => operator.holds(&status(object, cluster), wanted),
            SetFilter::Owner { kind, name } => {
                let mut owners =
                    owner_chain(cluster.stored(), Some(object)).flat_map(Object::owners);
                owners.any(|owner| owner.name() == name && is_of_kind(owner.kind(), kind, cluster))
            }
        }
    }
}

/// Reads a path, if the next token is one.
pub fn read_path(tokens: &mut GoalTokens) -> Result<Option<JsonPath>, String> {
    if !tokens.peek().is_some_and(|word| word.starts_with('.')) {
        return Ok(None);
    }
    let text = tokens.word("a path")?;
    JsonPath::parse_relaxed(text).map(Some).map_err(|reason| format!("the path `{text}`: {reason}"))
}

/// The values at the path, as text. An index past the end of a list finds nothing, like a missing
/// field.
pub fn values(path: &JsonPath, object: &Object) -> Vec<String> {
    let found = path.find(object).unwrap_or_default();
    let text = |value: &Value| value.as_str().map_or_else(|| json::compact(value), str::to_owned);
    found.iter().filter(|value| !value.is_null()).map(text).collect()
}

fn is_of_kind(actual: &str, written: &str, cluster: &Cluster) -> bool {
    cluster.kinds().resolve(written).is_some_and(|kind| kind.name == actual)
}

/// What `kubectl get` prints under STATUS.
fn status(object: &Object, cluster: &Cluster) -> String {
    let cell = cluster.kinds().get(object.kind()).and_then(|kind| {
        let table = kind.table(std::slice::from_ref(object), cluster.now());
        let column =
            table.columns.iter().position(|column| column.name.eq_ignore_ascii_case("status"))?;
        table.rows.first()?.get(column).cloned()
    });
    cell.unwrap_or_default()
}
