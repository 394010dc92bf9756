//! Input at and beyond the limits of docs/reference/limits.md.

mod cases;
mod documented;

use setpoint::lesson::Lesson;
use setpoint::{Origin, Run, SavedRun};
use setpoint_run::RunInternals;

#[test]
fn each_excess_is_refused_in_words_that_name_the_limit() {
    cases::check_all(|script| {
        let outcomes = Run::new(1).execute(script).into_iter();
        outcomes.map(|outcome| outcome.stdout + &outcome.stderr).collect()
    });
}

#[test]
fn a_huge_input_is_refused_at_every_entry_point() {
    let huge = "a".repeat(100 << 20);
    assert!(Run::new(1).execute(&huge)[0].stderr.contains("limit of 4 MiB"));
    assert!(Run::new(1).hints_on(&huge)[0].text.contains("3 MiB"));
    assert!(SavedRun::parse(&huge).unwrap_err().contains("neither a saved"));
    assert!(Lesson::parse("huge", &huge).unwrap_err()[0].message.contains("256 KiB"));
    assert!(Run::new(1).add_file("huge", huge.as_bytes()).unwrap_err().contains("32 MiB"));
}

#[test]
fn markdown_of_any_depth_is_read_or_refused() {
    let template = setpoint::lesson::template("deep");
    for opener in ["> ", "- ", "*", "**a *", "[", "[a](", "[[", "1. "] {
        let nested = |times| {
            Lesson::parse("deep", &format!("{template}\n### Explain\n\n{}a", opener.repeat(times)))
        };
        assert!(nested(20_000).unwrap_err()[0].message.contains("4000 characters"), "{opener}");
        assert_eq!(nested(3900 / opener.len()).err(), None, "{opener}");
    }
}

#[test]
fn a_saved_run_that_asks_for_endless_work_opens_in_slices_and_so_can_be_cancelled() {
    for line in
        ["while true; do sim diagnose; done", "while true; do sim nodes 9; sim nodes 1; done"]
    {
        let mut run = Run::new(1);
        run.execute("kubectl run crashing --image=busybox -- false");
        run.execute("echo placeholder");
        let script = format!("{line}\\n").repeat(1000);
        let json = run.save().to_json().unwrap().replace("echo placeholder", &script);
        let mut replay = SavedRun::parse(&json).unwrap().replay();
        assert!((0..40).all(|_| replay.proceed(&mut || true) == Ok(false)), "{line}");
    }
}

#[test]
fn endless_work_just_past_the_end_of_a_saved_run_does_not_hold_up_its_opening() {
    let mut run = Run::new(1);
    run.execute("kubectl run crashing --image=busybox -- false");
    let endless = "while true; do sim diagnose; done\n".repeat(1000);
    run.submit(&format!("sleep 1\n{endless}"), Origin::Typed);
    let json = run.save().to_json().unwrap();
    let open = |json: &str| SavedRun::parse(json).unwrap().replay().finish().unwrap();
    assert_eq!(open(&json).departure, None);
    // A replay that diverges from the saved run looks ahead for a matching state.
    assert!(
        open(&json.replace("kubectl run", "kubectl run b --image=nginx; kubectl run"))
            .departure
            .is_some()
    );
}

#[test]
fn a_paragraph_is_limited_in_characters_whatever_its_alphabet() {
    let template = setpoint::lesson::template("long");
    let parse = |letters| {
        Lesson::parse("long", &format!("{template}\n### Explain\n\n{}", "я".repeat(letters)))
    };
    assert_eq!(parse(4000).err(), None);
    assert!(parse(4001).unwrap_err()[0].message.contains("4000 characters"));
}
