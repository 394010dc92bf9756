//! The top bar: the name, the links to the course, playback, and actions on the whole run.

mod new_menu;
mod playback_controls;

use leptos::prelude::*;

use crate::browser::matches_media;
use crate::course::CourseRoute;
use crate::dialogs::Dialog;
use crate::faults::BreakMenu;
use crate::icon::{self, icon};
use crate::link::link;
use crate::storage_notice::StorageNotice;
use crate::ui::Ui;
use new_menu::new_menu;
use playback_controls::PlaybackControls;

/// The setting that holds `light` or `dark`. Without it, the system's choice applies.
pub const THEME: &str = "theme";

#[component]
pub fn Header(ui: Ui, theme: RwSignal<Option<String>>) -> impl IntoView {
    let Ui { session, course, .. } = ui;
    let switch_theme = move || {
        let system_is_dark = matches_media("(prefers-color-scheme: dark)");
        let is_dark = theme.get_untracked().map_or(system_is_dark, |theme| theme == "dark");
        let chosen = if is_dark { "light" } else { "dark" };
        ui.storage.set_setting(THEME, chosen);
        theme.set(Some(chosen.into()));
    };
    let is_sandbox = move || *course.route.read() == CourseRoute::Sandbox;
    let is_unrestricted = Memo::new(move |_| is_sandbox() && !session.visibility.is_restricted());
    let has_run = move || *course.route.read() != CourseRoute::Catalogue;
    let can_break = Memo::new(move |_| has_run() && session.visibility.offers("faults"));
    let can_share = move || {
        is_unrestricted.get()
            || matches!(*course.route.read(), CourseRoute::Lesson(_) if course.is_full_course)
    };
    // An embedded lab hides the "Your work" button until there is some work.
    let shows_work = move || ui.options.read_value().is_page || ui.storage.status.read().has_work;
    let nav_links = move || {
        view! {
            <div class="row places" role=ui.landmark("navigation") aria-label="Course">
                {link(ui, CourseRoute::Catalogue, "button", "Lessons".into_any())}
                {move || (!is_sandbox()).then(|| link(ui, CourseRoute::Sandbox, "button", "Sandbox".into_any()))}
            </div>
        }
    };

    let logo = view! { {icon(icon::LOGO)} <span class="roomy">"Setpoint"</span> };
    let brand = match ui.options.read_value().is_page {
        true => view! { <h1 class="row brand">{logo}</h1> }.into_any(),
        false => view! { <p class="row brand">{logo}</p> }.into_any(),
    };

    view! {
        <div class="header" role=ui.landmark("banner")>
            <div class="row">
                {brand}
                {course.is_full_course.then(nav_links)}
                <small class="tagline clip">"Kubernetes 1.34, simulated"</small>
            </div>
            <div class="stack" hidden=move || !has_run()><PlaybackControls ui /></div>
            <div class="row header-actions">
                {move || is_unrestricted.get().then(|| new_menu(ui, Box::new(switch_theme)))}
                <div class="stack" data-control="faults">{move || can_break.get().then(|| view! { <BreakMenu ui /> })}</div>
                <button data-share="" title="Get a link, or save or load a run" hidden=move || !can_share() on:click=move |_| ui.dialogs.open(Dialog::Share)>
                    {icon(icon::SHARE)}
                    <span class="roomy">"Share"</span>
                </button>
                <button data-work="" aria-label="Your work" title="Your work: kept runs, and a file of it all" hidden=move || is_unrestricted.get() || !shows_work() on:click=move |_| ui.dialogs.open(Dialog::Work)>
                    {icon(icon::FOLDER)}
                </button>
                <button title="Go back to the opening scene" hidden=move || is_unrestricted.get() || !is_sandbox() on:click=move |_| ui.reset_run()>
                    {icon(icon::RESET)}
                    <span class="roomy">"Reset"</span>
                </button>
                <button data-theme-switch="" aria-label="Switch light and dark" title="Switch light and dark" hidden=move || is_unrestricted.get() on:click=move |_| switch_theme()>
                    {icon(icon::THEME)}
                </button>
            </div>
            <StorageNotice ui />
        </div>
    }
    .into_any()
}
