//! `kubectl delete`

use std::rc::Rc;

use setpoint_api::{DeleteOptions, Propagation, Request, Text, Time};

use crate::call::{Call, Continuation, DRY_RUN, DryRun};
use crate::command::Command;
use crate::error::{Error, Result, bail};
use crate::flags::{Flag, Takes, parse_bool};
use crate::manifests::FILENAME;
use crate::targets::{self, ALL, ALL_NAMESPACES, BareType, FIELD_SELECTOR, SELECTOR, Target};

pub const COMMAND: Command = Command {
    mistaken_as: &["rm"],
    summary: "Delete objects, and wait until they are gone",
    examples: &["pod NAME", "pods -l app=web --wait=false", "deployment web --cascade=orphan"],
    flags: &[
        &[SELECTOR, FIELD_SELECTOR, ALL, ALL_NAMESPACES, FILENAME],
        MANNER,
        &[
            Flag::switch("force", "Remove pods at once, though they may still be running"),
            Flag::switch("now", "The same as --grace-period=1"),
            Flag::switch("wait", "Return only when the objects are gone (default true)"),
            Flag::switch("ignore-not-found", "Succeed even if a named object is missing"),
            DRY_RUN.comes_with(""),
            Flag::text("output", "name: print only TYPE/NAME").short('o'),
        ],
    ],
    flags_not_simulated: "-i --interactive --raw",
    verb: Some(delete),
    ..Command::named("delete")
};

/// How to delete. `replace --force` takes these too.
pub const MANNER: &[Flag] = &[
    Flag::new(
        "cascade",
        Takes::Optional("background"),
        "What becomes of dependents: background (default), foreground or orphan",
    ),
    Flag::integer("grace-period", "Seconds that a pod gets to stop"),
    Flag::new("timeout", Takes::Duration, "Give up waiting after this long: 30s"),
];

/// An object whose deletion was accepted. Another may take its name, hence the UID.
pub type Doomed = (Target, Text);

fn delete(call: &mut Call) -> Result {
    let line = call.line();
    if let Some(format) = line.text("output").filter(|format| *format != "name") {
        bail!("unexpected -o output mode: {format}. We only support '-o name'");
    }
    let options = options(call, line.is_on("force"))?;
    let selection = targets::resolve(call, &line.words, BareType::IsAMistake)?;
    if selection.targets.is_empty() && !call.has_failed() {
        call.say("No resources found");
    }
    if options.grace_seconds == Some(0) {
        call.warn(
            "Immediate deletion does not wait for confirmation that the running resource has been \
             terminated. The resource may continue to run on the cluster indefinitely.",
        );
    }
    let doomed = delete_each(call, selection.targets, &options, line.is_on("ignore-not-found"));
    if call.has_failed() || line.switch("wait") == Some(false) {
        return Ok(());
    }
    await_removal(call, doomed, |_| Ok(()))
}

/// The grace period is zero with `force`, and only then.
pub fn options(call: &mut Call, force: bool) -> Result<DeleteOptions> {
    let line = call.line();
    let asked = line.integer("grace-period").filter(|seconds| *seconds >= 0);
    let grace_seconds = match asked {
        Some(_) if line.is_on("now") => {
            bail!("--now and --grace-period cannot be specified together")
        }
        None if line.is_on("now") => Some(1),
        None if force => Some(0),
        Some(0) if !force => Some(1),
        _ => asked,
    };
    if force && grace_seconds != Some(0) {
        bail!("--force and --grace-period greater than 0 cannot be specified together");
    }
    let propagation = propagation(call, line.text("cascade").unwrap_or("background"))?;
    Ok(DeleteOptions { propagation: Some(propagation), grace_seconds, ..DeleteOptions::default() })
}

fn propagation(call: &mut Call, cascade: &str) -> Result<Propagation> {
    match (cascade, parse_bool(cascade)) {
        ("background", _) => Ok(Propagation::Background),
        ("foreground", _) => Ok(Propagation::Foreground),
        ("orphan", _) => Ok(Propagation::Orphan),
        (_, Some(cascades)) => {
            let meaning = if cascades { "background" } else { "orphan" };
            call.remark(&format!(
                "warning: --cascade={cascade} is deprecated (boolean value) and can be replaced \
                 with --cascade={meaning}."
            ));
            propagation(call, meaning)
        }
        _ => bail!(
            r#"invalid cascade value ({cascade}). Must be "background", "foreground", or "orphan""#
        ),
    }
}

/// Sends the requests and reports on each. Gives the objects to wait for.
pub fn delete_each(
    call: &mut Call,
    targets: Vec<Target>,
    options: &DeleteOptions,
    ignore_not_found: bool,
) -> Vec<Doomed> {
    let mut doomed = Vec::new();
    for target in targets {
        if !target.kind.namespaced && call.line().text("namespace").is_some() {
            call.warn("deleting cluster-scoped resources, not scoped to the provided namespace");
        }
        if call.dry_run() == DryRun::Client {
            announce(call, &target, options);
            continue;
        }
        match (call.send(Request::Delete(target.key.clone(), options.clone())), &target.source) {
            (Ok(object), _) => {
                announce(call, &target, options);
                if call.dry_run() == DryRun::None {
                    doomed.push((target, object.uid().clone()));
                }
            }
            (Err(refusal), _) if refusal.is_not_found() && ignore_not_found => {}
            (Err(refusal), Some(source)) => call.fail(Error::when("deleting", source, refusal)),
            (Err(refusal), None) => call.fail(refusal.into()),
        }
    }
    doomed
}

fn announce(call: &mut Call, target: &Target, options: &DeleteOptions) {
    let (kind, name) = (target.kind.singular_resource(), &target.key.name);
    if call.line().text("output") == Some("name") {
        return call.say(&format!("{kind}/{name}"));
    }
    let force = if options.grace_seconds == Some(0) { "force " } else { "" };
    let place = match target.key.namespace.as_str() {
        "" => String::new(),
        namespace => format!(" from {namespace} namespace"),
    };
    call.say(&format!("{kind} \"{name}\" {force}deleted{place}{}", call.dry_run().suffix()));
}

/// Blocks until the objects are gone, and goes on with `then`.
pub fn await_removal(
    call: &mut Call,
    doomed: Vec<Doomed>,
    then: impl Fn(&mut Call) -> Result + 'static,
) -> Result {
    let deadline = call.deadline("timeout");
    watch(call, Rc::new(Removal { doomed, deadline, then: Rc::new(then) }), 0)
}

struct Removal {
    doomed: Vec<Doomed>,
    deadline: Option<Time>,
    then: Continuation,
}

/// Goes on with the removal, of whose objects the first `gone` need no further look.
fn watch(call: &mut Call, removal: Rc<Removal>, gone: usize) -> Result {
    let mut is_late = false;
    for (at, (target, uid)) in removal.doomed.iter().enumerate().skip(gone) {
        if call.find(&target.key)?.is_none_or(|object| object.uid() != uid) {
            continue;
        }
        if removal.deadline.is_none_or(|deadline| call.now() < deadline) {
            let removal = removal.clone();
            call.pause(removal.deadline, move |call| watch(call, removal.clone(), at));
            return Ok(());
        }
        call.fail(super::wait::timed_out(target));
        is_late = true;
    }
    if is_late { Ok(()) } else { (removal.then)(call) }
}
