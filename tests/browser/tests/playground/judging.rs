//! How the page handles a learner who does something that the lesson does not expect.

use serde_json::json;
use setpoint_browser_tests::{Page, Viewport};

const NEXT: &str = ".lesson-foot .primary[aria-disabled=false]";

fn count(page: &Page, selector: &str) -> usize {
    page.evaluate(&format!("return root.querySelectorAll(\"{selector}\").length"))
}

/// The first lesson, with its first step done.
fn first_step_done(viewport: Viewport) -> Page {
    let page = Page::open_at(viewport, "#lesson=thermostat");
    page.text_of("[data-step='0'][data-phase=working]");
    page.click("Show me");
    page.text_of("[data-step='0'][data-phase=done]");
    page
}

#[test]
fn a_step_is_shown_marked_and_explained_only_on_the_cluster_that_it_describes() {
    let page = first_step_done(Viewport::DESKTOP);
    page.choose("Speed", "5×");
    page.click("Increase replicas of web");
    page.click_on(NEXT);
    let notice = page.text_of("[data-step='1'][data-phase=blocked] [data-mismatch]");
    assert!(notice.contains("asked for 4 pods, and the step expects 3"), "{notice}");
    assert_eq!(count(&page, ".choice"), 0);
    page.click("Set it right");
    page.wait_until("three pods are desired", |screen| screen.rung("desired") == "3");

    page.click_on("[data-step='1'] .choice:nth-of-type(2)");
    page.text_of("[data-phase=working]");
    page.run("kubectl scale replicaset web --replicas=0");
    assert!(page.text_of("[data-mismatch]").contains("A goal is out of reach"));
    page.click("Show me");
    page.text_of("[data-reply].good");
    page.click_on(NEXT);

    page.choose("Speed", "1×");
    page.click_on("[data-step='2'] .choice:nth-of-type(3)");
    page.click("Interrupt");
    assert!(page.text_of("[data-mismatch]").contains("interrupted"));
    assert_eq!(count(&page, "[data-reply], .choice.good, .choice.bad"), 0);
    page.choose("Speed", "20×");
    page.click("Set it right");
    assert!(page.text_of("[data-step='2'] [data-reply]").contains("As you predicted"));
}

#[test]
fn the_second_half_of_a_double_press_does_nothing() {
    let page = first_step_done(Viewport::PHONE);
    // The page makes the second press as the question appears, however busy the machine is.
    let script = "
        const press = (target, spot) => target.dispatchEvent(
            new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1, ...spot }));
        const spot = { clientX: 300, clientY: 300 };
        press(root.querySelector('.lesson-foot .primary'), spot);
        return new Promise(resolve => new MutationObserver((_, observer) => {
            const choice = root.querySelector('.choice');
            if (!choice) return;
            observer.disconnect();
            resolve(press(choice, spot));
        }).observe(root, { childList: true, subtree: true }))";
    assert_eq!(page.evaluate::<serde_json::Value>(script), json!(false), "the press is cancelled");
    page.text_of("[data-step='1'][data-phase=asking]");
    assert_eq!(count(&page, ".choice[aria-pressed=true]"), 0);
    page.click_on(".choice");
    page.text_of("[data-step='1'][data-phase=working]");
}

#[test]
fn a_goal_with_a_mistyped_path_is_named() {
    let page = Page::open_at(Viewport::DESKTOP, "#sandbox");
    page.click("Lessons");
    page.click("Write a lesson");
    let head = "---\nsetpoint: 1\ntitle: Mine\n---\n## One\n";
    let goal = "```goal\n# Three\nfield(deployment/web .spec.replcas) == 3\n```\n";
    page.fill("Text of the lesson", "");
    page.paste("Text of the lesson", &format!("{head}{goal}"));
    assert!(page.text_of("[data-mistake]").contains("Did you mean `replicas`?"));
}
