//! The map's decorations: fences, captions, and notes on what is not drawn.

use leptos::prelude::*;

use super::Stage;
use super::shape::em;
use crate::session::Session;
use crate::signals::follow;
use crate::text::prose;

#[component]
pub fn Fences(stage: Stage) -> impl IntoView {
    // The order in the page never changes, as moving an element would cut its animation short.
    let keys = Memo::new(move |last: Option<&Vec<String>>| {
        let layout = stage.layout.read();
        let mut keys = last.cloned().unwrap_or_default();
        keys.retain(|key| layout.decorations.iter().any(|decoration| decoration.key == *key));
        for decoration in &layout.decorations {
            if !keys.contains(&decoration.key) {
                keys.push(decoration.key.clone());
            }
        }
        keys
    });
    let draw = move |key: String| {
        let item = follow(move || {
            stage.layout.read().decorations.iter().find(|decoration| decoration.key == key).cloned()
        });
        let text = Memo::new(move |_| item.read().text.clone());
        let class = move || {
            let item = item.read();
            let target = if stage.is_dragging_over(item.rect) { "is-target" } else { "" };
            format!("placed {} {target}", item.class)
        };
        view! {
            <div
                class=class
                title=move || text.read().replace('`', "")
                data-fence=move || item.get().fence.map(|(_, selector)| selector)
                style:translate=move || item.read().rect.translate()
                style:width=move || em(item.read().rect.width)
                style:height=move || em(item.read().rect.height)
            >
                <p class="clip">{move || prose(&text.read())}</p>
            </div>
        }
        .into_any()
    };
    view! { <For each=move || keys.get() key=String::clone children=draw /> }.into_any()
}

#[component]
pub fn MapNotes(session: Session) -> impl IntoView {
    let view = session.snapshot.view;
    let not_drawn = Memo::new(move |_| view.read().not_drawn.join(", "));
    view! {
        <div class="vacant" hidden=move || !view.read().lanes.is_empty()>
            <h2>"Nothing is running"</h2>
            <p hidden=move || session.visibility.is_restricted()>
                "Choose something from the New menu, or type"
                <br />
                <code>"kubectl create deployment web --image=nginx --replicas=3"</code>
            </p>
        </div>
        <p class="not-drawn" hidden=move || not_drawn.read().is_empty() || session.has_inspector() && session.visibility.shows("map")>
            <small>{move || format!("In the cluster, but not drawn: {}.", not_drawn.read())}</small>
        </p>
    }
    .into_any()
}
