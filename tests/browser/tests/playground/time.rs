//! Pause, step and speed.

use crate::{opening_scene, settled_at};

#[test]
fn while_paused_the_controller_reacts_only_step_by_step() {
    let (page, _) = opening_scene();
    page.click("Pause");
    let paused_at = page.screen().clock_ms;

    page.click("Increase replicas of web");
    let screen = page.wait_until("four are desired", |screen| screen.ladder() == "4 3 3 3 3");
    assert_eq!((screen.clock_ms, screen.pods.len()), (paused_at, 3));

    let screen = page.wait_until("a step creates the pod", |screen| {
        let is_created = screen.pods.len() == 4;
        if !is_created {
            page.click("Step");
        }
        is_created
    });
    assert_eq!(screen.ready_pods().len(), 3);

    page.click("Play");
    settled_at(&page, 4);
}

#[test]
fn a_command_that_takes_time_lets_that_time_pass_in_view() {
    let (page, _) = opening_scene();
    page.choose("Speed", "20×");
    let start = page.screen();

    assert_eq!(page.run("sleep 90").exit, "0");
    let end = page.screen();
    assert!(end.clock_ms >= start.clock_ms + 90_000);
    assert!(end.service("web").ok >= start.service("web").ok + 5 * 89);
}
