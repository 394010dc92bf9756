//! The simulator inside a `<setpoint-lab>`.

use std::rc::Rc;

use leptos::prelude::*;
use setpoint::lesson::{CONTROLS, PANELS, Progress};
use setpoint::{Chore, Opened, Origin, Pacer, Run, SavedRun};
use wasm_bindgen::prelude::*;
use web_sys::Node;

use super::Host;
use crate::api::{outcomes_of, plain, script_in};
use crate::mount::{Simulator, mount};
use crate::options::{Content, Options, Report};
use crate::session::{Feedback, Sequel, Session, sequel};
use crate::signals::set_if_changed;

/// All that a figure in an article shows, unless it asks for more.
const SCENE_PANELS: &str = "stage";
const SCENE_CONTROLS: &str = "scale kill ready traffic rollout suspend";

#[wasm_bindgen]
extern "C" {
    /// What the element's attributes ask for.
    pub type Settings;

    #[wasm_bindgen(method, getter)]
    fn kind(this: &Settings) -> String;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Settings) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn text(this: &Settings) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn panels(this: &Settings) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn controls(this: &Settings) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn seed(this: &Settings) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    fn autoplay(this: &Settings) -> Option<bool>;

    /// The two ends of a promise.
    #[derive(Clone)]
    pub type Reply;

    #[wasm_bindgen(method)]
    fn resolve(this: &Reply, answer: JsValue);
    #[wasm_bindgen(method)]
    fn reject(this: &Reply, error: JsValue);
}

#[wasm_bindgen]
pub struct Lab {
    simulator: Simulator,
}

#[wasm_bindgen]
impl Lab {
    #[wasm_bindgen(constructor)]
    pub fn new(place: &Node, settings: &Settings, host: &Host) -> Result<Lab, JsValue> {
        let listener = host.clone();
        let options = Options {
            assets: host.assets(),
            on_report: Some(Rc::new(move |report| listener.tell(report))),
            ..options_of(settings).map_err(refusal)?
        };
        let is_scene = matches!(options.content, Content::Scene(_));
        let simulator = mount(place, options, host.store())?;
        simulator.offer_embedding_from(host.site());
        let ui = simulator.ui;
        if let Some(mistake) = ui.session.with_run(first_failure).filter(|_| is_scene) {
            ui.session.tell(Feedback::Refused(mistake.clone()));
            ui.report(Report::Error(mistake));
        }
        Ok(Lab { simulator })
    }

    pub fn run(&self, script: &JsValue, reply: &Reply) -> Result<(), JsError> {
        let (session, script) = (self.session(), script_in(script)?);
        let ui = self.simulator.ui;
        let given = script.clone();
        ui.when_restored(Box::new(move || ui.prepare_for_hosts_script(&given)));
        self.answer_with(reply, async move |pacer| {
            if session.is_held.get_untracked() {
                return Err(JsError::new(
                    "The cluster stands still until the learner has answered.",
                ));
            }
            let mut run = session.with_run(Run::clone);
            let outcomes = outcomes_of(run.execute_paced(&script, pacer).await)?;
            let show = move || {
                session.drive(|shown| *shown = run);
                session.show();
            };
            Ok((outcomes, sequel(show)))
        });
        Ok(())
    }

    /// Replies once all that was asked before is done.
    pub fn settle(&self, reply: &Reply) {
        self.answer_with(reply, async |_| Ok((JsValue::UNDEFINED, sequel(|| {}))));
    }

    pub fn state(&self) -> Result<JsValue, JsError> {
        plain(&self.session().with_run(Run::view))
    }

    #[wasm_bindgen(js_name = saveRun)]
    pub fn save_run(&self) -> Result<String, JsError> {
        let saved = self.session().with_run(Run::save);
        saved.to_fragment().or_else(|_| saved.to_json()).map_err(refusal)
    }

    #[wasm_bindgen(js_name = openRun)]
    pub fn open_run(&self, saved: &str, reply: &Reply) -> Result<(), JsError> {
        let ui = self.simulator.ui;
        self.open(SavedRun::parse(saved).map_err(refusal)?, reply, move |run| {
            ui.take_hosts_run(run)
        });
        Ok(())
    }

    /// Makes a saved run the scene that the lab starts from, and that Reset goes back to.
    #[wasm_bindgen(js_name = openScene)]
    pub fn open_scene(&self, saved: &str, reply: &Reply) -> Result<(), JsError> {
        let session = self.session();
        let scene = SavedRun::parse(saved).map_err(refusal)?.into_scene();
        self.open(scene, reply, move |run| {
            session.saved_opening.set_value(Some(run.clone()));
            // The reader's own run may have been restored meanwhile.
            if !session.with_run(Run::has_work) {
                session.replace(run);
            }
        });
        Ok(())
    }

