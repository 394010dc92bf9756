//! Exporting a run as a script.

use setpoint::{Origin, Run};

use crate::{click, opening_run, pods};

#[test]
fn an_exported_script_gives_the_same_commands_at_the_same_times() {
    let mut run = opening_run();
    let victims = pods(&run);
    run.add_file("my map.yaml", b"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: $EOF}\nEOF\n")
        .unwrap();
    run.submit("cat 'my map.yaml'\nsleep 600", Origin::Typed);
    run.advance(1234);
    run.submit(&format!("kubectl delete pod {}", victims[0]), Origin::Click);
    run.advance(3);
    click(&mut run, &format!("kubectl label pod {} app=debug --overwrite", victims[1]));
    run.interrupt();
    run.advance(200_000_000);
    run.submit("sleep 1.5; kubectl get pods -o wide", Origin::Typed);
    run.advance(4000);

    let mut replayed = Run::new(1);
    let outcomes = replayed.execute(&run.to_script());
    assert!(outcomes.iter().all(|outcome| outcome.status == 0), "{outcomes:#?}");
    assert_eq!(replayed.now_ms(), run.now_ms());
    let printed = |run: &Run| {
        let entries = run.transcript().filter(|entry| !entry.stdout.is_empty());
        Vec::from_iter(entries.map(|entry| (entry.at_ms, entry.stdout.clone())))
    };
    assert_eq!(printed(&replayed), printed(&run));
}

#[test]
fn a_script_says_where_it_cannot_be_exact() {
    let mut run = opening_run();
    run.submit("sleep 60; kubectl delete rs web", Origin::Typed);
    click(&mut run, "kubectl get pods");
    assert!(run.to_script().contains("what follows may differ.\nsleep 60; kubectl delete"));
}
