//! The editor, files, completion, the inspector and export.

use setpoint_browser_tests::{Key, Page};

use crate::{opening_scene, settled_at};

const MISSPELT: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: one\ndate:\n  a: <b>\n";

#[track_caller]
fn wait_for_output(page: &Page, words: &str) {
    page.wait_until(&format!("the terminal shows {words:?}"), |screen| {
        screen.terminal.iter().any(|entry| entry.text.contains(words))
    });
}

#[test]
fn the_editor_marks_a_mistake_until_it_is_fixed() {
    let (page, _) = opening_scene();
    page.click("Apply YAML");
    page.paste("Manifest", MISSPELT);
    page.click("Apply");
    page.wait_for_text("[data-hint='5']", "Did you mean data?");
    page.wait_for_text(".is-wrong", "date:");
    page.wait_for_text(".cm-line", "a: <b>");
    assert!(page.screen().errors[0].contains("unknown field \"date\""));

    page.click("Line 5");
    [Key::Backspace, Key::Backspace].into_iter().for_each(|key| page.press(key));
    page.type_text("a:");
    page.wait_until("the mark goes", |_| page.evaluate("return !root.querySelector('.is-wrong')"));
    page.tab_to("Apply");
    page.press(Key::Enter);
    wait_for_output(&page, "configmap/one created");
}

#[test]
fn a_dropped_utf_16_file_is_found_by_its_name() {
    let (page, _) = opening_scene();
    page.evaluate::<bool>(
        r"const text = '\ufeffapiVersion: v1\r\nkind: Namespace\r\nmetadata: {name: team}\r\n';
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint16Array.from(text, c => c.charCodeAt(0))], 'team.yaml'));
        dataTransfer.items.add(new File([Uint8Array.of(0, 255)], 'photo.png'));
        const drop = new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true, composed: true });
        return root.querySelector('.terminal').dispatchEvent(drop)",
    );
    page.wait_for_text(".cm-line", "kind: Namespace");
    page.wait_for_text(".problem", "photo.png: ");
    assert!(page.run("kubectl apply -f team.yaml").text.contains("namespace/team created"));
}

#[test]
fn tab_completes_and_then_lets_the_focus_go() {
    let (page, pods) = opening_scene();
    page.fill("Terminal", "kubectl desc");
    page.press(Key::Tab);
    page.type_text("pod w");
    page.press(Key::Tab);
    assert_eq!(page.value("Terminal"), "kubectl describe pod web-");
    page.press(Key::Tab);
    page.wait_for_text("[data-candidates]", &pods.join("  "));
    page.press(Key::Tab);
    assert_ne!(page.focused().as_deref(), Some("Terminal"));
}

#[test]
fn several_pasted_lines_run_in_order_on_enter() {
    let (page, _) = opening_scene();
    page.paste(
        "Terminal",
        "kubectl create \\\n  namespace a\nsleep 1\nkubectl get ns a -o name | wc -c\n",
    );
    page.press(Key::Enter);
    wait_for_output(&page, "namespace/a created");
    wait_for_output(&page, "wc -c");
}

#[test]
fn the_inspector_shows_each_aspect_and_leaves_the_terminal_alone() {
    let (page, [pod, ..]) = opening_scene();
    let commands = page.screen().terminal.len();
    page.click(&format!("Pod {pod}, Ready"));
    for (tab, words) in [
        ("YAML", "kind: Pod"),
        ("Describe", "Controlled By:"),
        ("Events", "Scheduled"),
        ("Logs", "ready for start up"),
    ] {
        page.click(tab);
        page.wait_for_text("[data-printout]", words);
    }
    assert_eq!(page.screen().terminal.len(), commands);
}

#[test]
fn an_edit_from_the_inspector_reopens_until_it_is_valid() {
    let (page, _) = opening_scene();
    page.click("Inspect ReplicaSet web");
    page.click("YAML");
    page.click("Edit");
    let original = page.value("Manifest");
    page.fill("Manifest", "");
    page.paste("Manifest", &original.replacen("replicas: 3", "replicas: -", 1));
    page.click("Save");
    page.wait_for_text(".is-wrong", "replicas: -");
    page.fill("Manifest", "");
    page.paste("Manifest", &original.replacen("replicas: 3", "replicas: 4", 1));
    page.click("Save");
    settled_at(&page, 4);
}

#[test]
fn escape_cancels_a_typed_edit() {
    let (page, _) = opening_scene();
    page.fill("Terminal", "kubectl edit service web");
    page.press(Key::Enter);
    page.wait_for_text("dialog", "Edit service/web");
    page.press(Key::Escape);
    wait_for_output(&page, "Edit cancelled, no changes made.");
}

#[test]
fn the_export_offers_what_it_shows() {
    let (page, _) = opening_scene();
    page.click("Apply YAML");
    page.click("Files");
    page.click("Export the cluster…");
    page.wait_for_text(".lines", "kind: ReplicaSet");
    let file: String =
        page.evaluate("return decodeURIComponent(root.querySelector('a[download]').href)");
    assert_eq!(file.matches("\nkind: ").count(), 2);
    assert!(!file.contains("status") && !file.contains("uid"), "{file}");
}