    fn open(&self, saved: SavedRun, reply: &Reply, arrive: impl FnOnce(Run) + 'static) {
        let session = self.session();
        let mut replay = saved.replay();
        self.answer_with(reply, async move |pacer| {
            while !replay.proceed(&mut || true).map_err(refusal)? {
                pacer.pause(replay.reached_ms()).await;
            }
            let Opened { run, departure, .. } = replay.finish().map_err(refusal)?;
            let show = move || {
                arrive(run);
                if let Some(departure) = departure {
                    let lead = "Restored, with a difference. ";
                    session.tell(Feedback::Note(lead, departure.to_string()));
                }
            };
            Ok((JsValue::UNDEFINED, sequel(show)))
        });
    }

    #[wasm_bindgen(js_name = checkProgress)]
    pub fn check_progress(&self, progress: &str) -> Result<(), JsError> {
        Progress::parse(progress).map(drop).map_err(refusal)
    }

    #[wasm_bindgen(js_name = setSeen)]
    pub fn set_seen(&self, is_seen: bool) {
        set_if_changed(self.simulator.ui.player.is_seen, is_seen);
    }

    /// `work` gives the answer, and what to do on the screen before it is sent.
    fn answer_with(
        &self,
        reply: &Reply,
        work: impl AsyncFnOnce(&Pacer) -> Result<(JsValue, Sequel), JsError> + 'static,
    ) {
        let (reply, refusal) = (reply.clone(), reply.clone());
        let chore = Chore::new(async move |pacer| match work(pacer).await {
            Err(error) => sequel(move || reply.reject(error.into())),
            Ok((answer, show)) => sequel(move || {
                show();
                reply.resolve(answer);
            }),
        });
        let if_stopped =
            move || refusal.reject(JsError::new("It was stopped, and changed nothing.").into());
        let ui = self.simulator.ui;
        ui.when_restored(Box::new(move || ui.session.chores.add(chore, Box::new(if_stopped))));
    }

    fn session(&self) -> Session {
        self.simulator.ui.session
    }
}

fn options_of(settings: &Settings) -> Result<Options, String> {
    let text = settings.text().map(|bytes| setpoint::decode(&bytes)).transpose()?;
    let content = match (settings.kind().as_str(), text) {
        ("scene", text) => Content::Scene(text.unwrap_or_default()),
        // It is empty until `openScene` has played the run.
        ("saved-run", _) => Content::Scene(String::new()),
        ("lesson", Some(text)) => Content::LessonText(text),
        ("lesson", None) => Content::Lesson(settings.name().unwrap_or_default()),
        ("course", _) => Content::Course,
        _ => Content::Sandbox,
    };
    let for_scene = |names: &str| matches!(content, Content::Scene(_)).then(|| names.to_owned());
    let panels = settings.panels().or(for_scene(SCENE_PANELS));
    let controls = settings.controls().or(for_scene(SCENE_CONTROLS));
    Ok(Options {
        content,
        panels: names_in("panels", panels, PANELS)?,
        controls: names_in("controls", controls, CONTROLS)?,
        seed: settings.seed(),
        autoplay: settings.autoplay(),
        ..Options::default()
    })
}

fn names_in(
    attribute: &str,
    list: Option<String>,
    known: &[&str],
) -> Result<Option<Vec<String>>, String> {
    let Some(list) = list.map(|list| list.replace(',', " ")) else { return Ok(None) };
    let mut names = Vec::new();
    for name in list.split_whitespace() {
        match name {
            "all" => names.extend(known.iter().map(|name| name.to_string())),
            _ if known.contains(&name) => names.push(name.to_owned()),
            _ => {
                let known = known.join(", ");
                return Err(format!("In {attribute}, \"{name}\" is not one of: {known}, all."));
            }
        }
    }
    Ok(Some(names))
}

/// A figure has no terminal in which its author would see it.
fn first_failure(run: &Run) -> Option<String> {
    let mut scene = run.transcript().filter(|entry| entry.origin == Origin::Scene);
    let failed = scene.find(|entry| entry.status.is_some_and(|status| status != 0))?;
    let command = failed.command.lines().next().unwrap_or_default();
    let said = [failed.stderr.trim(), &failed.notices.join(" ")].join(" ");
    Some(format!("The scene's command `{command}` failed. {}", said.trim()))
}

fn refusal(reason: String) -> JsError {
    JsError::new(&reason)
}
