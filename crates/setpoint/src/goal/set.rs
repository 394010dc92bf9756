//! Sets of objects: `pods -l app=web where ready`.

mod words;

use setpoint_api::jsonpath::{Path, Stray};
use setpoint_api::schema::Form;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, json, pod};
use setpoint_cluster::{Cluster, Sandbox, Store};

use super::compare::Operator;
use super::suggestion;
use super::tokens::Tokens;

/// Owner references can form a ring, so following them needs an end.
const MAX_OWNER_DEPTH: usize = 5;

/// Is given the objects as they were when history began.
type Quality = fn(&Object, &Cluster, &Store) -> bool;

const QUALITIES: &[(&str, Quality)] = &[
    ("ready", |object, _, _| pod::is_ready(object) && !object.is_deleting()),
    ("running", |object, _, _| crate::view::is_running(object)),
    ("active", |object, _, _| pod::is_active(object)),
    ("terminating", |object, _, _| object.is_deleting()),
    ("owned", |object, _, _| object.controller().is_some()),
    ("new", |object, _, start| start.get(object.key()).is_none_or(|it| it.uid() != object.uid())),
    ("alive", |object, cluster, _| cluster.sandbox(object).is_some_and(Sandbox::is_running)),
];

#[derive(Clone)]
pub(crate) struct Set {
    /// As it was written. It is looked up late, since a definition may bring it into being.
    kind: String,
    name: Option<String>,
    selector: Selector,
    /// `None` for all.
    namespace: Option<String>,
    /// Each with the result that is wanted of it.
    tests: Vec<(Test, bool)>,
    pub(super) needs_history: bool,
}

#[derive(Clone)]
enum Test {
    Quality(&'static str, Quality),
    IsSet(Path),
    Field(Path, Operator, String),
    Status(Operator, String),
    Owner { kind: String, name: String },
}

impl Set {
    pub fn parse(text: &str) -> Result<Set, String> {
        let mut tokens = Tokens::of(text)?;
        let set = Set::read(&mut tokens, "default")?;
        tokens.finish("-l, -n, -A or `where`").map(|()| set)
    }

    pub(super) fn read(tokens: &mut Tokens, namespace: &str) -> Result<Set, String> {
        let word = tokens.word("a kind, such as `pods` or `deployment/web`")?;
        let (kind, name) = word.split_once('/').map_or((word, None), |(k, n)| (k, Some(n.into())));
        let mut set = Set {
            kind: kind.into(),
            name,
            selector: Selector::default(),
            namespace: Some(namespace.into()),
            tests: Vec::new(),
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
            set.tests.push(Test::read(tokens, is_wanted)?);
            has_more = tokens.eat("and");
        }
        Ok(set)
    }

    /// What the API server holds of it now.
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
        store.list(&kind.name).filter(|object| self.admits(object, cluster, start)).collect()
    }

    /// Whether this state of an object, which may be a past one, is in the set.
    pub(super) fn holds(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        is_of_kind(object.kind(), &self.kind, cluster) && self.admits(object, cluster, start)
    }

    /// Whether it names the object, which need not exist.
    pub(super) fn names(&self, namespace: &str, name: &str) -> bool {
        self.name.as_ref().is_none_or(|wanted| wanted == name)
            && (namespace.is_empty() || self.namespace.as_ref().is_none_or(|it| it == namespace))
    }

    pub fn mistake(&self, cluster: &Cluster) -> Option<String> {
        let mut paths = self.tests.iter().filter_map(|(test, _)| match test {
            Test::IsSet(path) | Test::Field(path, ..) => Some(path),
            _ => None,
        });
        self.unknown_kind(cluster).or_else(|| paths.find_map(|it| self.stray_field(it, cluster)))
    }

    /// A mistyped field would read as missing, and so as zero.
    pub(super) fn stray_field(&self, path: &Path, cluster: &Cluster) -> Option<String> {
        let kind = cluster.kinds().resolve(&self.kind).filter(|kind| kind.custom().is_none())?;
        let Stray { field, parent } = path.stray(kind.schema())?;
        let advice = match parent.form() {
            Form::Struct => suggestion(field, &Vec::from_iter(parent.members().map(|it| it.0))),
            Form::List => "What comes before it is a list, and needs `[0]` or `[*]`.".into(),
            _ => "What comes before it has no fields.".into(),
        };
        Some(format!("a {} has no field `{field}` at that place. {advice}", kind.name))
    }

