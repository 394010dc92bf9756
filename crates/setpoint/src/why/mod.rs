//! Why? A short chain of sentences, from a command or a fault to what is asked about.
//!
//! The chain is read from the journal, where every entry names its cause. In sentences, names and
//! labels stand in `backticks`.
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
pub(crate) mod refusal;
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
        /// As in a manifest: `Pod`.
        kind: String,
        /// Empty for a kind that has none.
        namespace: String,
        /// Its name in the cluster.
        name: String,
    },
    /// A recent entry of the journal, by its id.
    #[doc(hidden)]
    Change(u64),
    /// The latest request to a Service that failed.
    FailedRequest {
        /// Of the Service.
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
    /// Oldest first. The first is a command, or the cluster's start.
    pub links: Vec<Link>,
}

/// One thing that somebody did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Link {
    /// When, in simulated milliseconds.
    pub at_ms: u64,
    /// `You`, `Scheduler`. A chain that leads to a present trouble ends with `Now:`.
    pub actor: String,
    /// The rest of the sentence.
    pub text: String,
    /// The command that it was done with, or why it was done this way and no other.
    pub notes: Vec<String>,
    /// The faults that got in the way since the link before.
    pub faults: Vec<String>,
    /// Whether steps between the link before and this one are left out, for brevity.
    pub follows_gap: bool,
}

impl Run {
    /// One chain or more. Those of an object tell how it came about, what last happened to it, and
    /// what keeps it from being as desired.
    ///
    /// # Errors
    /// If there is nothing of the kind, or it is too long ago to be remembered.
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
            let links = chain::tell(entry, &[], entry.subject());
            Ok(vec![Answer { title: "Why did this happen?".into(), links }])
        }
    }
}
