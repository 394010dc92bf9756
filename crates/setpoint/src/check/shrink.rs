//! Ways to make a history simpler. Each has fewer steps, or a plainer one, so shrinking ends.

use super::history::{Act, History, Step};

/// Long enough for a person to see what one command did before the next.
const PLAIN_PAUSE_MS: u64 = 5000;

/// The boldest first.
pub(super) fn simpler_forms(History(steps): &History) -> Vec<History> {
    let (mut forms, acts) = (Vec::new(), steps.len().saturating_sub(1));
    let mut offer = |form: Vec<Step>| {
        let form = History(form);
        if form.0 != *steps && !forms.contains(&form) {
            forms.push(form);
        }
    };
    for count in [acts / 2, 2, 1].into_iter().filter(|count| (1..=acts).contains(count)) {
        for first in 0..=acts - count {
            let mut form = steps.clone();
            let skipped_ms: u64 = form.drain(first..first + count).map(|it| it.pause_ms).sum();
            if count == 1 {
                offer(form.clone());
            }
            form[first].pause_ms += skipped_ms;
            offer(form);
        }
    }
    for (place, step) in steps.iter().enumerate() {
        for plainer in
            [Step { pause_ms: PLAIN_PAUSE_MS, ..*step }, Step { act: plain(step.act), ..*step }]
        {
            let mut form = steps.clone();
            form[place] = plainer;
            offer(form);
        }
    }
    forms
}

fn plain(act: Act) -> Act {
    match act {
        Act::Lag { seconds, .. } => Act::Lag { seconds, one_by_one: false },
        Act::Fail { .. } => Act::Fail { percent: 100 },
        Act::Lose { .. } => Act::Lose { percent: 100 },
        Act::Restart { .. } => Act::Restart { after_writes: 0 },
        other => other,
    }
}
