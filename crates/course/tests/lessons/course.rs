//! Properties of every lesson in the course. The CLI's tests run `setpoint lesson test` on each as
//! well.

use setpoint::lesson::{Lesson, Phase, Player};
use setpoint::{Origin, Run};
use setpoint_course::lesson::LessonStep;

use crate::{COURSE, text_of};

fn lessons() -> Vec<Lesson> {
    let files = std::fs::read_dir(COURSE).unwrap().map(|file| file.unwrap().path());
    let names = files.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned());
    let names = names.filter(|name| name != "glossary");
    names.map(|name| Lesson::parse(&name, &text_of(&name)).unwrap()).collect()
}

#[test]
fn each_incident_lists_two_cheats_and_another_right_answer() {
    let mut incidents = lessons();
    incidents.retain(|lesson| lesson.name.starts_with("incident-"));
    assert!(incidents.len() >= 9);
    for lesson in incidents {
        let (cheats, others) = lesson.steps[0].count_cheats_and_other_solutions();
        assert!(cheats >= 2 && others >= 1, "{}", lesson.name);
    }
}

/// With `LESSON_SEEDS=N`, this plays all lessons N times, and not just a few once.
#[test]
fn a_learner_who_only_looks_around_is_never_told_of_a_mismatch() {
    let seeds = std::env::var("LESSON_SEEDS").ok().map(|count| count.parse::<u32>().unwrap());
    let mut lessons = lessons();
    let few = ["thermostat", "labels", "stale-cache", "statefulsets", "incident-new-port"];
    lessons.retain(|lesson| seeds.is_some() || few.contains(&lesson.name.as_str()));
    // Lessons with a trial need the script interpreter, which these tests do not install.
    lessons.retain(|lesson| lesson.steps.iter().all(|step| step.trial.is_none()));
    for seed in 1..=seeds.unwrap_or(1) {
        lessons.iter().for_each(|lesson| play_looking_around(lesson, seed));
    }
}

fn play_looking_around(lesson: &Lesson, seed: u32) {
    let pause_ms = [1500, 300, 7000, 25_000][seed as usize % 4];
    let (mut player, mut run) = Player::start(lesson.clone(), seed);
    loop {
        player.answer(0, &mut run);
        look_around(&mut player, &mut run, pause_ms);
        if let Some(solution) = player.step().solution.clone() {
            run.submit(&solution.text, Origin::Typed);
        }
        look_around(&mut player, &mut run, pause_ms);
        while player.standing().phase == Phase::Working {
            run.advance(1000);
            player.observe(&run);
            assert_no_mismatch(&player, &run);
        }
        assert!(player.standing().is_explained);
        // The page pauses the clock before a step that asks what time will bring.
        let next = lesson.steps.get(player.standing().step + 1);
        look_around(
            &mut player,
            &mut run,
            if next.is_some_and(LessonStep::predicts_without_action) { 0 } else { pause_ms },
        );
        if !player.next(&mut run) {
            return;
        }
    }
}

fn look_around(player: &mut Player, run: &mut Run, pause_ms: u64) {
    let note = format!("kubectl create configmap note-{}", run.transcript().len());
    run.submit(&format!("kubectl get pods; {note}"), Origin::Click);
    run.advance(pause_ms);
    player.observe(run);
    player.look_ahead(run);
    assert_no_mismatch(player, run);
}

#[track_caller]
fn assert_no_mismatch(player: &Player, run: &Run) {
    let standing = player.standing();
    let context = format!("{}, seed {}: {}", player.lesson().name, run.seed(), player.step().title);
    assert_eq!((standing.mismatch, standing.mistakes), (None, Vec::new()), "{context}");
    assert!(run.now_ms() < 3_600_000, "{context}");
}
