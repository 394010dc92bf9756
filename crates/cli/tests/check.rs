//! `setpoint check`, and the proof of a lesson's trial.
#![cfg(test)]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const SETUP: &str = "kubectl create configmap note --from-literal=a=b\n";
const IDLE: &str = "reconciles(\"ConfigMap\");\nfn reconcile(request) {}\n";
const CARELESS: &str =
    "reconciles(\"ConfigMap\");\nfn reconcile(request) { get(request).data.a; }\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[track_caller]
fn expect(folder: &TempDir, args: &str, status: i32, words: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_setpoint"));
    let output = command.args(args.split(' ')).current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(
        output.status.code() == Some(status) && text.contains(words),
        "{}: {text}",
        output.status
    );
}

#[test]
fn a_check_says_whether_the_script_survived_and_saves_what_broke_it() {
    let idle = IDLE.replace('\n', "\r\n");
    let folder = folder(&[
        ("setup.sh", SETUP),
        ("idle.rhai", &format!("\u{feff}{idle}")),
        ("careless.rhai", CARELESS),
    ]);
    let check = |args, status, words| {
        expect(&folder, &format!("check --setup setup.sh {args}"), status, words)
    };
    check("idle.rhai --histories 3", 0, "idle.rhai survived 3 histories.");
    check("idle.rhai --goal exists(configmap/note)", 1, "this does not hold");
    check("careless.rhai --save broken.sh", 1, "It broke down: careless.rhai, line 2");
    expect(&folder, "run broken.sh", 0, "deleted");
    check("idle.rhai --goal exists(gadget/a)", 2, "gadget");
    check("idle.rhai --hazards rain", 2, "the hazards are meddling");
    check("setup.sh", 2, "ends in .rhai");
}

#[test]
fn a_trial_needs_a_start_that_breaks_and_a_solution_that_does_not() {
    let lesson = |start: &str, solution: &str| {
        format!(
            "---\nsetpoint: 1\ntitle: T\npanels: controller-script\n---\n```setup\n{SETUP}```\n\
             ## Mend it\n```file a.rhai\n{start}```\n```trial a.rhai meddling\n```\n\
             ```solution a.rhai\n{solution}```\n"
        )
    };
    let good = lesson(CARELESS, IDLE);
    let bad = lesson(CARELESS, CARELESS);
    let unsolved = good.replace("solution a.rhai", "text");
    let folder = folder(&[("good.md", &good), ("bad.md", &bad), ("unsolved.md", &unsolved)]);
    expect(&folder, "lesson test --seeds 1 --histories 3 good.md", 0, "1 passed");
    expect(&folder, "lesson test --seeds 1 bad.md", 1, "bad.md:14: this breaks the solution");
    expect(&folder, "lesson test unsolved.md", 1, "needs a `solution a.rhai` block");
}
