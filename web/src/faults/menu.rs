//! "Break something": the menu of faults.

use leptos::prelude::*;
use setpoint::view::Breakage;

use crate::app::Ui;
use crate::menu::menu;
use crate::session::Feedback;
use crate::side::controller_choice;

const MENU: &str = "break-menu";

#[component]
pub fn BreakMenu(ui: Ui) -> impl IntoView {
    let session = ui.session;
    let stories = Memo::new(move |_| {
        let view = session.view.read();
        view.stale_cache_stories(session.focused_workload(&view))
    });
    let general = Memo::new(move |_| session.view.read().breakages());
    let of_controller =
        Memo::new(move |_| session.look(|run| run.breakages_of(&session.controller())));
    let face =
        view! { <span class="break">"Break" <span class="if-wide">" something"</span></span> };
    let items = view! {
        <h2 class="eyebrow">"Watch a story: from 0 replicas to 2"</h2>
        {items(ui, stories)}
        <h2 class="eyebrow">"Break the cluster"</h2>
        {items(ui, general)}
        <h2 class="row"><span class="eyebrow">"Break the"</span> {controller_choice(session, "Controller to break")}</h2>
        {items(ui, of_controller)}
    };
    menu(MENU, "Break something", face.into_any(), items.into_any())
}

fn items(ui: Ui, breakages: Memo<Vec<Breakage>>) -> AnyView {
    let item = move |breakage: Breakage| {
        let (label, summary) = (breakage.label, breakage.summary.clone());
        view! {
            <button
                aria-label=label
                title=breakage.script.clone()
                popovertarget=MENU
                popovertargetaction="hide"
                on:click={
                    let breakage = breakage.clone();
                    move |_| inflict(ui, &breakage)
                }
            >
                {label} <code>{summary}</code>
            </button>
        }
    };
    (move || breakages.get().into_iter().map(item).collect_view()).into_any()
}

fn inflict(Ui { session, player, .. }: Ui, breakage: &Breakage) {
    if breakage.is_story {
        player.play();
        session.scope.show_reconciles();
    }
    session.scope.look_into(Some(breakage.controller.clone()));
    session.scope.open(breakage.panel);
    session.feedback.set(Some(match session.click(&breakage.script) {
        Ok(()) => Feedback::Hint(breakage.hint),
        Err(error) => Feedback::Refused(error),
    }));
}
