//! Says so when work will not last, and offers it as a file.

use leptos::prelude::*;

use super::{Condition, Status};
use crate::app::Ui;
use crate::icon::{self, icon};
use crate::options::Content;

/// The setting that holds the last notice that was dismissed.
const DISMISSED: &str = "dismissedNotice";

#[component]
pub fn StorageNotice(ui: Ui) -> impl IntoView {
    let storage = ui.storage;
    // Whoever presses a figure's buttons does not expect that to be kept.
    let is_scene = matches!(ui.options.read_value().content, Content::Scene(_));
    let is_figure = move || is_scene && !ui.session.shows("terminal");
    let dismissed = RwSignal::new(storage.setting(DISMISSED));
    let notice = Memo::new(move |_| {
        let notice = warning(&storage.status.read()).filter(|_| !is_figure());
        notice.filter(|notice| dismissed.read().as_ref() != Some(notice))
    });
    let dismiss = move |_| {
        // A failure to save is news again at each visit.
        let Status { unsaved, condition, .. } = storage.status.get_untracked();
        let is_lasting = unsaved.is_empty() && condition != Condition::NoPlatform;
        if let Some(notice) = notice.get_untracked().filter(|_| is_lasting) {
            storage.set_setting(DISMISSED, &notice);
        }
        dismissed.set(notice.get_untracked());
        ui.focus_on("[data-work]");
    };
    let draw = move |notice: String| {
        view! {
            <div class="row message wait storage-notice" role="alert" data-storage-notice="">
                <p class="grow">{notice}</p>
                <button class="small" on:click=move |_| ui.save_work()>"Save my work"</button>
                <button class="bare" aria-label="Dismiss the warning" on:click=dismiss>{icon(icon::CLOSE)}</button>
            </div>
        }
    };
    move || notice.get().map(draw)
}

/// What the learner must be told without asking.
fn warning(status: &Status) -> Option<String> {
    let is_temporary = matches!(status.condition, Condition::Safari | Condition::SafariFrame);
    if !status.unsaved.is_empty() || status.condition == Condition::NoPlatform {
        Some(account(status))
    } else if status.unread > 0 {
        Some(unread(status.unread))
    } else {
        (is_temporary && status.has_work).then(|| account(status))
    }
}

/// Where the work is kept, and for how long.
pub fn account(status: &Status) -> String {
    let unsaved = status.unsaved.join(" and ");
    let is_full = !status.unsaved.is_empty();
    match status.condition {
        Condition::Off => "This site keeps nothing. Your work lasts until the page closes.".into(),
        Condition::Refused => {
            "This browser lets Setpoint keep nothing, so your work ends with the page.".into()
        }
        Condition::NoPlatform => {
            "The learning platform is not answering, so your latest work is not recorded.".into()
        }
        Condition::Platform if is_full => {
            format!("The learning platform holds only 4,096 characters, and has no room for {unsaved}.")
        }
        Condition::Platform => "Your work is kept by the learning platform, and not on this computer.".into(),
        _ if is_full => format!(
            "This browser's storage is full, and has no room for {unsaved}."
        ),
        Condition::Safari => {
            "This browser deletes your work after a week without a visit. A file keeps it.".into()
        }
        Condition::SafariFrame => {
            "In a frame from another site, this browser may delete your work when it quits. A file keeps it.".into()
        }
        Condition::Kept => {
            "Your work is kept in this browser, and on no server. A private window forgets it on closing.".into()
        }
    }
}

pub fn unread(count: usize) -> String {
    format!(
        "Setpoint could not read {count} of the things that it had kept. What it could not read is set aside, and is in the file of your work."
    )
}
