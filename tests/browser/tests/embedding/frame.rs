//! The page for an iframe, and the snippets of the "Embed" dialog.

use serde_json::{Value, json};
use setpoint::{Origin, Run};
use setpoint_browser_tests::{Page, TestServer};

use crate::{SCENE, course_site, first_lesson, play_until_step};

#[test]
fn a_frame_tells_its_height_and_progress_and_obeys_only_the_origin_that_was_named() {
    let elsewhere = TestServer::start();
    let embed = elsewhere.url() + "embed.html";
    let course = course_site("").serve();
    let course_origin = course.origin();
    let other_origin = elsewhere.origin();
    let page = Page::blank(vec![course, elsewhere]);
    page.visit("");
    let add_frame = |parameters: String| {
        let html = json!(format!(
            r#"<iframe width="1300" height="250" src="{embed}?{parameters}"></iframe>"#
        ));
        page.evaluate::<()>(&format!("document.body.insertAdjacentHTML('beforeend', {html})"));
    };
    let scene = format!("autoplay=off&scene={}", SCENE.replace('=', "%3D"));
    add_frame(format!("{scene}&origin={course_origin}"));
    add_frame(format!("{scene}&origin={other_origin}"));
    add_frame(scene);
    for frame in 0..3 {
        page.in_frame(frame, || page.wait_for("root.querySelector('[data-pod]')"));
    }
    page.wait_for("spy.messages.some(it => it.subject == 'lti.frameResize' && it.height > 250 && it.height <= 360)");

    page.evaluate::<()>(
        "const command = { type: 'setpoint-run', id: 7, script: 'kubectl run told --image=nginx' };
        for (const at of [2, 1, 0]) frames[at].postMessage(command, '*')",
    );
    page.wait_for("spy.messages.some(it => it.type == 'setpoint-reply')");
    let was_told = "return root.host.state().then(it => it.pods.some(pod => pod.name == 'told'))";
    let obeyed = [0, 1, 2].map(|frame| page.in_frame(frame, || page.evaluate::<bool>(was_told)));
    assert_eq!(obeyed, [true, false, false]);
    let messages: Value = page.evaluate(
        "return spy.messages.filter(it => it.type != 'setpoint-resize')
            .map(it => [it.type, it.id, it.value?.[0].stdout])",
    );
    assert_eq!(
        messages,
        json!([["setpoint-ready", null, null], ["setpoint-reply", 7, "pod/told created\n"]])
    );
    // The browser logs an error when it blocks the second frame's messages to this page.
    let errors = page.errors();
    assert!(errors.iter().all(|error| error.contains("postMessage")), "{errors:#?}");

    page.evaluate::<()>("document.body.replaceChildren()");
    add_frame(format!("lesson={}&origin={course_origin}", first_lesson()));
    page.evaluate::<()>("document.querySelector('iframe').height = 800");
    page.in_frame(0, || play_until_step(&page, 1));
    page.wait_for("spy.messages.some(it => it.type == 'setpoint-progress' && it.step == 1)");
}

#[test]
fn the_embed_dialog_gives_snippets_that_show_what_is_on_screen() {
    let page = Page::blank(vec![course_site("").setpoint("setpoint/").serve()]);
    page.visit("setpoint/#sandbox");
    page.wait_until("the opening scene is drawn", |screen| screen.pods.len() == 3);
    page.run("kubectl run mine --image=nginx --annotations='note=</pre> & co'; sleep 3");
    let pods = page.screen().pods.into_iter().map(|pod| pod.name).collect::<Vec<_>>();
    page.click("Share");
    page.click("Embed");
    let element = page.value("Snippet");
    page.click("As an iframe, for sites that remove scripts");
    let frame = page.value("Snippet");

    let name = first_lesson();
    page.visit(&format!("setpoint/#lesson={name}"));
    page.wait_for("root.querySelector('[data-phase]')");
    page.click("Share");
    page.click("Embed");
    assert!(page.value("Snippet").contains(&format!("<setpoint-lab lesson=\"{name}\">")));

    page.visit("");
    page.evaluate::<()>(&format!(
        "document.body.append(document.createRange().createContextualFragment({}))",
        json!(element + &frame)
    ));
    let shows_the_same = || {
        page.wait_until("the same pods are drawn", |screen| {
            screen.pods.iter().map(|pod| &pod.name).eq(&pods)
        });
        let note: Value = page.evaluate("return root.host.run('kubectl get pod mine -o yaml')");
        assert!(note[0]["stdout"].as_str().unwrap().contains("</pre> & co"), "{note}");
    };
    shows_the_same();
    page.in_frame(0, shows_the_same);
}

/// Builds a run with inputs that a script cannot express. It is over ten minutes old, and has been
/// rewound.
fn awkward_run() -> Run {
    let mut run = Run::new(9);
    run.add_file("a.yaml", b"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}").unwrap();
    run.submit("kubectl create deployment web --image=nginx; kubectl get pdos", Origin::Scene);
    run.submit("kubectl apply -f a.yaml; sleep 5; kubectl delete deployment web", Origin::Typed);
    run.interrupt();
    run.advance(11 * 60_000);
    run.submit("kubectl edit deployment web", Origin::Typed);
    run.close_editor(Some(&run.draft().unwrap().text.replace("replicas: 1", "replicas: 3")));
    run.submit("kubectl get pods --watch", Origin::Typed);
    run.advance(10_000);
    run.submit("kubectl run later --image=nginx", Origin::Click);
    run.seek(11 * 60_000 + 5000);
    run
}

#[test]
fn a_figure_starts_as_the_very_cluster_on_screen_and_resets_to_it() {
    let page = Page::blank(vec![course_site("").setpoint("setpoint/").serve()]);
    let run = awkward_run();
    page.visit(&format!("setpoint/#{}", run.save().to_fragment().unwrap()));
    let on_screen = page.wait_until("the run is open", |screen| {
        screen.clock_ms == run.now_ms() && !screen.pods.is_empty()
    });
    assert_eq!(on_screen.pods.len(), 3);
    page.click("Share");
    page.click("Embed");
    let element =
        page.value("Snippet").replace(" saved-run", " autoplay=off controls=all saved-run");
    page.click("As an iframe, for sites that remove scripts");
    let frame = page.value("Snippet").replace("#saved-run", "#autoplay=off&saved-run");

    let show = || {
        page.visit("");
        let html = json!(format!("{element}{frame}"));
        page.evaluate::<()>(&format!(
            "document.body.append(document.createRange().createContextualFragment({html}))"
        ));
    };
    let shows_the_same = || {
        let figure =
            page.wait_until("the same pods are drawn", |screen| screen.pods == on_screen.pods);
        assert_eq!((figure.clock_ms, figure.errors), (on_screen.clock_ms, Vec::new()));
    };
    show();
    shows_the_same();
    page.in_frame(0, || {
        shows_the_same();
        let later: Value = page.evaluate("return root.host.run('sleep 10; kubectl get pod later')");
        assert_eq!(later[0]["status"], 1);
    });

    page.click("Increase replicas of web");
    page.click("Play");
    page.wait_until("the reader has added a pod", |screen| screen.pods.len() == 4);
    page.click("Pause");
    show();
    page.wait_until("the reader's run is back", |screen| screen.pods.len() == 4);
    page.click("Reset");
    shows_the_same();
}
