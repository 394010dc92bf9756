//! What must hold after any commands and faults.

use std::collections::BTreeSet;

use setpoint::Run;
use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint::why::Question;

use crate::random::Commands;
use crate::stdout;

const MINUTE_MS: u64 = 60_000;

/// `SETPOINT_SEEDS=1000` makes a sweep of it.
fn random_runs() -> impl Iterator<Item = (Run, String)> {
    let seeds = std::env::var("SETPOINT_SEEDS").map_or(30, |count| count.parse().unwrap());
    (0..seeds).map(|seed| {
        let (mut run, script) =
            (Run::new(seed), Commands::new(seed).script(3 + seed as usize % 10));
        run.execute(&script);
        let own_part = script.replace(setpoint::OPENING_SCENE, "");
        (run, format!("seed {seed}, after the opening scene:\n{own_part}"))
    })
}

#[test]
fn every_entry_of_the_journal_goes_back_to_a_command_or_to_start_up() {
    for (mut run, context) in random_runs() {
        run.advance(5000);
        let mut explained = 0;
        let answers = (0..).map(|id| run.why(&Question::Change(id))).take(20_000);
        for answer in answers.skip_while(Result::is_err).map_while(Result::ok) {
            let links = &answer[0].links;
            assert!(["You", "Set-up"].contains(&&*links[0].actor), "{links:#?}\n{context}");
            assert!(links.is_sorted_by_key(|link| link.at_ms), "{links:#?}\n{context}");
            assert!(links.len() <= 10, "{links:#?}\n{context}");
            explained += 1;
        }
        assert!(explained > 100, "{context}");
    }
}

#[test]
fn converging_comes_true_in_the_time_said_and_stuck_stays_stuck() {
    let mut verdicts = BTreeSet::new();
    for (run, context) in random_runs() {
        let diagnoses = run.diagnose();
        // A fight never ends, and following it for hours would take too long.
        let is_calm = diagnoses.iter().all(|each| each.verdict != Verdict::Fighting);
        let mut much_later = run.clone();
        much_later.advance(if is_calm { 120 * MINUTE_MS } else { 0 });
        for diagnosis in &diagnoses {
            let holds = match diagnosis.verdict {
                Verdict::Converged => is_as_desired(&run, diagnosis, 0),
                Verdict::Converging => {
                    let wait_ms = diagnosis.wait_ms.unwrap();
                    [1000, 15_000].iter().all(|ms| is_as_desired(&run, diagnosis, wait_ms + ms))
                }
                // A crash loop may be as desired at any one moment, but not all the time.
                Verdict::Stuck => {
                    (0..60).any(|at| !is_as_desired(&much_later, diagnosis, at * 5000))
                }
                Verdict::Fighting => true,
                _ => !is_calm || context.contains("sim fail") || context.contains("sim l"),
            };
            assert!(holds, "{diagnosis:#?}\n{context}");
            verdicts.insert(diagnosis.verdict);
        }
    }
    let usual = [Verdict::Converged, Verdict::Converging, Verdict::Stuck];
    assert!(usual.iter().all(|verdict| verdicts.contains(verdict)), "{verdicts:?}");
}

/// Judged as a person would, with kubectl and with requests, and with no help from the diagnosis.
fn is_as_desired(run: &Run, diagnosis: &Diagnosis, after_ms: u64) -> bool {
    let run = &mut run.clone();
    run.advance(after_ms);
    let object = &diagnosis.object;
    let get = |run: &mut Run, what: &str, template: &str| {
        stdout(run, &format!("kubectl get {what} --ignore-not-found -o jsonpath='{template}'"))
    };
    if get(run, object, "{.kind}").is_empty() {
        return true;
    }
    if !get(run, object, "{.metadata.deletionTimestamp}").is_empty() {
        return false;
    }
    if let Some(owner) = get(run, object, "{.metadata.ownerReferences[0].uid}").get(..36) {
        return get(run, "deployments,replicasets", "{..metadata.uid}").contains(owner);
    }
    let (kind, name) = object.split_once('/').unwrap();
    let ready = r#"{.status.conditions[?(@.type=="Ready")].status}"#;
    if kind == "pod" {
        let state = get(run, object, &format!("{ready} {{.status.phase}}"));
        return state.contains("True") || state.contains("Succeeded");
    }
    if kind == "service" {
        return serves_its_ready_pods(run, name, ready);
    }

    let (selector, desired) = ("{.spec.selector.matchLabels.app}", "{.spec.replicas}");
    let (app, desired) = (get(run, object, selector), get(run, object, desired));
    let shape = |at: &str| format!("{{{at}.containers[0].image}}{{{at}.nodeSelector}}");
    let template = get(run, object, &shape(".spec.template.spec"));
    let row = format!("{{.metadata.ownerReferences[0].name}} {ready} {}", shape(".spec"));
    let rows = format!(r#"{{range .items[*]}}{{.metadata.deletionTimestamp}}{row}{{"\n"}}{{end}}"#);
    let pods = get(run, &format!("pods -l app={app}"), &rows);
    let own: Vec<&str> = pods.lines().filter(|pod| pod.starts_with(name)).collect();
    own.len().to_string() == desired
        && own.iter().all(|pod| pod.ends_with(&format!("True {template}")))
}

fn serves_its_ready_pods(run: &mut Run, name: &str, ready: &str) -> bool {
    let app =
        stdout(run, &format!("kubectl get service {name} -o jsonpath='{{.spec.selector.app}}'"));
    let row = format!(r#"{{.metadata.deletionTimestamp}}{ready} {{.metadata.name}}{{"\n"}}"#);
    let pods =
        format!("kubectl get pods -l app={app} -o jsonpath='{{range .items[*]}}{row}{{end}}'");
    let pods = stdout(run, &pods);
    let ready: BTreeSet<&str> = pods.lines().filter_map(|pod| pod.strip_prefix("True ")).collect();

    stdout(run, &format!("sim traffic {name} 0; sim traffic {name} 100000"));
    let mut served = BTreeSet::new();
    for _ in 0..4 {
        run.advance(1);
        let view = run.view();
        let service = view.services.iter().find(|service| service.name == name).unwrap();
        let traffic = &service.traffic;
        if traffic.failed > 0 {
            return false;
        }
        let pods = traffic.samples.iter().filter_map(|sample| sample.pod_name.clone());
        served.extend(pods);
    }
    !ready.is_empty() && served.iter().eq(ready)
}
