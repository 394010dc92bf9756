//! The list of a course's lessons, which a page loads before any of them.

use setpoint_api::{Value, json, map};

use super::{Lesson, Track, check_name};

const VERSION: i64 = 1;

/// The lessons of a course.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Catalogue {
    /// The lessons, in the order in which they are meant to be taken.
    pub lessons: Vec<Entry>,
}

/// What a catalogue says of one [`Lesson`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// As [`Lesson::name`].
    pub name: String,
    /// As [`Lesson::title`].
    pub title: String,
    /// As [`Lesson::summary`].
    pub summary: String,
    /// As [`Lesson::track`].
    pub track: Track,
    /// As [`Lesson::minutes`].
    pub minutes: u32,
    /// How many steps it has.
    pub steps: usize,
}

impl Catalogue {
    /// Lists the lessons by track, then by their order, then by name.
    pub fn of(lessons: &[Lesson]) -> Catalogue {
        let mut lessons = Vec::from_iter(lessons);
        lessons.sort_by_key(|lesson| (&lesson.track, lesson.order, &lesson.name));
        let entry = |lesson: &Lesson| Entry {
            name: lesson.name.clone(),
            title: lesson.title.clone(),
            summary: lesson.summary.clone(),
            track: lesson.track.clone(),
            minutes: lesson.minutes,
            steps: lesson.steps.len(),
        };
        Catalogue { lessons: lessons.into_iter().map(entry).collect() }
    }

    /// Returns the text of `catalogue.json`.
    pub fn to_json(&self) -> String {
        let entry = |entry: &Entry| {
            map! {
                "name" => entry.name.as_str(),
                "title" => entry.title.as_str(),
                "summary" => entry.summary.as_str(),
                "track" => map! { "number" => i64::from(entry.track.number), "title" => entry.track.title.as_str() },
                "minutes" => i64::from(entry.minutes),
                "steps" => entry.steps as i64,
            }
        };
        let lessons = Value::from_iter(self.lessons.iter().map(entry));
        json::pretty(&map! { "setpointCatalogue" => VERSION, "lessons" => lessons })
    }

    /// Parses the output of [`Catalogue::to_json`].
    ///
    /// # Errors
    /// If the text is something else, or comes from a later Setpoint.
    pub fn parse(text: &str) -> Result<Catalogue, String> {
        let root = json::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|reason| format!("the catalogue is not JSON: {reason}"))?;
        if root["setpointCatalogue"].as_int() != Some(VERSION) {
            return Err(format!("this is not a catalogue of lessons in version {VERSION}"));
        }
        let number = |value: &Value| u32::try_from(value.int()).unwrap_or(0);
        let entry = |value: &Value| {
            check_name(value["name"].str())?;
            let track = &value["track"];
            Ok(Entry {
                name: value["name"].str().into(),
                title: value["title"].str().into(),
                summary: value["summary"].str().into(),
                track: Track {
                    number: number(&track["number"]),
                    title: track["title"].str().into(),
                },
                minutes: number(&value["minutes"]),
                steps: number(&value["steps"]) as usize,
            })
        };
        let lessons: Result<_, String> = root["lessons"].items().iter().map(entry).collect();
        Ok(Catalogue { lessons: lessons? })
    }

    /// Each track with its lessons.
    #[doc(hidden)]
    pub fn tracks(&self) -> Vec<(&Track, &[Entry])> {
        let tracks = self.lessons.chunk_by(|one, other| one.track == other.track);
        tracks.map(|lessons| (&lessons[0].track, lessons)).collect()
    }

    /// Returns the lesson with this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.lessons.iter().find(|entry| entry.name == name)
    }

    /// Returns the lesson that follows the named one.
    #[doc(hidden)]
    pub fn after(&self, name: &str) -> Option<&Entry> {
        self.lessons.iter().skip_while(|entry| entry.name != name).nth(1)
    }
}
