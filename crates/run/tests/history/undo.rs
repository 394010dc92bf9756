//! An input that replaces a run's future can be undone, both before and after the run is saved.

use setpoint::{Origin, Run, SavedRun};
use setpoint_run::saved::into_scene;
use setpoint_run::{Arrival, RunInternals, TimeMove};
use setpoint_test_driver::in_slices;
use setpoint_viewmodel::timeline::Timeline;

use crate::random_runs::TestRng;
use crate::{click, desired, opening_run, reopened, snapshot};

/// Saved by the first release that kept replaced futures. It is never regenerated.
const WITH_FUTURES: &str = include_str!("version-1-futures.json");

const INPUTS: [fn(&mut Run); 6] = [
    |run| run.add_file("notes.txt", b"text").unwrap(),
    |run| run.close_editor(None),
    |run| run.close_editor(run.draft().map(|draft| draft.text).as_deref()),
    Run::interrupt,
    |run| run.submit("kubectl scale rs web --replicas=1", Origin::Click),
    |run| run.submit("kubectl get pods", Origin::Typed),
];

/// Returns a run with several commands, whose terminal waits for an editor from 10 to 30 seconds.
fn eventful() -> Run {
    let mut run = opening_run();
    run.submit("kubectl edit rs web", Origin::Typed);
    for replicas in [4, 2, 5, 6] {
        run.advance(1000);
        run.submit(&format!("kubectl scale rs web --replicas={replicas}"), Origin::Click);
        run.advance(4000);
    }
    run
}

#[test]
fn every_kind_of_input_that_replaces_a_future_can_be_undone_even_after_a_reload() {
    let original = eventful();
    let end = snapshot(&original);
    for (kind, send_input) in INPUTS.iter().enumerate() {
        let mut run = original.clone();
        run.seek(12_000);
        send_input(&mut run);
        run.advance(2000);
        assert_eq!((run.end_ms(), run.is_in_past()), (14_000, false), "input {kind}");
        for mut run in [reopened(&run), run] {
            run.undo().unwrap();
            assert_eq!(run.now_ms(), 12_000, "input {kind}");
            run.seek(u64::MAX);
            assert_eq!((&snapshot(&run), run.save()), (&end, original.save()), "input {kind}");
        }
    }
}

#[test]
fn futures_that_replaced_each_other_return_in_turn() {
    for seed in 0..4 {
        let mut rng = TestRng(seed);
        let mut run = eventful();
        let mut replaced = Vec::new();
        while replaced.len() < 6 {
            let before = run.clone();
            run.seek(10_000 + rng.below(run.end_ms() - 10_000));
            INPUTS[rng.below(6) as usize](&mut run);
            if run.is_in_past() {
                run = before;
                continue;
            }
            run.advance(1 + rng.below(9000));
            replaced.push(before);
        }
        while let Some(before) = replaced.pop() {
            if rng.below(3) == 0 {
                run = reopened(&run);
            }
            run.undo().unwrap();
            run.seek(u64::MAX);
            assert_eq!(
                (snapshot(&run), run.save()),
                (snapshot(&before), before.save()),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_thousand_futures_inside_one_another_are_saved_and_opened() {
    let mut run = Run::new(1);
    run.advance(2000);
    for ms in (1000..2000).rev() {
        run.seek(ms);
        run.submit(&format!("echo {ms}"), Origin::Click);
    }
    let mut run = reopened(&run);
    for ms in 1000..2000 {
        assert_eq!(run.undo(), Some(format!("echo {ms}")));
        run.seek(u64::MAX);
    }
    assert_eq!((run.can_undo(), run.end_ms()), (false, 2000));
}

#[test]
fn a_script_that_had_to_wait_for_the_terminal_gives_back_all_that_it_replaced() {
    let mut run = opening_run();
    run.submit("sleep 20", Origin::Typed);
    run.advance(5000);
    click(&mut run, "kubectl scale rs web --replicas=5");
    let end = snapshot(&run);
    run.seek(12_000);
    run.execute("kubectl get pods");
    for mut run in [reopened(&run), run] {
        assert_eq!(run.undo().unwrap(), "kubectl get pods");
        run.seek(u64::MAX);
        assert_eq!(snapshot(&run), end);
    }
}

#[test]
fn a_future_is_played_again_in_slices() {
    let mut run = eventful();
    run.seek(12_000);
    run.interrupt();
    let (Arrival { run, description }, slices) = in_slices(TimeMove::Undo.task(&reopened(&run)));
    assert!(slices > 100, "{slices}");
    assert_eq!(description.unwrap(), "Ctrl-C. What it had replaced lies ahead again.");
    assert_eq!(Timeline::of(&run, None).commands_ahead, 3);
}

#[test]
fn undo_takes_back_a_file_without_the_command_before_it() {
    let mut run = opening_run();
    click(&mut run, "kubectl scale rs web --replicas=5");
    run.add_file("a.yaml", b"first").unwrap();
    run.add_file("a.yaml", b"second").unwrap();
    assert_eq!(run.undo().unwrap(), "saving the file `a.yaml`");
    assert_eq!((Vec::from_iter(run.files()), desired(&run)), (vec![("a.yaml", "first")], 5));
}

#[test]
fn a_ctrl_c_that_replaced_nothing_is_undone_with_its_command() {
    let mut run = opening_run();
    run.submit("sleep 600", Origin::Typed);
    run.interrupt();
    assert_eq!(run.undo().unwrap(), "sleep 600");
}

#[test]
fn work_is_anything_beyond_the_scene() {
    let mut run = opening_run();
    run.seek(5000);
    assert!(!run.has_work());
    run.add_file("a.yaml", b"text").unwrap();
    run.advance(1000);
    run.seek(0);
    assert!(run.has_work() && reopened(&run).has_work() && !run.until_now().has_work());
}

#[test]
fn a_run_that_is_made_a_scene_has_no_work_and_nothing_to_undo() {
    let scene = into_scene(eventful().save()).replay().finish().unwrap().run;
    let mut run = reopened(&scene);
    assert!(!run.has_work() && !run.can_undo());
    click(&mut run, "kubectl scale rs web --replicas=1");
    assert!(run.has_work() && run.undo().is_some() && !run.can_undo());
}

#[test]
fn futures_saved_in_version_1_still_return() {
    let mut run = SavedRun::parse(WITH_FUTURES).unwrap().replay().finish().unwrap().run;
    assert_eq!((run.now_ms(), desired(&run)), (4000, 3));
    for (undone, replicas) in
        [("saving the file `notes.txt`", 1), ("kubectl scale rs web --replicas=1", 5)]
    {
        run.seek(u64::MAX);
        assert_eq!(run.undo().unwrap(), undone);
        run.seek(u64::MAX);
        assert_eq!(desired(&run), replicas);
    }
}
