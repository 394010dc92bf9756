//! The controller manager's failover, as the page shows it.

use crate::faults::texts;
use crate::{opening_scene, settled_at};

#[test]
fn nothing_is_reconciled_until_the_standby_has_taken_over() {
    let (page, _) = opening_scene();
    // Paused, so that a slow machine cannot miss the gap.
    page.click("Pause");
    page.click("Control plane");
    page.wait_for_text(".standing", "kube-controller-manager-1 leads");

    page.click("Kill the leader");
    page.click("Increase replicas of web");
    page.wait_for_text(".standing", "Nobody leads");
    page.wait_for_text("[data-loop=replicaset]", "not running");
    page.wait_for_text("[data-loop=scheduler]", "idle");
    assert_eq!(texts(&page, ".replica .tag"), ["Dead", "Standby"]);
    page.click("Workload");
    let before = page.screen();
    assert!(before.pods.len() == 3 && before.shows_click("sim manager kill"));

    page.choose("Speed", "20×");
    page.click("Play");
    assert!(settled_at(&page, 4).clock_ms >= before.clock_ms + 13_000);
    page.click("Control plane");
    assert_eq!(texts(&page, ".replica .tag"), ["Dead", "Leader"]);
    page.wait_for_text(".lease", "Held by kube-controller-manager-2");

    page.click_on("[data-loop=replicaset]");
    page.click("Metrics");
    page.wait_for_text(".series", "mean ");
}
