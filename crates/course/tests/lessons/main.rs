//! Goals, the lesson format, its player, and what a learner's browser keeps.
#![cfg(test)]

mod bookmark;
mod course;
mod format;
mod goals;
mod judging;
mod player;
mod proof;
mod stored;

use setpoint::lesson::{Error, Lesson};

/// The front matter. It has four lines, so a body begins on line 5 of its file.
const FRONT_MATTER: &str = "---\nsetpoint: 1\ntitle: T\n---\n";
const WEB: &str =
    "```setup\nkubectl create deployment web --image=nginx --replicas=2; sleep 5\n```\n";

fn parse(body: &str) -> Result<Lesson, Vec<Error>> {
    Lesson::parse("test", &format!("{FRONT_MATTER}{body}"))
}

const COURSE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lessons");

fn text_of(lesson: &str) -> String {
    std::fs::read_to_string(format!("{COURSE}/{lesson}.md")).unwrap()
}

fn version_1() -> Lesson {
    Lesson::parse("version-1", include_str!("version-1.md")).unwrap()
}

#[track_caller]
fn assert_one_error(errors: &[Error], start: &str) {
    assert!(matches!(errors, [only] if only.to_string().starts_with(start)), "{start}: {errors:?}");
}
