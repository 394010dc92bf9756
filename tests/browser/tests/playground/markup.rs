//! Whatever a learner, a manifest, a script or a lesson writes stays text, in every panel.

use serde_json::json;
use setpoint_browser_tests::{Key, Page};

use crate::{opening_scene, set_app_label};

/// Hostile markup. It has no space or single quote, so it is valid in many YAML fields and shell
/// words. Unescaped, it would end an attribute, a text area or a `<pre>`, and then create an
/// element.
const MARKUP: &str = "\"></textarea></pre><marquee>&amp;";

const MANIFEST: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: odd
  annotations: {note: 'MARKUP', kubernetes.io/change-cause: 'MARKUP'}
spec:
  selector: {matchLabels: {app: odd}}
  template:
    metadata:
      labels: {app: odd}
    spec:
      containers:
      - {name: talks, image: busybox, command: [sh, -c, 'echo "$SAY"; sleep 999'], env: [{name: SAY, value: 'MARKUP'}]}
      - {name: absent, image: 'MARKUP'}
"#;

const SCRIPT: &str = r#"reconciles("ReplicaSet"); // MARKUP
fn reconcile(key) { log(`MARKUP`); throw `MARKUP` }"#;

const LESSON: &str = "---
setpoint: 1
title: MARKUP
---
```setup
echo 'MARKUP'
```
## MARKUP
MARKUP `MARKUP` [MARKUP](https://example.com/\"onclick=\"<marquee>)
### Recall
MARKUP
- [ ] MARKUP
  > MARKUP
- [x] Other
```goal
# MARKUP
count(pods) == 0
```
### Explain
MARKUP
";

/// Waits until a match of the selector shows the markup as text, and asserts that no element was
/// injected anywhere.
#[track_caller]
fn assert_shown(page: &Page, selector: &str, markup: &str) {
    let selector = json!(selector);
    let markup = json!(markup);
    page.wait_for(&format!(
        "[...root.querySelectorAll({selector})].some(it => it.textContent.includes({markup}))"
    ));
    assert!(page.evaluate::<bool>("return !window.isInjected"), "markup became an element");
}

fn watch(page: &Page) {
    page.evaluate::<()>(
        "new MutationObserver(() => window.isInjected ||= !!root.querySelector('marquee, [onclick]'))
            .observe(root, { childList: true, subtree: true })",
    );
}

#[test]
fn markup_stays_text_wherever_it_is_written() {
    let (page, [pod, ..]) = opening_scene();
    let shown = |selector| assert_shown(&page, selector, MARKUP);
    // Kubernetes quotes values as Go does, and a card leaves out an image's registry.
    let quoted = |selector| assert_shown(&page, selector, "<marquee>&amp;");
    watch(&page);

    page.run(&format!("echo '{MARKUP}'"));
    ["[data-entry] .command", "[data-entry] pre", "[role=log]"].into_iter().for_each(shown);
    // No simulated kind allows such a name or label, so it shows only in the error message.
    page.run(&format!("kubectl create namespace '{MARKUP}'"));
    quoted(".stderr");
    set_app_label(&page, &format!("Relabel {pod}"), MARKUP);
    shown("dialog .preview");
    quoted("dialog .problem");
    page.click("Cancel");

    page.click("Apply YAML");
    page.paste("Manifest", &MANIFEST.replace("MARKUP", MARKUP));
    shown(".editor .cm-line");
    page.click("Apply");
    page.click("odd");
    page.click("Open odd");
    quoted("[data-workload=odd] .chip");
    quoted(".answers");
    page.click_on("[data-pod^=odd] .name");
    assert_shown(&page, ".facts", "InvalidImageName");
    for tab in ["YAML", "Describe", "Events", "Logs"] {
        page.click(tab);
        let verb = if tab == "YAML" { "-o yaml".into() } else { tab.to_lowercase() };
        assert_shown(&page, ".side .command", &verb);
        quoted("[data-printout]");
    }
    for tab in ["Controller", "Inside the loop", "Cache", "Queue", "Sequence"] {
        page.click(tab);
    }
    crate::show_owners(&page);
    page.click("Files");
    page.click("Export the cluster…");
    shown("dialog .lines");
    page.press(Key::Escape);

    page.click("Share");
    page.click("Embed");
    let snippet = json!(page.value("Snippet"));
    let (tags, saved): (Vec<String>, String) = page.evaluate(&format!(
        "const host = new DOMParser().parseFromString({snippet}, 'text/html').body;
        return [[...host.querySelectorAll('*')].map(it => it.localName), host.querySelector('[saved-run]').getAttribute('saved-run')]"
    ));
    let scene =
        setpoint::SavedRun::parse(&saved).unwrap().replay().finish().unwrap().run.to_script();
    assert!(tags == ["div", "setpoint-lab"] && scene.contains(MARKUP), "{tags:?} {scene}");
    page.click("Close");

    page.click("Write a controller");
    page.fill("Script", "");
    page.paste("Script", &SCRIPT.replace("MARKUP", MARKUP));
    shown(".script-editor .cm-line");
    page.click("Start the script");
    [".script-log li:not(.is-error)", ".script-log .is-error"].into_iter().for_each(shown);

    page.evaluate::<()>("location.hash = 'write'");
    let write = |text: &str| {
        page.fill("Text of the lesson", "");
        page.paste("Text of the lesson", text);
    };
    write(&LESSON.replace("MARKUP", MARKUP));
    let parts = [
        ".lesson-editor .cm-line",
        ".lesson-title",
        ".lesson h2",
        ".prose code",
        ".prose a",
        ".choice",
    ];
    parts.into_iter().for_each(shown);
    page.click_on(".choice");
    ["[data-goal]", "[data-reply]", ".outcome .prose"].into_iter().for_each(shown);

    write("---\nsetpoint: 1\ntitle: A link\n---\n## One\n[Press](javascript:void)\n");
    assert_shown(&page, "[data-hint='6']", "a link cannot lead to javascript:void");
    assert!(page.evaluate::<bool>("return !root.querySelector('[href^=javascript]')"));
}
