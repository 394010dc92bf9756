//! Puts the lessons in the site, with their catalogue.
//!
//! The catalogue is what `setpoint lesson catalogue` prints, as a test checks. It is built here
//! from the files' front matter, so that building the site does not also compile the engine for
//! this machine.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::files::{list_files, read_text, write};
use crate::workspace::Workspace;

pub fn publish(workspace: &Workspace, site: &Path) -> Result<()> {
    let files = read_markdown_files(&workspace.root.join("lessons"))?;
    for (name, text) in &files {
        write(&site.join(format!("lessons/{name}.md")), text)?;
    }
    write(&site.join("lessons/catalogue.json"), catalogue(&files).to_string())
}

/// Reads each Markdown file, and returns its name without the extension, and its text.
fn read_markdown_files(folder: &Path) -> Result<Vec<(String, String)>> {
    let names = list_files(folder)?;
    let stems = names.iter().filter_map(|name| name.strip_suffix(".md"));
    stems.map(|stem| Ok((stem.into(), read_text(&folder.join(format!("{stem}.md")))?))).collect()
}

/// Whether the Markdown file of this name, without its extension, is a lesson.
pub fn is_lesson(name: &str) -> bool {
    !matches!(name, "glossary" | "README")
}

pub fn title(text: &str) -> Option<&str> {
    front_matter_value(text, "title")
}

/// The key by which lessons sort into the order of the course.
pub fn course_order(text: &str) -> impl Ord + use<> {
    let (number, title) = track(text);
    (number, title.to_owned(), front_matter_number(text, "order").unwrap_or(0))
}

fn catalogue(files: &[(String, String)]) -> Value {
    let mut lessons: Vec<_> = files.iter().filter(|(name, _)| is_lesson(name)).collect();
    lessons.sort_by_key(|(name, text)| (course_order(text), name));
    let entry = |(name, text): &(String, String)| {
        let (number_of_track, title_of_track) = track(text);
        json!({
            "name": name,
            "title": title(text).unwrap_or_default(),
            "summary": front_matter_value(text, "summary").unwrap_or_default(),
            "track": { "number": number_of_track, "title": title_of_track },
            "minutes": front_matter_number(text, "minutes").unwrap_or(5),
            "steps": count_steps(text),
        })
    };
    json!({ "setpointCatalogue": 1, "lessons": Value::from_iter(lessons.into_iter().map(entry)) })
}

fn front_matter_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut front_matter = text.lines().skip(1).take_while(|line| line.trim() != "---");
    let value = front_matter.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let unquote = |quote| {
        value.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    };
    unquote('"').or(unquote('\'')).or(Some(value))
}

fn front_matter_number(text: &str, key: &str) -> Option<u32> {
    front_matter_value(text, key)?.parse().ok()
}

fn track(text: &str) -> (u32, &str) {
    let track = front_matter_value(text, "track").and_then(|track| track.split_once(' '));
    let track = track.and_then(|(number, title)| Some((number.parse().ok()?, title.trim())));
    track.unwrap_or((100, "More lessons"))
}

fn count_steps(text: &str) -> usize {
    let outside_fences = text.split("\n```").step_by(2);
    outside_fences.map(|part| part.matches("\n## ").count()).sum()
}

#[cfg(test)]
mod tests {
    use setpoint::lesson::{Catalogue, Lesson};

    use super::*;

    #[test]
    fn the_skimmed_catalogue_is_the_one_that_the_engine_makes() {
        let files =
            read_markdown_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lessons"))
                .unwrap();
        let lessons = files.iter().filter(|(name, _)| is_lesson(name));
        let lessons: Vec<_> =
            lessons.map(|(name, text)| Lesson::parse(name, text).unwrap()).collect();
        assert!(!lessons.is_empty());
        assert_eq!(Catalogue::parse(&catalogue(&files).to_string()), Ok(Catalogue::of(&lessons)));
    }

    #[test]
    fn a_readme_is_not_listed_as_a_lesson() {
        assert_eq!(catalogue(&[("README".into(), "# Lessons".into())])["lessons"], json!([]));
    }
}
