//! The stage draws whatever the cluster holds, at any width.

use setpoint_browser_tests::{Key, Page, Viewport};

use crate::{opening_scene, settled_at};

const SHOP: &str = include_str!("shop.yaml");

/// A script that lists each pair of overlapping cards.
const OVERLAPS: &str = "
    const cards = [...root.querySelectorAll('[data-pod], [data-workload], [data-service], [data-map-card]')];
    const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right
        && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
    return cards.flatMap((card, at) => cards.slice(0, at)
        .filter(other => meet(card.getBoundingClientRect(), other.getBoundingClientRect()))
        .map(other => `${card.ariaLabel} covers ${other.ariaLabel}`));";

/// A script that lists whatever scrolls sideways, and each card or control that is beyond the
/// window's sides.
const OVERFLOWS: &str = "
    const page = document.documentElement;
    const scrolls = node => node.scrollWidth > node.clientWidth
        && (node == page || /auto|scroll/.test(getComputedStyle(node).overflowX));
    const sticksOut = node => {
        const box = node.getBoundingClientRect();
        return box.width > 0 && (box.left < 0 || box.right > page.clientWidth + 0.5);
    };
    // Only a terminal's tables may scroll.
    const panes = [page, ...root.querySelectorAll(':not(:has(> * > [data-entry]), [data-entry] *)')];
    const parts = [...root.querySelectorAll(
        '[data-pod], [data-workload], [data-service], [data-map-card], button, input, select, textarea')];
    return [...panes.filter(scrolls), ...parts.filter(sticksOut)]
        .map(node => node.cloneNode().outerHTML);";

#[track_caller]
fn assert_legible(page: &Page) {
    page.wait_until_none("cards overlap", OVERLAPS);
    page.wait_until_none("the page overflows", OVERFLOWS);
}

/// Opens each workload from the map, and waits until all its pods serve.
#[track_caller]
fn assert_shop_is_up(page: &Page) {
    for (name, count) in [("storefront", 3), ("basket", 2), ("ledger", 1), ("web", 3)] {
        page.wait_for_text(&format!("[data-map-card={name}] .count"), &format!("{count}/{count}"));
        page.click(name);
        page.click(&format!("Open {name}"));
        let screen = page.wait_until(&format!("{name} is shown alone, and serves"), |screen| {
            screen.workloads == [name]
                && screen.services.len() == 1
                && screen.service(name).ready_pods().len() == count
        });
        assert_eq!(screen.ready_pods().len(), count);
        assert!(screen.pods.iter().all(|pod| pod.fenced));
        assert_legible(page);
        page.click("Map");
    }
    assert_legible(page);
}

#[test]
fn a_manifest_of_several_workloads_pasted_into_the_terminal_comes_up_legibly() {
    let (page, _) = opening_scene();

    page.paste("Terminal", SHOP);
    page.press(Key::Enter);
    assert_shop_is_up(&page);

    let greeting = page.run("kubectl get rs basket -o jsonpath='{..env[0].value}'");
    assert!(greeting.text.contains("it's $HOME, and `quoted`"), "{greeting:#?}");
}

#[test]
fn nothing_overflows_a_phone_of_360_pixels() {
    let page = Page::open(Viewport::PHONE);
    let screen = settled_at(&page, 3);
    assert_legible(&page);

    page.click(&format!("Relabel {}", screen.pods[0].name));
    assert_legible(&page);
    page.click("Cancel");

    page.click("Apply YAML");
    page.paste("Manifest", SHOP);
    page.click("Apply");
    assert_shop_is_up(&page);
    assert_legible(&page);
    page.click("Terminal 1");
    page.run("kubectl get pods -o wide");
    assert_legible(&page);
}

#[test]
fn sixty_pods_are_all_drawn_and_none_covers_another() {
    let (page, _) = opening_scene();
    page.choose("Speed", "5×");
    page.run("kubectl scale rs web --replicas=60");
    page.wait_until("sixty pods are ready", |screen| screen.ready_pods().len() == 60);
    assert_legible(&page);
}

#[test]
fn the_colours_follow_the_readers_preference() {
    let text_is_light = |dark| {
        Page::open(Viewport { dark, ..Viewport::DESKTOP }).evaluate::<bool>(
            "const { color } = getComputedStyle(root.querySelector('h1'));
            return color.match(/[0-9]+/g).slice(0, 3).every(channel => channel > 128)",
        )
    };
    assert_eq!([false, true].map(text_is_light), [false, true]);
}
