//! Playback's controls: back, play, pause, step, skip, speed and the clock.

use leptos::prelude::*;

use crate::executor::JobKind;
use crate::icon::{self, icon};
use crate::text::format_time;
use crate::timeline::{has_skip_button, skip_button};
use crate::ui::Ui;

/// The setting that holds the name of a speed.
const SPEED: &str = "speed";
const SPEEDS: [(&str, f64); 6] =
    [("¼×", 0.25), ("½×", 0.5), ("1×", 1.0), ("2×", 2.0), ("5×", 5.0), ("20×", 20.0)];

#[component]
pub fn PlaybackControls(ui: Ui) -> impl IntoView {
    let Ui { session, playback, .. } = ui;
    let toggle = move |_| if playback.is_playing() { playback.pause() } else { playback.play() };
    let set_speed = move |chosen: &str| {
        if let Some((_, speed)) = SPEEDS.iter().find(|(name, _)| *name == chosen) {
            playback.speed.set(*speed);
        }
    };
    set_speed(&ui.storage.setting(SPEED).unwrap_or_default());
    let choose_speed = move |event| {
        let chosen = event_target_value(&event);
        ui.storage.set_setting(SPEED, &chosen);
        set_speed(&chosen);
    };
    let first_speed = playback.speed.get_untracked();
    let option = |(name, speed)| view! { <option selected=speed == first_speed>{name}</option> };
    let note = move || match (playback.is_playing(), playback.speed_reached.get()) {
        _ if session.is_held.get() => "waits for you".into(),
        _ if session.executor.is_running(JobKind::Seek) => "on its way".into(),
        _ if playback.is_skipping.get() => "skipping".into(),
        (true, Some(hundredths)) => format!("busy: {}.{:02}×", hundredths / 100, hundredths % 100),
        _ if session.snapshot.is_in_past.get() => "in the past".into(),
        (false, _) => "paused".into(),
        _ if playback.is_slowed.get() => "slow motion".into(),
        _ => String::new(),
    };
    let title = move || match playback.speed_reached.get() {
        Some(_) => "Time in the cluster. So much is happening that it runs slower than you chose.",
        None => "Time in the cluster",
    };

    view! {
        <div class="row player" role="group" aria-label="Time">
            <button data-control="rewind" title="Go back to the last thing that happened" on:click=move |_| playback.step_back()>
                {icon(icon::BACK)}
                <span class="roomy">"Back"</span>
            </button>
            <button class="play" class:primary=move || !playback.is_playing() on:click=toggle>
                {move || icon(if playback.is_playing() { icon::PAUSE } else { icon::PLAY })}
                {move || if playback.is_playing() { "Pause" } else { "Play" }}
            </button>
            <button data-control="clock" title="Go to the next thing that happens" on:click=move |_| playback.step()>
                <span class="roomy">"Step"</span>
                {icon(icon::STEP)}
            </button>
            {move || (!has_skip_button(session)).then(|| skip_button(playback))}
            <select data-control="clock" aria-label="Speed" on:change=choose_speed>
                {SPEEDS.map(option)}
            </select>
            <div class="clock" title=title data-clock=move || session.snapshot.now_ms.get().to_string()>
                <span class="mono">{move || format_time(session.snapshot.now_ms.get())}</span>
                <small>{note}</small>
            </div>
        </div>
    }
    .into_any()
}
