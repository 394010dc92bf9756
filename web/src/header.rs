//! The bar on top: the name, the way to the lessons, the player, and actions on the run as a whole.

use leptos::prelude::*;

use crate::app::{Ui, matches_media};
use crate::course::{Place, link};
use crate::dialogs::Dialog;
use crate::examples::ExamplesMenu;
use crate::faults::BreakMenu;
use crate::icon::{self, icon};
use crate::options::Theme;
use crate::player::PlayerControls;

#[component]
pub fn Header(ui: Ui, theme: RwSignal<Option<Theme>>) -> impl IntoView {
    let Ui { session, course, .. } = ui;
    let switch_theme = move |_| {
        let system_is_dark = matches_media("(prefers-color-scheme: dark)");
        let is_dark = theme.get_untracked().map_or(system_is_dark, |theme| theme == Theme::Dark);
        theme.set(Some(if is_dark { Theme::Light } else { Theme::Dark }));
    };
    let is_sandbox = move || *course.place.read() == Place::Sandbox;
    let is_free = move || is_sandbox() && !session.is_restricted();
    let has_run = move || *course.place.read() != Place::Catalogue;
    let can_share =
        move || is_free() || matches!(*course.place.read(), Place::Lesson(_) if course.is_whole);
    let places = move || {
        view! {
            <nav class="row places" aria-label="Course">
                {link(ui, Place::Catalogue, "button", "Lessons".into_any())}
                {move || (!is_sandbox()).then(|| link(ui, Place::Sandbox, "button", "Sandbox".into_any()))}
            </nav>
        }
    };

    view! {
        <header class="header">
            <div class="row">
                <h1 class="row brand">{icon(icon::LOGO)} <span class="roomy">"Setpoint"</span></h1>
                {course.is_whole.then(places)}
                <div class="stack" hidden=move || !is_free()><ExamplesMenu ui /></div>
                <small class="tagline clip">"Kubernetes 1.34, simulated"</small>
            </div>
            <div class="stack" hidden=move || !has_run()><PlayerControls ui /></div>
            <div class="row header-actions">
                <div class="stack" data-control="faults" hidden=move || !has_run()><BreakMenu ui /></div>
                <button title="Get a link, or save or load a run" hidden=move || !can_share() on:click=move |_| ui.dialogs.open(Dialog::Share)>
                    {icon(icon::SHARE)}
                    <span class="roomy">"Share"</span>
                </button>
                <button title="Go back to the opening scene" hidden=move || !is_sandbox() on:click=move |_| ui.runs.reset()>
                    {icon(icon::RESET)}
                    <span class="roomy">"Reset"</span>
                </button>
                <button data-theme-switch="" aria-label="Switch light and dark" title="Switch light and dark" on:click=switch_theme>
                    {icon(icon::THEME)}
                </button>
            </div>
        </header>
    }
    .into_any()
}
