//! The attributes, methods and events of `<setpoint-lab>`, and what it shows when things go wrong.

use serde_json::{Value, json};
use setpoint_browser_tests::Page;

use crate::{CLOCK, SCENE, first_lesson, open_course, play_until_step, step_and_phase};

#[test]
fn a_scene_is_set_up_by_attributes_and_driven_by_methods() {
    let page = open_course(&format!(
        r#"<setpoint-lab id="lab" scene seed="7" autoplay="off" theme="dark"><pre>{SCENE}</pre></setpoint-lab>"#
    ));
    page.wait_for("spy.heard('ready').length == 1");
    let opening = page.screen();
    assert_eq!(opening.ready_pods().len(), 2);
    assert!(shows(&page, "[data-pod]") && shows(&page, ".is-paused") && !shows(&page, ".terminal"));
    let scheme = "return getComputedStyle(root.querySelector('.root')).colorScheme";
    assert_eq!(page.evaluate::<String>(scheme), "dark");

    let headless: Vec<String> = page.evaluate_async(&format!(
        "const cluster = await (await import('./setpoint/module.js')).Cluster.create({{ seed: 7 }});
        cluster.run('{SCENE}');
        return cluster.state().pods.map(pod => pod.name).sort()"
    ));
    assert_eq!(opening.ready_pods(), headless, "the seed decides the names");

    let results: Value = page.evaluate_async(
        "const pods = async () => (await lab.state()).pods.length;
        const [scaled] = await lab.run('kubectl scale deployment web --replicas=4\\nsleep 5');
        const saved = await lab.save();
        await lab.reset();
        const afterReset = await pods();
        const refusal = await spy.refusal(lab.restore('{}'));
        await lab.restore(saved);
        return [scaled.stdout, scaled.status, afterReset, refusal, await pods()]",
    );
    let error = "This is not what a lab's save() gave.";
    assert_eq!(results, json!(["deployment.apps/web scaled\n", 0, 2, error, 4]));
    page.wait_until("the restored pods are drawn", |screen| screen.ready_pods().len() == 4);

    page.evaluate::<()>("lab.setAttribute('panels', 'stage terminal')");
    page.wait_for("spy.heard('ready').length == 3");
    assert_eq!(page.run("kubectl get deployment web").exit, "0");

    let first_format = json!(include_str!("pages/saved-version-1.json"));
    page.evaluate_async::<()>(&format!("await lab.restore({first_format})"));
    page.wait_until("a run in the first format opens", |screen| screen.pod("kept").is_some());
}

#[test]
fn a_long_script_leaves_the_page_free_and_can_be_stopped() {
    let page = open_course(&format!(
        r#"<setpoint-lab id="lab" scene="{SCENE}" autoplay="off"></setpoint-lab>"#
    ));
    let pods: usize = page.evaluate_async(
        "lab.run('kubectl scale deployment web --replicas=30; sleep 9');
        return (await lab.state()).pods.length",
    );
    assert_eq!(pods, 30, "calls are answered in order");

    page.evaluate::<()>(
        "spy.refusal(lab.run('while true; do kubectl delete pods --all; sleep 9; done'))
          .then(refusal => spy.stopped = refusal)",
    );
    let before = page.screen();
    assert!(page.text_of("[data-message]").starts_with("Working ahead."));
    page.click("Stop");
    page.wait_for("spy.stopped == 'It was stopped, and changed nothing.'");
    assert_eq!(page.screen().pods, before.pods);
}

#[test]
fn a_lesson_reports_its_progress_and_keeps_it_until_it_is_reset() {
    let name = first_lesson();
    let page = open_course(&format!(r#"<setpoint-lab id="lab" lesson="{name}"></setpoint-lab>"#));
    play_until_step(&page, 1);
    page.wait_for(&format!(
        "spy.heard('progress').some(it => it.lesson == '{name}' && it.step == 1)"
    ));
    page.reload();
    assert_eq!(step_and_phase(&page).0, 1);

    page.evaluate_async::<()>("spy.saved = await lab.save(); await lab.reset()");
    assert_eq!(step_and_phase(&page).0, 0);
    let error: String = page.evaluate_async(
        "return spy.refusal(lab.restore(JSON.stringify({ ...JSON.parse(spy.saved), progress: '?' })))",
    );
    assert!(error.contains("progress"), "{error}");
    page.evaluate_async::<()>("await lab.restore(spy.saved)");
    assert_eq!(step_and_phase(&page).0, 1);
}

#[test]
fn a_mistake_or_a_crash_is_explained_in_its_own_lab_and_stops_no_other() {
    let page = open_course("");
    for (attributes, explanation) in [
        (r#"seed="-1""#, r#"seed="-1" is not a whole number"#),
        (r#"scene="true" goal="count(pods) == 1""#, "needs both attributes"),
        (r#"scene="true" goal="cont(pods) == 1" goal-text="One""#, "The goal has a mistake"),
        (r#"clock="both""#, "needs a scene or a saved run"),
        (r#"scene="true" lesson="a""#, "can show only one"),
        (r#"panels="stage termnal""#, r#""termnal" is not one of: stage"#),
        (r#"src="absent.txt""#, "absent.txt could not be loaded: the server answered 404"),
        (r#"lesson="absent""#, "the server answered 404"),
        (r#"src="spy.js""#, "line 1"),
        (r#"scene="kubectl get pod '<i>'""#, r#"pods "<i>" not found"#),
    ] {
        let html = json!(format!("<setpoint-lab {attributes}></setpoint-lab>"));
        page.evaluate::<()>(&format!("spy.events = []; root?.host.remove(); spy.add({html})"));
        let explanation = json!(explanation);
        page.wait_for(&format!("spy.heard('error')[0].message.includes({explanation})"));
        page.wait_for(&format!(
            "[...root.querySelector('.lab').children][0].innerText.includes({explanation})"
        ));
    }
    let errors = page.errors();
    assert!(errors.iter().all(|error| error.contains("404")), "{errors:#?}");

    // No input is known to cause a panic, so the clock that is read for a verdict is made to fail.
    let healthy_pods: usize = page.evaluate_async(&format!(
        r#"root.host.remove();
        const add = () => spy.add('<setpoint-lab scene="{SCENE}" panels="stage verdict" autoplay="off"></setpoint-lab>');
        const [sound, doomed] = [add(), add()];
        await Promise.all([sound.state(), doomed.run('kubectl run last-wish --image=nginx')]);
        await spy.pause(0);
        performance.now = () => {{ throw new Error('on purpose') }};
        const crashing = spy.refusal(doomed.run('true')).finally(() => delete performance.now);
        spy.crash = await crashing;
        return (await sound.state()).pods.length"#
    ));
    assert_eq!(healthy_pods, 2);
    page.wait_for(
        "spy.crash.includes('on purpose') && spy.heard('error').at(-1).message == spy.crash",
    );
    page.wait_for("root.querySelector('[role=alert]').innerText.includes('Setpoint has stopped')");

    page.evaluate::<()>(
        "URL.createObjectURL = file => { spy.file = file; return '' };
        HTMLAnchorElement.prototype.click = () => {}",
    );
    page.click("Save the run so far");
    page.click("Start again");
    page.evaluate_async::<()>(
        "const run = await spy.file.text();
        await root.host.restore(JSON.stringify({ format: 'setpoint-lab', version: 1, run }))",
    );
    page.wait_for(CLOCK);
    page.wait_until("the rescued run is open", |screen| screen.pod("last-wish").is_some());
}

fn shows(page: &Page, selector: &str) -> bool {
    page.evaluate(&format!("return root.querySelector('{selector}')?.checkVisibility() ?? false"))
}
