//! What the stage and the ladder show at one moment, and how that has changed, in words.

use setpoint::view::{Ladder, Pod, Status, Tone};

/// More pods than this are told by their figures alone.
const MOST_PODS: usize = 12;
/// More changes than this are counted, and not listed.
const MOST_LISTED: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    /// `None` if they are not shown, or too many.
    pods: Option<Vec<Pod>>,
    figures: String,
    requests: &'static str,
    /// Only the start of a verdict, as the rest may count down.
    verdict: String,
}

impl Picture {
    /// Takes each part if it is on the screen.
    pub fn of(pods: Option<&[Pod]>, ladder: Option<&Ladder>, status: Option<&Status>) -> Picture {
        let outcome = status.filter(|it| matches!(it.tone, Tone::Good | Tone::Bad));
        Picture {
            pods: pods.filter(|it| it.len() <= MOST_PODS).map(<[Pod]>::to_vec),
            figures: ladder.map(figures).unwrap_or_default(),
            requests: match ladder.and_then(|it| it.requests.value) {
                None => "",
                Some(0) => "Every request fails.",
                Some(100) => "Every request is answered.",
                Some(_) => "Some requests of the last 10 seconds failed.",
            },
            verdict: outcome.map(|it| format!("{}. {}", it.word, it.lead)).unwrap_or_default(),
        }
    }

    pub fn news_since(&self, told: &Picture) -> String {
        let mut news = match (&self.pods, &told.pods) {
            (Some(now), Some(before)) => changes(now, before),
            _ => Vec::new(),
        };
        let parts = [
            (self.figures.as_str(), told.figures.as_str()),
            (self.requests, told.requests),
            (&self.verdict, &told.verdict),
        ];
        news.extend(parts.iter().filter(|(now, before)| now != before).map(|it| it.0.to_owned()));
        news.join(" ")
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

fn changes(now: &[Pod], before: &[Pod]) -> Vec<String> {
    let gone = before.iter().filter(|old| now.iter().all(|pod| pod.id != old.id));
    let mut sentences: Vec<String> = gone.map(|it| format!("Pod {} is gone.", it.name)).collect();
    let (gone, mut new) = (sentences.len(), 0);
    for pod in now {
        let old = before.iter().find(|old| old.id == pod.id);
        new += usize::from(old.is_none());
        sentences.extend(change(pod, old));
    }
    if sentences.len() <= MOST_LISTED {
        return sentences;
    }
    let counts = [(gone, "gone"), (new, "new"), (sentences.len() - gone - new, "changed")];
    let counts = counts.iter().filter(|it| it.0 > 0).map(|(count, how)| format!("{count} {how}"));
    vec![format!("Of the pods, {}.", counts.collect::<Vec<_>>().join(", "))]
}

fn change(pod: &Pod, old: Option<&Pod>) -> Option<String> {
    let fresh = |fact: fn(&Pod) -> &Option<String>| {
        fact(pod).as_ref().filter(|it| old.is_none_or(|old| fact(old).as_ref() != Some(it)))
    };
    let mut details = String::new();
    details.extend(fresh(|it| &it.ip).map(|ip| format!(", at {ip}")));
    let adopter = fresh(|it| &it.owner).filter(|_| old.is_some());
    details.extend(adopter.map(|owner| format!(", and now belongs to {owner}")));
    details.extend(fresh(|it| &it.note).map(|note| format!(": {note}")));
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

    use super::*;

    fn news_after(script: &str) -> String {
        let mut run = Run::new(1);
        let mut after = |script: &str| {
            run.execute(&format!("{script}\nsleep 40"));
            let view = run.view();
            Picture::of(Some(&view.pods), Some(&view.workloads[0].summary.ladder), None)
        };
        let before = after(OPENING_SCENE);
        after(script).news_since(&before).trim().to_owned()
    }

    #[test]
    fn a_few_changes_are_listed_and_many_are_counted() {
        assert_eq!(news_after("true"), "");
        let few = news_after("kubectl scale rs web --replicas=2");
        assert!(few.starts_with("Pod web-") && few.contains(" is gone. Pods: 2 desired"), "{few}");
        let many = news_after("kubectl scale rs web --replicas=9");
        assert!(many.starts_with("Of the pods, 6 new. Pods: 9 desired"), "{many}");
        let crowd = news_after("kubectl scale rs web --replicas=20");
        assert!(crowd.starts_with("Pods: 20 desired"), "{crowd}");
    }
}
