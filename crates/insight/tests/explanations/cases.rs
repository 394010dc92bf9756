//! Runs tables of broken clusters and their diagnoses. The top of `broken-clusters.txt` explains
//! the format.

use setpoint::{OPENING_SCENE, Run};

#[test]
fn each_broken_cluster_gets_the_diagnosis_written_down_for_it() {
    check_all(include_str!("broken-clusters.txt"));
}

#[test]
fn broken_stateful_sets_daemon_sets_and_claims_are_diagnosed() {
    check_all(include_str!("broken-sets.txt"));
}

#[test]
fn each_common_confusion_is_shown_named_revealed_and_fixed() {
    check_all(include_str!("confusions.txt"));
}

#[test]
fn broken_jobs_cron_jobs_and_autoscalers_are_diagnosed() {
    check_all(include_str!("broken-batch.txt"));
}

#[test]
fn a_broken_control_plane_is_diagnosed() {
    check_all(include_str!("broken-control-plane.txt"));
}

#[test]
fn broken_namespaces_quotas_tokens_and_load_balancers_are_diagnosed() {
    check_all(include_str!("broken-housekeeping.txt"));
}

#[test]
fn slow_progress_and_slow_failure_are_told_apart() {
    check_all(include_str!("slow-troubles.txt"));
}

#[test]
fn a_verdict_names_what_it_could_not_take_into_account() {
    check_all(include_str!("not-simulated.txt"));
}

#[test]
fn a_fix_is_offered_only_if_it_works() {
    check_all(include_str!("fixes.txt"));
}

#[test]
fn why_leads_to_the_present_trouble() {
    check_all(include_str!("present-troubles.txt"));
}

fn check_all(table: &str) {
    let cases: Vec<&str> = table.split("\n## ").skip(1).collect();
    let failures: Vec<String> = cases.iter().filter_map(|case| check(case).err()).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "\n{}", failures.join("\n\n"));
}

fn check(case: &str) -> Result<(), String> {
    let mut lines = case.lines().filter(|line| !line.is_empty());
    let title = lines.next().unwrap_or_default();
    let mut run = Run::new(1);
    let mut printed = String::new();
    for line in lines {
        play(&mut run, line, &mut printed).map_err(|got| format!("{title}\n  {line}\n{got}"))?;
    }
    Ok(())
}

fn play(run: &mut Run, line: &str, printed: &mut String) -> Result<(), String> {
    let holds = match line.split_once(' ').unwrap_or((line, "")) {
        ("scene", _) => execute(run, OPENING_SCENE, printed),
        ("!", command) => !execute(run, command, printed),
        ("prints", text) => printed.contains(text),
        ("omits", text) => !printed.contains(text),
        ("fix", text) => {
            let lines =
                printed.lines().skip_while(|line| !line.starts_with("  Fix (Tried on a copy"));
            let commands = Vec::from_iter(lines.skip(1).map(str::trim)).join("\n");
            commands.contains(text) && execute(run, &commands, printed)
        }
        ("reveals", text) => {
            let command = printed.lines().find_map(|line| line.trim().strip_prefix("See it:"));
            let command = command.ok_or("no command is offered")?.to_owned();
            execute(run, &command, printed) && printed.contains(text)
        }
        ("=", expected) => {
            let object = expected.split(' ').next().unwrap_or_default();
            let flag = if object.starts_with("lease/") { " -n kube-system" } else { "" };
            execute(run, &format!("sim diagnose {object}{flag}"), printed)
                && summarize(printed) == expected
        }
        _ => execute(run, line, printed),
    };
    if holds { Ok(()) } else { Err(printed.clone()) }
}

fn execute(run: &mut Run, script: &str, printed: &mut String) -> bool {
    let outcomes = run.execute(script);
    *printed = outcomes.iter().flat_map(|outcome| [&*outcome.stdout, &*outcome.stderr]).collect();
    outcomes.iter().all(|outcome| outcome.status == 0)
}

/// Reduces a printed diagnosis to its object, verdict and codes, as in `pod/web stuck image-pull`.
fn summarize(diagnosis: &str) -> String {
    let head = diagnosis.split(". ").next().unwrap_or_default().replace(':', "").to_lowercase();
    let findings = diagnosis.lines().filter_map(|line| {
        line.strip_prefix("  Cause (").or(line.strip_prefix("  Note ("))?.split(')').next()
    });
    findings.fold(head, |summary, code| summary + " " + code)
}
