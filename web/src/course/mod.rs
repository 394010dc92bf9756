//! The course around the simulator: where the learner is, and how far they have come.

mod catalogue;
mod desk;
mod library;
mod place;
mod progress;
mod welcome;

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use setpoint::lesson::{Error, Lesson, Progress};

use crate::app::Ui;
use crate::interpreter::is_missing_for;
use crate::options::{Content, Options, Report};
use crate::session::Feedback;
use crate::storage::{Storage, keys};
use library::Library;
pub use place::Place;

#[derive(Clone, Copy)]
pub struct Course {
    /// The catalogue and the editor are on offer, and not just one lesson or scene.
    pub is_whole: bool,
    pub place: RwSignal<Place>,
    pub library: Library,
    pub progress: RwSignal<Progress>,
    storage: Storage,
    /// The lesson that is first shown is not to be carried on with, as after a crash.
    pub starts_fresh: StoredValue<bool>,
    /// The next heading to be drawn takes the focus, since what the learner pressed is gone.
    pub wants_focus: StoredValue<bool>,
}

impl Course {
    pub fn new(options: &Options, storage: Storage, starts_fresh: bool) -> Course {
        Course {
            is_whole: options.content == Content::Course,
            place: RwSignal::default(),
            library: Library::new(options.assets.clone()),
            progress: RwSignal::new(progress::stored(storage)),
            storage,
            starts_fresh: StoredValue::new(starts_fresh),
            wants_focus: StoredValue::new(false),
        }
    }

    /// The lesson on the screen, if it is one that the site holds.
    pub fn lesson_name(self) -> Option<String> {
        match self.place.get_untracked() {
            Place::Lesson(name) => Some(name),
            _ => None,
        }
    }

    /// Whether the lesson on the screen is only a preview.
    pub fn is_at_desk(self) -> bool {
        *self.place.read_untracked() == Place::Desk
    }

    /// For a heading that takes the focus if the learner has just come to it.
    pub fn heading(self) -> NodeRef<leptos::html::H2> {
        let heading = NodeRef::<leptos::html::H2>::new();
        heading.on_load(move |element| {
            if self.wants_focus.try_update_value(std::mem::take) == Some(true) {
                _ = element.focus();
            }
        });
        heading
    }
}

impl Ui {
    /// Shows what the host asked for.
    pub fn begin(self) {
        self.follow_lessons();
        self.follow_scripts();
        self.course.follow_progress();
        match self.options.with_value(|options| options.content.clone()) {
            Content::Lesson(name) => self.enter(Place::Lesson(name)),
            Content::LessonText(_) => self.enter(Place::Lesson(String::new())),
            Content::Course => self.enter(self.last_place().unwrap_or(Place::Welcome)),
            Content::Scene(script) if is_missing_for(&script) => self.set_scene_when_able(),
            Content::Scene(_) | Content::Sandbox => {}
        }
        // An effect first runs once the view is in the page.
        Effect::new(move |was_ready: Option<bool>| {
            if was_ready == Some(true) {
                return true;
            }
            let is_ready = self.course.lesson_name().is_none() || self.tutor.is_open();
            if is_ready {
                untrack(|| self.report(Report::Ready));
            }
            is_ready
        });
    }

    /// Moves to another part of the course, if there are others, and tells the host.
    pub fn go(self, place: Place) {
        if self.course.is_whole && *self.course.place.read_untracked() != place {
            self.enter(place.clone());
            self.report(Report::Moved(place.fragment()));
            if !self.options.read_value().is_page {
                self.storage.store().set_for_tab(keys::TAB_PLACE, Some(&place.fragment()));
            }
        }
    }

    /// Where an element was before a reload. The page has its address for that.
    fn last_place(self) -> Option<Place> {
        let fragment = self.storage.store().get_for_tab(keys::TAB_PLACE)?;
        Place::named(&fragment).filter(|_| !self.course.starts_fresh.get_value())
    }

    /// Loads the lesson on the screen again, as after a failed download.
    pub fn reload_lesson(self) {
        if let Some(name) = self.course.lesson_name() {
            self.enter(Place::Lesson(name));
        }
    }

    fn enter(self, place: Place) {
        let course = self.course;
        self.dialogs.close();
        self.save_lesson_run();
        self.move_bench(&place);
        self.tutor.close();
        match (course.place.read_untracked().shows_sandbox(), place.shows_sandbox()) {
            (true, false) => self.park_sandbox(),
            (false, true) => self.unpark_sandbox(),
            _ => {}
        }
        course.place.set(place.clone());
        if !place.shows_sandbox() {
            self.player.pause();
            self.session.start("");
        }
        let only = |names: &str| Some(names.split_whitespace().map(String::from).collect());
        match &place {
            Place::Sandbox | Place::Catalogue => self.reveal(None, None),
            Place::Welcome => self.reveal(only("stage ladder"), only("scale kill")),
            Place::Lesson(_) | Place::Desk => self.reveal(only(""), only("")),
        }
        if course.is_whole && place != Place::Sandbox {
            course.library.want_catalogue(self);
        }
        if let Place::Lesson(name) = place {
            self.fetch_lesson(name);
        }
    }

