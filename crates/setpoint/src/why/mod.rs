//! Explains why something happened, as a short chain of sentences from a command or a fault to the
//! thing that is asked about.
//!
//! The chain is read from the journal, where every entry names its cause. In sentences, names and
//! labels are in `backticks`.
//!
//! ```
//! use setpoint::why::Question;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("kubectl run web --image=nginx; sleep 5");
//! let answers = run.why(&Question::object("Pod", "default", "web")).unwrap();
//! let actors: Vec<&str> = answers[0].links.iter().map(|link| link.actor.as_str()).collect();
//! assert_eq!(actors[..2], ["You", "Scheduler"]);
//! ```

mod chain;
mod circumstances;
mod object;
pub(crate) mod rejected_create;
mod request;
mod sentence;
mod trouble;

use serde::Serialize;
use setpoint_api::Key;
use setpoint_api::kinds::SERVICE;
use setpoint_cluster::Cluster;

use crate::Run;

/// What to explain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// The latest object of this name, even if it is gone.
    Object {
        /// The kind, as in a manifest: `Pod`.
        kind: String,
        /// The namespace. It is empty for a cluster-scoped kind.
        namespace: String,
        /// The name of the object.
        name: String,
    },
    /// A recent entry of the journal, by its id.
    #[doc(hidden)]
    Change(u64),
    /// The latest request to a Service that failed.
    FailedRequest {
        /// The namespace of the Service.
        namespace: String,
        /// The name of the Service.
        service: String,
    },
}

impl Question {
    /// Short for [`Question::Object`].
    pub fn object(kind: &str, namespace: &str, name: &str) -> Question {
        Question::Object { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }
}

/// One chain of causes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The question that it answers: ``Why does pod `web-x7k2p` exist?``
    pub title: String,
    /// The links, oldest first. The first is a command, or the cluster's start.
    pub links: Vec<Link>,
}

/// One action in a chain of causes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Link {
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// Who acted, such as `You` or `Scheduler`. In a chain that leads to a current problem, the
    /// last actor is `Now:`.
    pub actor: String,
    /// The rest of the sentence.
    pub text: String,
    /// The command that was used, or the reasons for the actor's choice.
    pub notes: Vec<String>,
    /// The faults that got in the way since the previous link.
    pub faults: Vec<String>,
    /// Whether steps between the previous link and this one are left out, for brevity.
    pub follows_gap: bool,
}

impl Run {
    /// Answers a question with one or more chains. For an object, they tell how it was created,
    /// what last happened to it, and what keeps it from being as desired.
    ///
    /// # Errors
    /// If there is no such object or request, or it is too old to be in the journal.
    pub fn why(&self, question: &Question) -> Result<Vec<Answer>, String> {
        answer(self.cluster(), question)
    }
}

pub(crate) fn answer(cluster: &Cluster, question: &Question) -> Result<Vec<Answer>, String> {
    match question {
        Question::Object { kind, namespace, name } => {
            object::explain(cluster, &Key::new(kind, namespace, name))
        }
        Question::FailedRequest { namespace, service } => {
            Ok(vec![request::explain(cluster, &Key::new(SERVICE, namespace, service))?])
        }
        Question::Change(id) => {
            let entry = cluster.journal().recent().find(|entry| entry.id == *id);
            let entry = entry.ok_or("that change is no longer in the journal")?;
            let links = chain::build_links(entry, &[], entry.subject());
            Ok(vec![Answer { title: "Why did this happen?".into(), links }])
        }
    }
}
