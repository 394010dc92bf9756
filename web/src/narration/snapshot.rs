//! A snapshot of what the stage and the ladder show, and a description of how two snapshots differ.

use setpoint_insight::tone::Tone;
use setpoint_viewmodel::view::{Ladder, PodView, VerdictView};

/// With more pods than this, only the counts are announced.
const MAX_PODS: usize = 12;
/// More changes than this are counted, and not listed.
const MAX_LISTED: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub struct StageSnapshot {
    /// `None` if the pods are not shown, or are too many.
    pods: Option<Vec<PodView>>,
    figures: String,
    requests: &'static str,
    /// Only the start of a verdict, as the rest may count down.
    verdict: String,
}

impl StageSnapshot {
    /// Each argument is `None` if that part is not on screen.
    pub fn of(
        pods: Option<&[PodView]>,
        ladder: Option<&Ladder>,
        status: Option<&VerdictView>,
    ) -> StageSnapshot {
        let outcome = status.filter(|status| matches!(status.tone, Tone::Good | Tone::Bad));
        StageSnapshot {
            pods: pods.filter(|pods| pods.len() <= MAX_PODS).map(<[PodView]>::to_vec),
            figures: ladder.map(figures).unwrap_or_default(),
            requests: match ladder.and_then(|ladder| ladder.requests.value) {
                None => "",
                Some(0) => "Every request fails.",
                Some(100) => "Every request is answered.",
                Some(_) => "Some requests of the last 10 seconds failed.",
            },
            verdict: outcome
                .map(|status| format!("{}. {}", status.word, status.lead))
                .unwrap_or_default(),
        }
    }

    pub fn describe_changes_since(&self, announced: &StageSnapshot) -> String {
        let mut sentences = match (&self.pods, &announced.pods) {
            (Some(now), Some(before)) => changes(now, before),
            _ => Vec::new(),
        };
        let parts = [
            (self.figures.as_str(), announced.figures.as_str()),
            (self.requests, announced.requests),
            (&self.verdict, &announced.verdict),
        ];
        sentences.extend(
            parts.iter().filter(|(now, before)| now != before).map(|(now, _)| (*now).to_owned()),
        );
        sentences.join(" ")
    }
}

fn figures(ladder: &Ladder) -> String {
    let rungs = [
        (&ladder.desired, "desired"),
        (&ladder.counted, "counted"),
        (&ladder.running, "running"),
        (&ladder.ready, "ready"),
        (&ladder.endpoints, "serving"),
    ];
    let known = rungs.iter().filter_map(|(rung, name)| Some(format!("{} {name}", rung.value?)));
    match known.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        figures => format!("Pods: {figures}."),
    }
}

fn changes(now: &[PodView], before: &[PodView]) -> Vec<String> {
    let gone = before.iter().filter(|old| now.iter().all(|pod| pod.id != old.id));
    let mut sentences: Vec<String> = gone.map(|pod| format!("Pod {} is gone.", pod.name)).collect();
    let gone = sentences.len();
    let mut new = 0;
    for pod in now {
        let old = before.iter().find(|old| old.id == pod.id);
        new += usize::from(old.is_none());
        sentences.extend(change(pod, old));
    }
    if sentences.len() <= MAX_LISTED {
        return sentences;
    }
    let counts = [(gone, "gone"), (new, "new"), (sentences.len() - gone - new, "changed")];
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{count} {how}"));
    vec![format!("Of the pods, {}.", counts.collect::<Vec<_>>().join(", "))]
}

fn change(pod: &PodView, old: Option<&PodView>) -> Option<String> {
    let changed = |field: fn(&PodView) -> &Option<String>| {
        field(pod).as_ref().filter(|value| old.is_none_or(|old| field(old).as_ref() != Some(value)))
    };
    let mut details = String::new();
    details.extend(changed(|pod| &pod.ip).map(|ip| format!(", at {ip}")));
    let adopter = changed(|pod| &pod.owner).filter(|_| old.is_some());
    details.extend(adopter.map(|owner| format!(", and now belongs to {owner}")));
    details.extend(changed(|pod| &pod.note).map(|note| format!(": {note}")));
    let lead = match old {
        None => "New pod",
        Some(old) if old.state == pod.state && details.is_empty() => return None,
        Some(_) => "Pod",
    };
    Some(format!("{lead} {} is {}{details}.", pod.name, pod.state))
}

#[cfg(test)]
mod tests {
    use setpoint::{OPENING_SCENE, Run};
    use setpoint_viewmodel::view::View;

    use super::*;

    fn description_after(script: &str) -> String {
        let mut run = Run::new(1);
        let mut after = |script: &str| {
            run.execute(&format!("{script}\nsleep 40"));
            let view = View::of(&run);
            StageSnapshot::of(Some(&view.pods), Some(&view.workloads[0].summary.ladder), None)
        };
        let before = after(OPENING_SCENE);
        after(script).describe_changes_since(&before).trim().to_owned()
    }

    #[test]
    fn a_few_changes_are_listed_and_many_are_counted() {
        assert_eq!(description_after("true"), "");
        let few = description_after("kubectl scale rs web --replicas=2");
        assert!(few.starts_with("Pod web-") && few.contains(" is gone. Pods: 2 desired"), "{few}");
        let many = description_after("kubectl scale rs web --replicas=9");
        assert!(many.starts_with("Of the pods, 6 new. Pods: 9 desired"), "{many}");
        let crowd = description_after("kubectl scale rs web --replicas=20");
        assert!(crowd.starts_with("Pods: 20 desired"), "{crowd}");
    }
}