    fn unknown_kind(&self, cluster: &Cluster) -> Option<String> {
        let owners = self.tests.iter().filter_map(|(test, _)| match test {
            Test::Owner { kind, .. } => Some(kind),
            _ => None,
        });
        let unknown = owners.chain([&self.kind]).find(|it| cluster.kinds().resolve(it).is_none());
        unknown.map(|kind| format!("no kind is called `{kind}`"))
    }

    fn admits(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        self.names(object.namespace(), object.name())
            && self.selector.matches(object.labels())
            && self
                .tests
                .iter()
                .all(|(test, wanted)| test.passes(object, cluster, start) == *wanted)
    }
}

impl Test {
    fn read(tokens: &mut Tokens, is_wanted: bool) -> Result<(Test, bool), String> {
        if let Some(path) = read_path(tokens)? {
            let test = match Operator::parse(tokens) {
                Some(operator) => Test::Field(path, operator, tokens.word("a value")?.into()),
                None => Test::IsSet(path),
            };
            return Ok((test, is_wanted));
        }
        let word = tokens.word("a test, such as `ready` or `.spec.nodeName == node-1`")?;
        if let Some((name, quality)) = QUALITIES.iter().find(|(name, _)| *name == word) {
            return Ok((Test::Quality(name, *quality), is_wanted));
        }
        if !matches!(word, "status" | "owner") {
            let known = Vec::from_iter(QUALITIES.iter().map(|it| it.0).chain(["status", "owner"]));
            let advice = suggestion(word, &known);
            return Err(format!("`{word}` is no test, and a path begins with a dot. {advice}"));
        }
        let operator =
            Operator::parse(tokens).ok_or_else(|| tokens.unexpected(Operator::WANTED))?;
        let value = tokens.word("a value")?;
        match (word, operator, value.split_once('/')) {
            ("status", ..) => Ok((Test::Status(operator, value.into()), is_wanted)),
            (_, Operator::Equal | Operator::Unequal, Some((kind, name))) => {
                let test = Test::Owner { kind: kind.into(), name: name.into() };
                Ok((test, is_wanted == (operator == Operator::Equal)))
            }
            _ => Err("an owner is tested as `owner == KIND/NAME` or `owner != KIND/NAME`".into()),
        }
    }

    fn passes(&self, object: &Object, cluster: &Cluster, start: &Store) -> bool {
        match self {
            Test::Quality(_, quality) => quality(object, cluster, start),
            Test::IsSet(path) => values(path, object).iter().any(|value| value != "false"),
            Test::Field(path, operator, wanted) => match &values(path, object)[..] {
                [] => operator.holds("", wanted),
                found => found.iter().any(|value| operator.holds(value, wanted)),
            },
            Test::Status(operator, wanted) => operator.holds(&status(object, cluster), wanted),
            Test::Owner { kind, name } => {
                let line =
                    std::iter::successors(Some(object), |it| cluster.stored().controller_of(it));
                let mut owners = line.take(MAX_OWNER_DEPTH).flat_map(Object::owners);
                owners.any(|owner| owner.name() == name && is_of_kind(owner.kind(), kind, cluster))
            }
        }
    }
}

/// The path that comes next, if one does.
pub fn read_path(tokens: &mut Tokens) -> Result<Option<Path>, String> {
    if !tokens.peek().is_some_and(|word| word.starts_with('.')) {
        return Ok(None);
    }
    let text = tokens.word("a path")?;
    Path::relaxed(text).map(Some).map_err(|reason| format!("the path `{text}`: {reason}"))
}

/// An index past the end of a list finds nothing, as a missing field does.
pub fn values(path: &Path, object: &Object) -> Vec<String> {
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
        let column = table.columns.iter().position(|it| it.name.eq_ignore_ascii_case("status"))?;
        table.rows.first()?.get(column).cloned()
    });
    cell.unwrap_or_default()
}
