//! Warns when work will not be persisted, and offers to save it as a file.

use leptos::prelude::*;

use crate::icon::{self, icon};
use crate::options::Content;
use crate::storage::{Durability, StorageStatus};
use crate::ui::Ui;

/// The setting that holds the last notice that was dismissed.
const DISMISSED: &str = "dismissedNotice";

#[component]
pub fn StorageNotice(ui: Ui) -> impl IntoView {
    let storage = ui.storage;
    // A reader who presses the buttons of a figure does not expect the result to be saved.
    let is_scene = matches!(ui.options.read_value().content, Content::Scene(_));
    let is_figure = move || is_scene && !ui.session.visibility.shows("terminal");
    let dismissed = RwSignal::new(storage.setting(DISMISSED));
    let notice = Memo::new(move |_| {
        let notice = warning(&storage.status.read()).filter(|_| !is_figure());
        notice.filter(|notice| dismissed.read().as_ref() != Some(notice))
    });
    let dismiss = move |_| {
        // A failure to save is shown again on each visit, so its dismissal is not stored.
        let StorageStatus { unsaved, condition, .. } = storage.status.get_untracked();
        let is_lasting = unsaved.is_empty() && condition != Durability::NoPlatform;
        if let Some(notice) = notice.get_untracked().filter(|_| is_lasting) {
            storage.set_setting(DISMISSED, &notice);
        }
        dismissed.set(notice.get_untracked());
        ui.focus_on("[popovertarget=new-menu], [data-work]");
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

/// Returns the warning that the learner must see without opening the dialog.
fn warning(status: &StorageStatus) -> Option<String> {
    let is_temporary = matches!(status.condition, Durability::Safari | Durability::SafariFrame);
    if !status.unsaved.is_empty() || status.condition == Durability::NoPlatform {
        Some(describe_status(status))
    } else if status.unread > 0 {
        Some(unread(status.unread))
    } else {
        (is_temporary && status.has_work).then(|| describe_status(status))
    }
}

/// Where the work is kept, and for how long.
pub fn describe_status(status: &StorageStatus) -> String {
    let unsaved = status.unsaved.join(" and ");
    let is_full = !status.unsaved.is_empty();
    match status.condition {
        Durability::Off => "This site keeps nothing. Your work lasts until the page closes.".into(),
        Durability::Refused => {
            "This browser lets Setpoint keep nothing, so your work ends with the page.".into()
        }
        Durability::NoPlatform => {
            "The learning platform is not answering, so your latest work is not recorded.".into()
        }
        Durability::Platform if is_full => {
            format!("The learning platform holds only 4,096 characters, and has no room for {unsaved}.")
        }
        Durability::Platform => "Your work is kept by the learning platform, and not on this computer.".into(),
        _ if is_full => format!(
            "This browser's storage is full, and has no room for {unsaved}."
        ),
        Durability::Safari => {
            "This browser deletes your work after a week without a visit. A file keeps it.".into()
        }
        Durability::SafariFrame => {
            "In a frame from another site, this browser may delete your work when it quits. A file keeps it.".into()
        }
        Durability::Kept => {
            "Your work is kept in this browser, and on no server. A private window forgets it on closing.".into()
        }
    }
}

pub fn unread(count: usize) -> String {
    format!(
        "Setpoint could not read {count} of the things that it had kept. What it could not read is set aside, and is in the file of your work."
    )
}
