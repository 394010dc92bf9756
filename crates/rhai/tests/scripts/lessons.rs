//! Tests a lesson's trial in the way that the page runs it.

use setpoint::lesson::{Lesson, Phase, Player};

const LESSON: &str = r#"---
setpoint: 1
title: Mend it
panels: controller-script
---
```setup
kubectl create secret generic note
```
## Mend it
```file a.rhai
reconciles("Secret");
fn reconcile(request) { get(request).metadata.name; }
```
```trial a.rhai meddling
```
```solution a.rhai
reconciles("Secret");
fn reconcile(request) { get(request)?.metadata?.name; }
```
"#;

#[test]
fn a_trial_is_done_when_a_script_has_survived_and_not_before() {
    setpoint::interpreter::install(setpoint_rhai::run);
    let (mut player, mut run) = Player::start(Lesson::parse("mend", LESSON).unwrap(), 1);
    let trial = player.step().trial.clone().unwrap();
    run.advance(60_000);
    player.observe(&run);
    let mut unfinished = player.check(&trial.solution).unwrap();
    unfinished.proceed(&mut || true);
    player.accept(&unfinished);
    assert_eq!(player.standing().phase, Phase::Working);
    for (source, phase) in [(&trial.starter_source, Phase::Working), (&trial.solution, Phase::Done)]
    {
        let mut check = player.check(source).unwrap();
        check.proceed(&mut || false);
        player.accept(&check);
        assert_eq!(player.standing().phase, phase);
    }
}
