//! What `js/element/shared-clock.js` needs of a lab, to keep its clock in step with others.

use leptos::prelude::*;
use setpoint::Run;
use setpoint_run::RunInternals;
use setpoint_run::state::Moment;
use setpoint_run::task::Task;
use wasm_bindgen::prelude::*;

use super::lab::Lab;
use crate::executor::on_done;
use crate::options::{ClockState, Report};
use crate::session::Replacement;
use crate::signals::set_if_changed;
use crate::ui::Ui;

pub(super) fn report_changes(ui: Ui) {
    let Ui { session, playback, .. } = ui;
    Effect::new(move || {
        ui.report(Report::Clock(ClockState {
            now: session.snapshot.now_ms.get(),
            is_playing: playback.is_playing(),
            speed: playback.speed.get(),
            run: session.snapshot.run_generation.get(),
        }));
    });
}

#[wasm_bindgen]
impl Lab {
    #[wasm_bindgen(js_name = limitTime)]
    pub fn limit_time(&self, ms: f64) {
        self.simulator.ui.playback.limit_ms.set_value(ms as u64);
    }

    #[wasm_bindgen(js_name = setPlayback)]
    pub fn set_playback(&self, is_playing: bool, speed: f64) {
        let playback = self.simulator.ui.playback;
        set_if_changed(playback.speed, speed);
        match (untrack(|| playback.is_playing()), is_playing) {
            (false, true) => playback.play(),
            (true, false) => playback.pause(),
            _ => {}
        }
    }

    /// Goes to this time, even if the run has not been that far yet.
    #[wasm_bindgen(js_name = goTo)]
    pub fn go_to(&self, ms: f64) {
        let session = self.simulator.ui.session;
        let ms = ms as u64;
        let task = Task::new(async move |pacer| {
            let mut run = session.engine.with_run(Run::clone);
            match ms.checked_sub(run.now_ms()) {
                Some(0) => return on_done(|| {}),
                Some(ahead) => run.advance_paced(ahead, pacer).await,
                None => run.seek_paced(Moment::end_of(ms), pacer).await,
            }
            on_done(move || session.replace(run, Replacement::HostCommands))
        });
        session.executor.start_task(task, on_done(|| {}));
    }

    #[wasm_bindgen(js_name = resetRun)]
    pub fn reset_run(&self) {
        self.simulator.ui.reset_run();
    }
}
