//! One object, as kubectl shows it. Looking leaves no trace in the run.

use setpoint_api::Key;
use setpoint_api::kinds::POD;

use super::commands::within;
use crate::{Origin, Run, quote};

/// The most lines of a container's log that are shown.
const LOG_LINES: u32 = 500;

/// An object to look at. It need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// As in a manifest.
    pub kind: String,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// One way to look at an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aspect {
    /// `kubectl describe`
    Describe,
    /// `kubectl get -o yaml`
    Yaml,
    /// `kubectl events`
    Events,
    /// `kubectl logs`
    Logs {
        /// Which of the pod's containers.
        container: String,
        /// Whether to show the run before its last restart.
        previous: bool,
    },
}

/// What a command would print now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Printout {
    /// The command, for the learner to type next time.
    pub command: String,
    /// Standard output, then standard error.
    pub text: String,
    /// Setpoint's own remarks.
    pub notices: Vec<String>,
}

impl Subject {
    /// The object of this kind and name.
    pub fn new(kind: &str, namespace: &str, name: &str) -> Subject {
        Subject { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// The command that opens it in an editor.
    pub fn edit_command(&self) -> String {
        format!("kubectl edit {}", self.operand())
    }

    fn operand(&self) -> String {
        quote(&self.key().to_string()) + &within(&self.namespace)
    }

    fn key(&self) -> Key {
        Key::new(&self.kind, &self.namespace, &self.name)
    }
}

#[doc(hidden)]
impl Run {
    /// What kubectl would say of the object now.
    pub fn inspect(&self, subject: &Subject, aspect: &Aspect) -> Printout {
        let operand = subject.operand();
        let command = match aspect {
            Aspect::Describe => format!("kubectl describe {operand}"),
            Aspect::Yaml => format!("kubectl get {operand} -o yaml"),
            Aspect::Events => format!("kubectl events --for {operand}"),
            Aspect::Logs { container, previous } => {
                let previous = if *previous { " --previous" } else { "" };
                format!(
                    "kubectl logs {operand} -c {} --tail={LOG_LINES}{previous}",
                    quote(container)
                )
            }
        };
        let mut copy = self.clone();
        copy.submit(&command, Origin::Click);
        let entry = copy.transcript().next_back();
        Printout {
            command,
            text: entry.map(|it| format!("{}{}", it.stdout, it.stderr)).unwrap_or_default(),
            notices: entry.map(|it| it.notices.clone()).unwrap_or_default(),
        }
    }

    /// The names of a pod's containers, with its init containers last. Other objects have none.
    pub fn containers(&self, subject: &Subject) -> Vec<String> {
        let pod = self.cluster().stored().get(&subject.key()).filter(|it| it.kind() == POD);
        let lists =
            pod.iter().flat_map(|pod| ["containers", "initContainers"].map(|it| &pod["spec"][it]));
        lists
            .flat_map(|list| list.items())
            .map(|container| container["name"].str().into())
            .collect()
    }
}
