//! The stored formats of progress and of the catalogue.

use setpoint::lesson::{Catalogue, Lesson, Player};
use setpoint_course::lesson::CourseProgress;

use crate::version_1;

const PROGRESS: &str = include_str!("version-1.progress");

#[test]
fn progress_of_version_1_is_read_and_written_alike() {
    let progress = CourseProgress::parse(PROGRESS).unwrap();
    let begun = progress.of("labels").unwrap();
    let done = progress.of("version-1").unwrap();
    assert_eq!((begun.step, begun.is_complete, begun.score), (2, false, Some(50)));
    assert_eq!((done.step, done.is_complete), (0, true));
    assert_eq!(progress.to_string(), PROGRESS.trim());
}

#[test]
fn only_the_first_answer_counts() {
    let mut progress = CourseProgress::default();
    for choice in [0, 1] {
        let (mut player, mut run) = Player::resume(version_1(), 1, 1);
        player.answer(choice, &mut run);
        run.advance(3000);
        player.observe(&run);
        assert_eq!(progress.record(&player), choice == 0);
    }
    assert_eq!(progress.to_string(), "setpoint-1 version-1:1:-w");
}

#[test]
fn importing_loses_nothing() {
    let mut progress = CourseProgress::parse("setpoint-1 labels:1*:w services:3:").unwrap();
    progress.merge(&CourseProgress::parse(PROGRESS).unwrap());
    assert_eq!(progress.to_string(), "setpoint-1 labels:2*:ww services:3: version-1:0*:-wr");
}

#[test]
fn progress_that_is_not_understood_is_refused() {
    for (text, reason) in [
        ("{}", "not saved progress"),
        ("setpoint-2 a:0:", "version 2"),
        ("setpoint-1 a:0: b:x:", "entry 2"),
        ("setpoint-1 <b>:0:", "entry 1"),
    ] {
        assert!(CourseProgress::parse(text).unwrap_err().contains(reason), "{text}");
    }
}

#[test]
fn progress_in_the_whole_course_fits_scorm() {
    let mut text = "setpoint-1".to_owned();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../lessons")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if let Ok(lesson) = Lesson::parse(name, &std::fs::read_to_string(&path).unwrap()) {
            let steps = lesson.steps.len();
            text += &format!(" {name}:{steps}*:{}", "r".repeat(steps));
        }
    }
    let length = CourseProgress::parse(&text).unwrap().to_string().len();
    assert!((100..4096).contains(&length), "{length}");
}

#[test]
fn a_catalogue_of_version_1_is_read_and_written_alike() {
    let catalogue = Catalogue::parse(include_str!("version-1.catalogue.json")).unwrap();
    assert_eq!(catalogue, Catalogue::of(&[version_1()]));
    assert_eq!(Catalogue::parse(&catalogue.to_json()), Ok(catalogue));
}

#[test]
fn a_catalogue_goes_by_track_and_then_by_order() {
    let lesson = |name: &str, settings: &str| {
        Lesson::parse(name, &format!("---\nsetpoint: 1\ntitle: T\n{settings}\n---\n## S")).unwrap()
    };
    let catalogue = Catalogue::of(&[
        lesson("a", "track: 10 Last"),
        lesson("b", "track: 2 First\norder: 2"),
        lesson("c", "track: 2 First\norder: 1"),
    ]);
    assert_eq!(Vec::from_iter(catalogue.tracks().iter().map(|(_, all)| all.len())), [2, 1]);
    let after = |name| catalogue.after(name).map(|entry| entry.name.as_str());
    assert_eq!([after("c"), after("b"), after("a")], [Some("b"), Some("a"), None]);
}
