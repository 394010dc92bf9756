//! Describes the values of a goal's measures, for someone who does not know the goal language.

use setpoint_cluster::Cluster;
use setpoint_cluster::words::{capitalized, counted};

use super::{Formula, Measure, SetFunction};
use crate::command_line::headline;
use crate::goal::counter::GoalCounter;
use crate::goal::{GoalEvaluator, ObjectSet};

impl GoalEvaluator {
    /// A sentence with the latest value of each measure. Names are in backticks.
    pub fn figures(&self, cluster: &Cluster) -> Option<String> {
        let measures = self.expr.measures();
        let mut clauses: Vec<String> = Vec::new();
        for measure in measures.iter().filter(|measure| !measure.is_implied(&measures, cluster)) {
            clauses.extend(measure.clause(cluster).filter(|clause| !clauses.contains(clause)));
        }
        let sentence = match clauses.split_last()? {
            (only, []) => only.clone(),
            (last, others) => format!("{}, and {last}", others.join(", ")),
        };
        Some(capitalized(&sentence) + ".")
    }
}

impl Measure {
    /// Whether this measure only says that an object exists, while another reports one of its
    /// fields.
    fn is_implied(&self, all: &[&Measure], cluster: &Cluster) -> bool {
        let Formula::Of(set, SetFunction::Exists) = &self.formula else { return false };
        let Some(object) = set.one_in_words(cluster) else { return false };
        let is_its_field = |other: &&Measure| match &other.formula {
            Formula::Of(set, SetFunction::Field(_)) => {
                set.one_in_words(cluster).as_ref() == Some(&object)
            }
            _ => false,
        };
        self.value == "true" && all.iter().any(is_its_field)
    }

    fn clause(&self, cluster: &Cluster) -> Option<String> {
        if !self.has_value || matches!(self.formula, Formula::Literal(_)) {
            return None;
        }
        let as_written = || format!("`{}` is {}", self.source, self.value_or("nothing"));
        Some(self.in_words(cluster).unwrap_or_else(as_written))
    }

    fn in_words(&self, cluster: &Cluster) -> Option<String> {
        let there_are = |count: u64, set: &ObjectSet| {
            let verb = if count == 1 { "is" } else { "are" };
            Some(format!("there {verb} {}", set.many_in_words(count, cluster)?))
        };
        let happened = |count: u64, set: &ObjectSet, participle: &str| match set
            .one_in_words(cluster)
        {
            Some(object) => Some(format!("{object} was {participle} {}", counted(count, "time"))),
            None => {
                let verb = if count == 1 { "was" } else { "were" };
                Some(format!("{} {verb} {participle}", set.many_in_words(count, cluster)?))
            }
        };
        let field_of = |set: &ObjectSet| {
            let path = self.source.strip_suffix(')')?.split_whitespace().last()?;
            Some(format!("`{}` of {}", path.strip_prefix('.')?, set.one_in_words(cluster)?))
        };
        match &self.formula {
            Formula::Of(set, SetFunction::Count) => there_are(self.value.parse().ok()?, set),
            Formula::Of(set, SetFunction::Exists) => {
                match (set.one_in_words(cluster), &*self.value) {
                    (Some(object), "true") => Some(format!("{object} exists")),
                    (Some(object), _) => Some(format!("{object} does not exist")),
                    (None, "true") => {
                        Some(format!("there is at least {}", set.many_in_words(1, cluster)?))
                    }
                    (None, _) => there_are(0, set),
                }
            }
            Formula::Of(set, SetFunction::Field(_)) => {
                Some(format!("{} is {}", field_of(set)?, self.value_or("not set")))
            }
            Formula::Counter(GoalCounter::Created(set), count) => happened(*count, set, "created"),
            Formula::Counter(GoalCounter::Deleted(set, _), count) => {
                happened(*count, set, "deleted")
            }
            Formula::Counter(GoalCounter::Changed(set, Some(_)), count) => {
                Some(format!("{} changed {}", field_of(set)?, counted(*count, "time")))
            }
            Formula::Counter(GoalCounter::Writes(writer), count) => {
                let writer =
                    if writer == "you" { "commands".into() } else { format!("`{writer}`") };
                Some(format!("{writer} made {}", counted(*count, "write")))
            }
            _ => None,
        }
    }

    fn value_or(&self, if_empty: &str) -> String {
        if self.value.is_empty() { if_empty.into() } else { headline(&self.value) }
    }
}

#[cfg(test)]
mod tests {
    use crate::goal::GoalEvaluator;
    use setpoint::{OPENING_SCENE, Run};
    use setpoint_run::RunInternals;

    #[test]
    fn measures_are_told_in_words_with_their_figures() {
        let mut run = Run::new(1);
        run.execute(OPENING_SCENE);
        let before = run.clone();
        run.execute("kubectl scale rs web --replicas=4; kubectl delete service web; sleep 5");
        for (goal, sentence) in [
            (
                "not exists(rs/web) or count(pods where active and owner == rs/web) == field(rs/web .spec.replicas)",
                "There are 4 active pods of ReplicaSet `web`, and `spec.replicas` of ReplicaSet `web` is 4.",
            ),
            (
                "changed(rs/web .spec.replicas) + deleted(service/web) > writes(you)",
                "`spec.replicas` of ReplicaSet `web` changed 1 time, Service `web` was deleted 1 time, and commands made 2 writes.",
            ),
            (
                "exists(rs/web) and exists(configmap/blog -n dns)",
                "ReplicaSet `web` exists, and ConfigMap `blog` in namespace `dns` does not exist.",
            ),
            (
                "exists(pods where ready) and created(pods -l app=web) == 0",
                "There is at least 1 ready pod, and 1 pod with `app=web` was created.",
            ),
            (
                "field(rs/web .spec.minReadySeconds) == 1",
                "`spec.minReadySeconds` of ReplicaSet `web` is not set.",
            ),
            ("count(pods where not ready) == 1", "`count(pods where not ready)` is 0."),
        ] {
            let mut evaluator = GoalEvaluator::parse(goal, "default").unwrap();
            for run in [&before, &run] {
                evaluator.observe(run.cluster(), &|command| unreachable!("no goal runs {command}"));
            }
            assert_eq!(evaluator.figures(run.cluster()).as_deref(), Some(sentence));
        }
    }
}
