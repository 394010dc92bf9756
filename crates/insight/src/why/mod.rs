//! Explains why something happened, by following the causes in the journal back to a command.

mod chain;
mod circumstances;
mod object;
mod rejected_create;
mod request;
pub(crate) mod sentence;
mod trouble;

use serde::Serialize;
use setpoint_api::Key;
use setpoint_api::kinds::SERVICE;
use setpoint_cluster::Cluster;

pub use crate::question::Question;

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

/// Answers a question with one or more chains.
pub fn answer(cluster: &Cluster, question: &Question) -> Result<Vec<Answer>, String> {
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
