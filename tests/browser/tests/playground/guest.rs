//! The playground leaks nothing into the page around it, since it is meant to be embedded.

use serde_json::{Value, json};
use setpoint_browser_tests::{Key, TestServer};

use crate::opening_scene;

#[test]
fn the_page_defines_no_global_and_draws_only_in_its_shadow_root() {
    let (page, _) = opening_scene();

    let globals: Vec<String> = page.evaluate(
        "const frame = document.body.appendChild(document.createElement('iframe'));
        const builtIn = new Set(Reflect.ownKeys(frame.contentWindow));
        frame.remove();
        builtIn.add('ret_nodes'); // chromedriver leaks this one.
        return Reflect.ownKeys(window).filter(name => !builtIn.has(name)).map(String)",
    );
    assert_eq!(globals, [""; 0]);
    assert!(page.evaluate::<bool>("return !document.querySelector('button, [data-pod]')"));
}

#[test]
fn keys_pressed_inside_do_not_reach_the_page_around_it() {
    let (page, _) = opening_scene();
    page.tab_to("Step");
    page.evaluate::<()>("document.onkeydown = () => document.title = 'heard'");

    page.press(Key::Right);
    assert_ne!(page.evaluate::<String>("return document.title"), "heard");
}

#[test]
fn the_release_module_exports_the_headless_cluster() {
    let (page, _) = opening_scene();
    let outcomes: Value = page.evaluate(
        "return import('./module.js').then(({ Cluster }) => Cluster.create({ seed: 1 }))
            .then(cluster => cluster.run('kubectl run one --image=nginx'))",
    );
    assert_eq!(outcomes[0]["stdout"], json!("pod/one created\n"));
}

/// Every other test relies on this.
#[test]
fn the_harness_notices_console_errors_and_requests_to_other_origins() {
    let (page, _) = opening_scene();
    let elsewhere = TestServer::start();

    page.evaluate::<()>(&format!(
        "console.error('on purpose'); return fetch('{}', {{ mode: 'no-cors' }}).then(() => null)",
        elsewhere.url()
    ));
    let errors = page.errors().join("\n");
    assert!(errors.contains("on purpose") && errors.contains(&elsewhere.url()), "{errors}");
}
