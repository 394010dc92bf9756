//! Completing the last word of a command line.

use setpoint_cluster::Actor;
use setpoint_kubectl::{self as kubectl, Candidates};
use setpoint_script::{builtin_names, quote};

use crate::host::PROGRAMS;
use crate::{Run, sim};

/// What could stand in place of the word being typed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The byte at which that word starts.
    pub start: usize,
    /// Whole words, in order.
    pub candidates: Vec<String>,
}

impl Completion {
    /// What all candidates begin with. A space follows a word that is finished.
    pub fn common(&self) -> String {
        let Some((first, others)) = self.candidates.split_first() else { return String::new() };
        if others.is_empty() && !first.ends_with(['=', '/']) {
            return format!("{first} ");
        }
        let is_shared = |(at, letter): &(usize, char)| {
            others.iter().all(|other| other.get(*at..).is_some_and(|it| it.starts_with(*letter)))
        };
        first.char_indices().take_while(is_shared).map(|(_, letter)| letter).collect()
    }
}

impl Run {
    /// Completes programs, verbs, flags, kinds, names and files at the end of `text`.
    ///
    /// ```
    /// let completion = setpoint::Run::new(1).complete("kubectl describe node co");
    /// assert_eq!((completion.start, completion.common().as_str()), (22, "control-plane "));
    /// ```
    pub fn complete(&self, text: &str) -> Completion {
        let command = text.rsplit(['\n', ';', '|', '&', '(', '`']).next().unwrap_or(text);
        let partial = command.rsplit([' ', '\t', '<', '>']).next().unwrap_or(command);
        let before = command[..command.len() - partial.len()].trim_end();
        let words: Vec<&str> = before.split_whitespace().collect();

        let mut world = self.state().world.clone();
        let cause = world.cluster.begin_command(&Actor::You, "");
        let namespace = world.config.namespace.as_deref().unwrap_or("default");
        let found = match words.as_slice() {
            _ if before.ends_with(['<', '>']) => Candidates::Files(String::new()),
            [] => Candidates::Words(
                PROGRAMS.iter().chain(&builtin_names()).map(ToString::to_string).collect(),
            ),
            ["kubectl" | "k", args @ ..] => {
                kubectl::complete(args, partial, &world.cluster.client(&cause), namespace)
            }
            ["sim", args @ ..] => Candidates::Words(sim::complete(args, &world.cluster, namespace)),
            _ => Candidates::Files(String::new()),
        };
        let mut candidates = match found {
            Candidates::Words(words) => {
                words.into_iter().filter(|it| it.starts_with(partial)).collect()
            }
            Candidates::Files(prefix) => self.files_like(&prefix, partial),
        };
        candidates.sort();
        candidates.dedup();
        Completion { start: text.len() - partial.len(), candidates }
    }

    fn files_like(&self, prefix: &str, partial: &str) -> Vec<String> {
        let typed = partial.strip_prefix(prefix).unwrap_or(partial).trim_start_matches('\'');
        let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let names = self.state().world.files.list(&format!("{folder}."), self.disk());
        let names = names.into_iter().flatten().filter(|name| name.starts_with(start));
        names.map(|name| format!("{prefix}{}", quote(&format!("{folder}{name}")))).collect()
    }
}
