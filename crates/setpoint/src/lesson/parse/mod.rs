//! From Markdown to a lesson or a glossary. Reading goes on after a mistake, to report them all.

mod blocks;
mod inline;
mod outline;
mod step;
mod trial;

use super::stage::one_of;
use super::{Error, File, Glossary, Lesson, Stage, Target, Term, Track, check_name};
use outline::{Outline, Piece, Setting};

const KEYS: [&str; 7] = ["id", "title", "summary", "track", "order", "minutes", "incident"];
const MOST_STEPS: usize = 100;

/// What is gathered on the way through a file.
#[derive(Default)]
struct Reader {
    errors: Vec<Error>,
    links: Vec<(u32, Target)>,
    files: Vec<File>,
}

impl Reader {
    fn complain(&mut self, line: u32, message: impl Into<String>) {
        self.errors.push(Error::new(line, message));
    }

    fn accept<T>(&mut self, line: u32, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.complain(line, message)).ok()
    }

    fn finish<T>(mut self, result: T) -> Result<T, Vec<Error>> {
        self.errors.sort();
        if self.errors.is_empty() { Ok(result) } else { Err(self.errors) }
    }
}

impl Lesson {
    /// Reads a lesson's file. For bytes, call [`decode`](crate::decode) first.
    ///
    /// # Errors
    /// All that is wrong with it, in the order of the file.
    pub fn parse(name: &str, text: &str) -> Result<Lesson, Vec<Error>> {
        let Outline { settings, preface, sections } = Outline::of(text).map_err(|it| vec![it])?;
        let mut reader = Reader::default();
        reader.accept(1, check_name(name));
        let mut lesson = Lesson {
            name: name.into(),
            track: Track { number: 100, title: "More lessons".into() },
            minutes: 5,
            ..Lesson::default()
        };
        let mut stage = Stage::default();
        for setting in &settings {
            reader.accept(setting.line, apply(setting, &mut lesson, &mut stage));
        }
        if lesson.title.is_empty() {
            reader.complain(1, "the front matter needs a `title`");
        }
        if !(1..=MOST_STEPS).contains(&sections.len()) {
            let rule = format!("a lesson has 1 to {MOST_STEPS} steps, each under a `## heading`");
            reader.complain(1, rule);
        }
        let mut step = reader.preface(preface, stage);
        for section in sections {
            let whole = reader.step(section, step);
            step = super::Step { stage: whole.stage.clone(), ..Default::default() };
            lesson.steps.push(whole);
        }
        reader.finish(lesson)
    }
}

fn apply(setting: &Setting, lesson: &mut Lesson, stage: &mut Stage) -> Result<(), String> {
    let Setting { key, value, .. } = setting;
    let number = || value.parse().map_err(|_| format!("`{key}` is a whole number, not `{value}`"));
    match key.as_str() {
        "id" => {
            check_name(value)
                .map_err(|reason| format!("`id` is written as a name is: {reason}"))?;
            lesson.id = Some(value.clone());
        }
        "title" => lesson.title = value.clone(),
        "summary" => lesson.summary = value.clone(),
        "order" => lesson.order = number()?,
        "minutes" => lesson.minutes = number()?,
        "incident" => lesson.is_incident = one_of(value, "value", &["true", "false"])? == "true",
        "track" => {
            let track = value.split_once(' ').and_then(|(number, title)| {
                Some(Track { number: number.parse().ok()?, title: title.trim().into() })
            });
            lesson.track = track.ok_or("a track is a number and a title, as in `1 The loop`")?;
        }
        _ => {
            one_of(key, "setting", &[&KEYS[..], &Stage::KEYS].concat())?;
            // Here they take the place of the usual ones.
            match key.as_str() {
                "panels" => stage.panels.clear(),
                "controls" => stage.controls.clear(),
                _ => {}
            }
            stage.set(key, value)?;
        }
    }
    Ok(())
}

impl Glossary {
    /// Reads a glossary's file. A line `Also: one, another` under a heading gives aliases.
    ///
    /// # Errors
    /// All that is wrong with it, in the order of the file.
    pub fn parse(text: &str) -> Result<Glossary, Vec<Error>> {
        let outline = Outline::of(text).map_err(|it| vec![it])?;
        let (mut reader, mut glossary) = (Reader::default(), Glossary::default());
        for setting in &outline.settings {
            reader.complain(setting.line, "a glossary has no settings but `setpoint`");
        }
        for mut section in outline.sections {
            let mut aliases = Vec::new();
            section.pieces.retain(|piece| {
                let Piece::Line(_, text) = piece else { return true };
                let Some(list) = text.strip_prefix("Also:") else { return true };
                aliases.extend(list.split(',').map(|alias| alias.trim().to_owned()));
                false
            });
            if glossary.terms.iter().any(|it| it.name.eq_ignore_ascii_case(&section.title)) {
                reader.complain(section.line, format!("`{}` is explained twice", section.title));
            }
            for part in &section.parts {
                reader.complain(part.line, "a term has no `###` parts");
            }
            let text = reader.blocks(section.pieces);
            glossary.terms.push(Term { name: section.title, aliases, text });
        }
        for (line, target) in std::mem::take(&mut reader.links) {
            if let Target::Term(term) = target
                && glossary.get(&term).is_none()
            {
                reader.complain(line, format!("the glossary has no term `{term}`"));
            }
        }
        reader.finish(glossary)
    }
}
