//! First versions of a lesson, for an author to work on.

use std::fmt::Write;

use setpoint_api::Object;
use setpoint_api::kinds::{LEASE, POD};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::{capitalised, counted};

use super::check_name;
use crate::Run;
use crate::goal::Set;
use crate::state::Input;

/// A small lesson that passes its test, with a title made from the name.
///
/// The name is also its `id`, if it is one that a lesson can have.
pub fn template(name: &str) -> String {
    let id = check_name(name).map_or(String::new(), |()| format!("id: {name}\n"));
    let title = capitalised(&name.replace('-', " "));
    include_str!("template.md").replacen("id: NAME\n", &id, 1).replace("TITLE", &title)
}

/// A lesson of one step from a run. Its scene is the set-up, the commands since are the solution,
/// and what these changed gives the goals.
///
/// ```
/// use setpoint::lesson::{self, Lesson};
///
/// let mut run = setpoint::Run::new(1);
/// run.execute("kubectl create deployment web --image=nginx; sleep 5");
/// let draft = Lesson::parse("draft", &lesson::draft(&run)).unwrap();
/// assert_eq!(lesson::test(&draft, 2), []);
/// ```
pub fn draft(run: &Run) -> String {
    let (mut scene, mut end) = (run.clone(), run.clone());
    end.seek(end.end_ms());
    let is_scene =
        |input: &Input| matches!(input, Input::Submit { origin: crate::Origin::Scene, .. });
    let inputs = &run.history.track().inputs;
    if let Some(first) = inputs.iter().find(|logged| !is_scene(&logged.saved.input)) {
        scene.drive(|history, outside| history.seek(first.given, outside, &mut || false));
    }
    scene.history.branch();
    let (setup, whole) = (scene.to_script(), end.to_script());
    let shared = setup.lines().zip(whole.lines()).take_while(|(one, other)| one == other).count();
    let is_pause = |line: &&str| line.starts_with("sleep ");
    let mut solution = Vec::from_iter(whole.lines().skip(shared).skip_while(is_pause));
    solution.pop_if(|line| is_pause(&&**line));
    let solution = Vec::from_iter(solution.iter().map(|line| without_pod_names(line, &end)));

    // Goals are for the state that the commands lead to, which may still be on its way.
    end.advance(60_000);
    let goals = goals(scene.cluster(), end.cluster());
    let mut text = String::from(
        "---\nsetpoint: 1\ntitle: A new lesson\nsummary: Say in a sentence what it teaches.\n\
         panels: all\ncontrols: all\n---\n",
    );
    fence(&mut text, "setup", &Vec::from_iter(setup.lines().skip(1)).join("\n"));
    text += "\n## The first step\n\nSay what is on the stage, and what to bring about.\n";
    fence(&mut text, "goal", &goals.join("\n"));
    // Without a goal to meet, commands can only be watched.
    fence(&mut text, if goals.is_empty() { "run" } else { "solution" }, &solution.join("\n"));
    text + "\n### Explain\n\nSay what happened, and why.\n"
}

fn fence(text: &mut String, name: &str, body: &str) {
    let mut marks = "```".to_owned();
    while body.contains(&marks) {
        marks.push('`');
    }
    if !body.trim().is_empty() {
        _ = write!(text, "\n{marks}{name}\n{body}\n{marks}\n");
    }
}

/// Generated names differ from seed to seed, so a command must look its pod up.
fn without_pod_names(line: &str, run: &Run) -> String {
    let lookup = |word: &str| {
        let (kind, name) = word.strip_prefix("pod/").map_or(("", word), |name| ("pod/", name));
        let mut written = run.cluster().journal().recent().filter_map(|entry| entry.change());
        let is_named = |it: &&Object| it.kind() == POD && it.name() == name;
        let pod = written.find_map(|change| Some(change.object()).filter(is_named));
        let pod = pod.or_else(|| run.cluster().stored().list(POD).find(is_named))?;
        let prefix = pod["metadata"]["generateName"].as_str()?;
        let within = crate::view::commands::within(pod.namespace());
        // A StatefulSet's pods have such a prefix too, but their names are fixed.
        pod.labels()["statefulset.kubernetes.io/pod-name"].is_null().then(|| {
            format!(
                "{kind}$(kubectl get pods -o name{within} | grep /{prefix} | head -1 | cut -d/ -f2)"
            )
        })
    };
    Vec::from_iter(line.split(' ').map(|word| lookup(word).unwrap_or(word.into()))).join(" ")
}

fn goals(before: &Cluster, after: &Cluster) -> Vec<String> {
    let mut goals = Vec::new();
    let chosen = |cluster| {
        let kinds = Cluster::kinds(cluster).iter().filter(|kind| kind.name != LEASE);
        let made = kinds.flat_map(|kind| crate::view::made_by_learner(cluster, &kind.name));
        Vec::from_iter(
            made.filter(|it| it["metadata"]["generateName"].is_null() && it.controller().is_none()),
        )
    };
    for object in chosen(after) {
        let (key, set) = (object.key(), set_of(object));
        let Some(old) = before.stored().get(key) else {
            goals.push(format!("# There is a `{key}`\nexists({set})"));
            continue;
        };
        let replicas = object["spec"]["replicas"].int();
        if replicas != old["spec"]["replicas"].int() {
            let pods = counted(replicas, "pod");
            goals
                .push(format!("# `{key}` wants {pods}\nfield({set} .spec.replicas) == {replicas}"));
        }
    }
    for gone in chosen(before).into_iter().filter(|it| after.stored().get(it.key()).is_none()) {
        goals.push(format!("# `{}` is gone\nnot exists({})", gone.key(), set_of(gone)));
    }
    let ready =
        |cluster| Set::parse("pods where ready").map_or(Vec::new(), |it| it.members(cluster));
    let (were_ready, are_ready) = (ready(before), ready(after));
    if are_ready.iter().any(|pod| before.stored().get(pod.key()).is_none()) {
        goals.push("# A new pod is ready\nexists(pods where new and ready)".into());
    }
    if !goals.is_empty() || were_ready.len() != are_ready.len() {
        let count = are_ready.len();
        goals
            .push(format!("# {} ready\ncount(pods where ready) == {count}", counted(count, "pod")));
    }
    goals
}

fn set_of(object: &Object) -> String {
    match object.namespace() {
        "" | "default" => object.key().to_string(),
        namespace => format!("{} -n {namespace}", object.key()),
    }
}