    fn fetch_lesson(self, name: String) {
        self.tutor.wait();
        if let Content::LessonText(text) =
            self.options.with_value(|options| options.content.clone())
        {
            let lesson = own_lesson(&text).map_err(|errors| mistakes("The lesson", &errors));
            let is_hosts =
                self.storage.with(|entries| entries.get(keys::PROGRESS_IS_HOSTS)).is_some();
            if let Some(lesson) = lesson.as_ref().ok().filter(|_| !is_hosts) {
                // This lab's progress is for this lesson, whatever that was called then.
                self.course.change_progress(|progress| progress.adopt(&lesson.name));
            }
            return self.teach_when_able(&text, lesson);
        }
        let wanted = name.clone();
        let arrive = move |text: Result<String, String>| {
            if self.course.lesson_name().as_ref() == Some(&name) {
                let text =
                    text.map_err(|it| format!("The lesson \"{name}\" could not be loaded: {it}"));
                let parse = |text: String| {
                    Lesson::parse(&name, &text).map_err(|it| mistakes(&format!("{name}.md"), &it))
                };
                self.teach_when_able(&text.clone().unwrap_or_default(), text.and_then(parse));
            }
        };
        self.course.library.lesson(&wanted, Box::new(arrive));
    }

    fn set_scene_when_able(self) {
        let set = move |loaded: Result<(), String>| match loaded {
            Ok(()) => self.session.reset(),
            Err(reason) => {
                self.session.tell(Feedback::Refused(reason.clone()));
                self.report(Report::Error(reason));
            }
        };
        self.session.interpreter.load_if(true, Box::new(set));
    }

    /// A lesson whose text names a script waits for the interpreter.
    fn teach_when_able(self, text: &str, lesson: Result<Lesson, String>) {
        let name = self.course.lesson_name();
        let teach = move |loaded: Result<(), String>| {
            if self.course.lesson_name() == name {
                self.teach(loaded.and(lesson));
            }
        };
        self.session.interpreter.load_if(is_missing_for(text), Box::new(teach));
    }

    /// Opens a lesson at the step where the learner left it.
    fn teach(self, lesson: Result<Lesson, String>) {
        match lesson {
            Ok(lesson) => self.resume_lesson(lesson),
            Err(reason) => {
                self.reveal(Some(Vec::new()), Some(Vec::new()));
                self.tutor.fail(reason.clone());
                self.report(Report::Error(reason));
            }
        }
    }
}

/// What the place shows besides the stage and a lesson.
pub fn page(ui: Ui) -> Option<AnyView> {
    let place = ui.course.place.get();
    untrack(|| match place {
        Place::Welcome => Some(welcome::welcome(ui)),
        Place::Catalogue => Some(catalogue::catalogue(ui)),
        Place::Desk => Some(desk::desk(ui)),
        Place::Sandbox | Place::Lesson(_) => None,
    })
}

/// A real link, so that it can be copied or opened in a new tab.
pub fn link(ui: Ui, place: Place, class: &'static str, face: AnyView) -> AnyView {
    let (href, here) = (place.fragment(), place.clone());
    let follow = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            visit(ui, place.clone());
        }
    };
    let current = move || (*ui.course.place.read() == here).then_some("page");
    view! { <a class=class href=href aria-current=current on:click=follow>{face}</a> }.into_any()
}

/// Goes there at the learner's own wish, and takes the focus along.
pub fn visit(ui: Ui, place: Place) {
    let is_sandbox = place == Place::Sandbox;
    ui.course.wants_focus.set_value(!is_sandbox);
    ui.course.starts_fresh.set_value(false);
    ui.go(place);
    // The sandbox has no heading.
    if is_sandbox {
        ui.focus_on(".play");
    }
}

/// A lesson without a file is named by its id, or else after its title. Its host hears that name.
fn own_lesson(text: &str) -> Result<Lesson, Vec<Error>> {
    let mut lesson = Lesson::parse("lesson", text)?;
    let title = lesson.title.to_ascii_lowercase();
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    if let Some(name) = lesson.id.clone().or((!slug.is_empty()).then_some(slug)) {
        lesson.name = name;
    }
    Ok(lesson)
}

fn mistakes(subject: &str, errors: &[Error]) -> String {
    let lines: String = errors.iter().map(|error| format!("\n{error}")).collect();
    format!("{subject} cannot be read.{lines}")
}
