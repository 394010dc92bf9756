//! Makes a failing history short enough to read.

use crate::{Failure, History};

/// Drops every line without which the same rule still breaks.
pub fn shrink(
    mut history: History,
    mut failure: Failure,
    judge: impl Fn(&History) -> Result<(), Failure>,
) -> Failure {
    let mut length = usize::MAX;
    while history.storm.len() < length {
        length = history.storm.len();
        for place in (0..length).rev() {
            for form in without(&history, place) {
                if let Err(again) = judge(&form)
                    && again.breach.rule == failure.breach.rule
                {
                    (history, failure) = (form, again);
                    break;
                }
            }
        }
    }
    failure
}

/// Without the line's pause too, and then with all other lines at their old times.
fn without(history: &History, place: usize) -> Vec<History> {
    let mut hurried = history.clone();
    let dropped = hurried.storm.remove(place);
    let mut forms = vec![hurried.clone()];
    if let Some(before) = place.checked_sub(1) {
        hurried.storm[before].pause_ms += dropped.pause_ms;
        forms.push(hurried);
    }
    forms
}
