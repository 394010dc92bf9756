//! Bad input gets a clear error, changes nothing, and loses nothing.

use setpoint_browser_tests::{Page, Screen};

use crate::{opening_scene, set_app_label};

#[track_caller]
fn assert_unchanged(page: &Page, before: &Screen) {
    let now = page.screen().clock_ms;
    let after =
        page.wait_until("controllers could have reacted", |screen| screen.clock_ms > now + 1500);
    assert_eq!(after.pods, before.pods);
    assert_eq!(after.ladder(), before.ladder());
}

#[test]
fn bad_commands_are_refused_with_a_reason() {
    let (page, [pod, ..]) = opening_scene();
    let before = page.screen();

    for (command, reason) in [
        ("kubectl scale rs web --replicas=-1", "greater than or equal to 0"),
        ("kubectl scale rs web --replicas=99999999999999999999", "out of range"),
        ("kubectl scale rs web --replicas=2000000000", "its limit is 10000"),
        (&format!("kubectl label pod {pod} app=no/slash --overwrite"), "invalid label value"),
        ("kubectl frobnicate", "unknown command"),
        ("frobnicate", "command not found"),
    ] {
        let entry = page.run(command);
        assert!(entry.exit != "0" && entry.text.contains(reason), "{entry:#?}");
    }
    assert_unchanged(&page, &before);
}

#[test]
fn an_invalid_label_keeps_its_form_open_and_says_why() {
    let (page, [pod, ..]) = opening_scene();
    let before = page.screen();

    set_app_label(&page, &format!("Relabel {pod}"), "not valid!");
    let screen = page.wait_until("the form objects", |screen| !screen.errors.is_empty());
    assert!(screen.errors[0].contains("a valid label must"), "{:?}", screen.errors);
    assert_eq!(page.value("Value of app"), "not valid!");

    page.click("Cancel");
    assert_unchanged(&page, &before);
}

#[test]
fn broken_yaml_is_located_and_stays_to_be_fixed() {
    const BROKEN: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: one\n   labels: {}\n";
    let (page, _) = opening_scene();
    let before = page.screen();

    page.click("Apply YAML");
    page.paste("Manifest", BROKEN);
    page.click("Apply");
    let screen = page.wait_until("the form objects", |screen| !screen.errors.is_empty());
    assert!(screen.errors[0].contains("line 5"), "{:?}", screen.errors);
    assert_eq!(page.value("Manifest"), BROKEN);

    page.click("Close the editor");
    assert_unchanged(&page, &before);
}
