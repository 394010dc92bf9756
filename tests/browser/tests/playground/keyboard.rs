//! The playground with no pointer at all.

use setpoint_browser_tests::{Key, Page};

use crate::{opening_scene, settled_at};

#[track_caller]
fn activate(page: &Page, name: &str) {
    page.tab_to(name);
    page.press(Key::Enter);
}

#[test]
fn the_four_actions_need_only_the_keyboard_and_never_lose_the_focus() {
    let (page, [a, b, c]) = opening_scene();

    activate(&page, &format!("Kill {a}"));
    page.wait_until("the pod is gone", |screen| screen.pod(&a).is_none());
    settled_at(&page, 3);
    assert!(page.focused().is_some_and(|name| name.starts_with("Pod ")), "{:?}", page.focused());

    activate(&page, &format!("Make unready {b}"));
    page.wait_until("one pod is unready", |screen| screen.ladder() == "3 3 3 2 2");
    assert_eq!(page.focused(), Some(format!("Make ready {b}")));
    page.press(Key::Space);
    settled_at(&page, 3);

    activate(&page, &format!("Relabel {c}"));
    assert_eq!(page.focused().as_deref(), Some("Value of app"));
    page.type_text("debug");
    page.press(Key::Enter);
    page.wait_until("the pod is released", |screen| screen.pod(&c).unwrap().owner.is_empty());
    assert_eq!(page.focused(), Some(format!("Relabel {c}")));

    activate(&page, "Increase replicas of web");
    settled_at(&page, 4);
}

#[test]
fn escape_closes_a_form_and_changes_nothing() {
    let (page, [pod, ..]) = opening_scene();
    let before = page.screen();

    activate(&page, &format!("Relabel {pod}"));
    page.type_text("debug");
    page.press(Key::Escape);

    assert_eq!(page.focused(), Some(format!("Relabel {pod}")));
    assert_eq!(page.screen().terminal.len(), before.terminal.len());
}

#[test]
fn the_terminal_recalls_its_history_and_is_no_tab_trap() {
    let (page, pods) = opening_scene();

    page.tab_to("Terminal");
    page.type_text("kubectl get pods");
    for key in [Key::Enter, Key::Up, Key::Enter] {
        page.press(key);
    }
    page.wait_until("the pods are listed twice", |screen| {
        let typed = screen.terminal.iter().filter(|entry| entry.origin == "typed");
        typed.filter(|entry| pods.iter().all(|pod| entry.text.contains(pod))).count() == 2
    });

    activate(&page, "Pause");
    assert_eq!(page.focused().as_deref(), Some("Play"));
}
