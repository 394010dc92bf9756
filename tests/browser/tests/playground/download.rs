//! What a newcomer downloads: the first half of the module, and the rest only on leaving the path.

use std::process::Command;

use serde_json::json;
use setpoint_browser_tests::{Page, Viewport, in_checkout};

/// All that the welcome and the first lesson download, with Brotli. See
/// docs/reference/performance.md.
const BUDGET_BYTES: u64 = 630_000;
const REST: &str = "page-rest.wasm";

/// The files that the page has asked for, by their paths in the site.
fn downloads(page: &Page) -> Vec<String> {
    page.evaluate(
        "const site = new URL('.', location).pathname;
         const path = ({ name }) => new URL(name).pathname.slice(site.length);
         return ['index.html', ...performance.getEntriesByType('resource').map(path)]",
    )
}

fn compressed_size(file: &str) -> u64 {
    let script = "zlib.brotliCompressSync(fs.readFileSync(process.argv[1])).length";
    let mut node = Command::new("node");
    let output = node.args(["--print", script]).arg(in_checkout("dist").join(file)).output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim().parse().unwrap()
}

fn first_lesson() -> Page {
    let page = Page::open_at(Viewport::DESKTOP, "#lesson=thermostat");
    page.text_of("[data-phase=working]");
    page
}

fn downloads_of_the_first_lesson() -> Vec<String> {
    let page = Page::open_at(Viewport::DESKTOP, "");
    page.wait_until("requests flow", |screen| !screen.requests_to.is_empty());
    page.click_on(".way.primary");
    page.choose("Speed", "5×");
    for step in 0..5 {
        let here = format!("[data-step='{step}']");
        match step {
            0 => (0..2).for_each(|_| page.click_on(&format!("{here} ~ * [aria-label^=Increase]"))),
            _ => page.click_on(&format!("{here} .choice")),
        }
        if step == 1 {
            page.click_on("[data-control=kill]");
        }
        if step < 4 {
            page.click_on(&format!("{here} .lesson-foot .primary[aria-disabled=false]"));
        }
    }
    page.text_of("[data-phase=complete]");
    downloads(&page)
}

/// `cargo xtask bench` shows what this prints.
#[test]
fn the_welcome_and_the_first_lesson_download_no_more_than_the_budget() {
    let mut files = downloads_of_the_first_lesson();
    // Which code runs depends on the machine's timing, so try again. A real gap in the rehearsal
    // shows both times.
    if files.iter().any(|file| file == REST) {
        println!("{REST} was needed, so the lesson is played once more");
        files = downloads_of_the_first_lesson();
    }
    let mut total = 0;
    for file in files {
        let size = compressed_size(&file);
        println!("{size:>9} bytes  {file}");
        total += size;
    }
    println!("{total:>9} bytes  in all, with Brotli, of a budget of {BUDGET_BYTES}");
    assert!(total <= BUDGET_BYTES, "the first lesson downloads {total} bytes");
}

#[test]
fn a_command_typed_in_the_first_lesson_waits_for_the_rest_and_then_runs() {
    let page = first_lesson();
    assert!(!downloads(&page).contains(&REST.to_owned()));
    let slow = json!({ "offline": false, "latency": 2000, "downloadThroughput": -1, "uploadThroughput": -1 });
    page.devtools("Network.emulateNetworkConditions", slow);

    let entry = page.run("kubectl describe replicaset web");
    assert!(entry.text.contains("1 current / 1 desired"), "{entry:?}");
    assert_eq!(downloads(&page).iter().filter(|file| *file == REST).count(), 1);
}

#[test]
fn a_detour_without_a_network_says_so_and_can_be_tried_again() {
    let page = first_lesson();
    page.devtools("Network.setBlockedURLs", json!({ "urls": [format!("*{REST}*")] }));
    page.click("Sandbox");
    page.wait_for("document.querySelector('.loading').textContent.includes('could not be loaded')");
    page.errors();
    page.click("Increase replicas of web");
    page.wait_until("the lesson goes on", |screen| screen.ready_pods().len() == 2);

    page.devtools("Network.setBlockedURLs", json!({ "urls": [] }));
    page.click("Sandbox");
    page.wait_until("the sandbox is open", |screen| screen.ladder() == "3 3 3 3 3");
}

/// A drop event cannot be delayed until the rest has loaded, since its files are gone afterwards.
#[test]
fn code_that_is_reached_without_warning_is_fetched_on_the_spot() {
    let page = first_lesson();
    page.evaluate::<()>(
        "const dataTransfer = new DataTransfer();
         dataTransfer.items.add(new File(['kind: Pod'], 'pod.yaml'));
         root.querySelector('.root').dispatchEvent(new DragEvent('drop', { dataTransfer }))",
    );
    page.text_of("dialog[open]");
    page.wait_for("performance.getEntries().some((it) => it.initiatorType == 'xmlhttprequest')");
}
