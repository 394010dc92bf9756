//! The bar on top: the name, the player, and actions on the run as a whole.

use leptos::prelude::*;

use crate::app::{Ui, matches_media};
use crate::dialogs::Dialog;
use crate::examples::ExamplesMenu;
use crate::faults::BreakMenu;
use crate::icon::{self, icon};
use crate::options::Theme;
use crate::player::PlayerControls;

#[component]
pub fn Header(ui: Ui, theme: RwSignal<Option<Theme>>) -> impl IntoView {
    let switch_theme = move |_| {
        let system_is_dark = matches_media("(prefers-color-scheme: dark)");
        let is_dark = theme.get_untracked().map_or(system_is_dark, |theme| theme == Theme::Dark);
        theme.set(Some(if is_dark { Theme::Light } else { Theme::Dark }));
    };

    view! {
        <header class="header">
            <div class="row">
                <h1 class="row brand">{icon(icon::LOGO)} <span class="roomy">"Setpoint"</span></h1>
                <ExamplesMenu ui />
                <small class="tagline clip">"Kubernetes 1.34, simulated"</small>
            </div>
            <PlayerControls ui />
            <div class="row header-actions">
                <BreakMenu ui />
                <button title="Get a link, or save or load a run" on:click=move |_| ui.dialogs.open(Dialog::Share)>
                    {icon(icon::SHARE)}
                    <span class="roomy">"Share"</span>
                </button>
                <button title="Go back to the opening scene" on:click=move |_| ui.runs.reset()>
                    {icon(icon::RESET)}
                    <span class="roomy">"Reset"</span>
                </button>
                <button aria-label="Switch light and dark" title="Switch light and dark" on:click=switch_theme>
                    {icon(icon::THEME)}
                </button>
            </div>
        </header>
    }
    .into_any()
}
