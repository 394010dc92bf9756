//! `kubectl drain`

use std::time::Duration;

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{DeleteOptions, Object, Request, StatusReason, Time, aggregate, duration, pod};

use crate::call::{DRY_RUN, DryRun, VerbCall};
use crate::command::KubectlCommand;
use crate::error::{Error, Result};
use crate::flags::{Flag, FlagType};
use crate::targets::SELECTOR;

pub const COMMAND: KubectlCommand = KubectlCommand {
    summary: "Cordon a node and evict its pods, as far as their disruption budgets allow",
    examples: &["node-1 --ignore-daemonsets"],
    flags: &[&[
        Flag::boolean("ignore-daemonsets", "Go on though DaemonSet pods are there. They stay"),
        Flag::boolean("force", "Evict pods that no controller would replace, too"),
        Flag::boolean("delete-emptydir-data", "Evict pods whose emptyDir would be lost, too"),
        Flag::boolean("disable-eviction", "Delete the pods instead, whatever their budgets say"),
        Flag::integer("grace-period", "Seconds that a pod gets to stop"),
        Flag::text("pod-selector", "Only the pods with these labels"),
        Flag::new("timeout", FlagType::Duration, "Give up on a node after this long: 60s"),
        SELECTOR,
        DRY_RUN.with_related_not_simulated(&[]),
    ]],
    flags_not_simulated: &["--chunk-size", "--skip-wait-for-delete-timeout"],
    verb: Some(drain),
    ..KubectlCommand::named("drain")
};

const RETRY_DELAY: Duration = Duration::from_secs(5);

/// A type of pod that blocks a drain unless a flag is given. Models the pod filters of kubectl's
/// `drain` package.
struct DrainFilter {
    applies: fn(&Object) -> bool,
    flag: &'static str,
    error: &'static str,
    warning: &'static str,
    is_evicted: bool,
}

const FILTERS: [DrainFilter; 3] = [
    DrainFilter {
        applies: |pod| pod.controller().is_some_and(|owner| owner.kind() == "DaemonSet"),
        flag: "ignore-daemonsets",
        error: "cannot delete DaemonSet-managed Pods (use --ignore-daemonsets to ignore)",
        warning: "ignoring DaemonSet-managed Pods",
        is_evicted: false,
    },
    DrainFilter {
        applies: |pod| {
            pod["spec"]["volumes"].items().iter().any(|volume| !volume["emptyDir"].is_null())
        },
        flag: "delete-emptydir-data",
        error: "cannot delete Pods with local storage (use --delete-emptydir-data to override)",
        warning: "",
        is_evicted: true,
    },
    DrainFilter {
        applies: |pod| pod.controller().is_none(),
        flag: "force",
        // The real kubectl repeats "cannot delete" too.
        error: "cannot delete cannot delete Pods that declare no controller (use --force to override)",
        warning: "deleting Pods that declare no controller",
        is_evicted: true,
    },
];

/// The state of a `kubectl drain`, which drains its nodes one after another.
#[derive(Clone, Default)]
struct DrainState {
    /// The remaining nodes. The first is being drained.
    nodes: Vec<Object>,
    /// The remaining pods, each with the time of its next eviction attempt, or `None` once its
    /// eviction has been accepted.
    pods: Vec<(Object, Option<Time>)>,
    deadline: Option<Time>,
    failures: Vec<(String, String)>,
}

fn drain(call: &mut VerbCall) -> Result {
    DrainState { nodes: super::set_cordons(call, true)?, ..DrainState::default() }.begin_node(call)
}

impl DrainState {
    fn begin_node(mut self, call: &mut VerbCall) -> Result {
        while let Some(node) = self.nodes.first() {
            match pods_to_evict(call, node)? {
                Ok(pods) => {
                    self.deadline = call.deadline("timeout");
                    self.pods = pods.into_iter().map(|pod| (pod, Some(call.now()))).collect();
                    self.evict(call);
                }
                Err(errors) => self.fail_node(call, &errors),
            }
            if !self.pods.is_empty() {
                return self.wait(call);
            }
        }
        self.finish(call)
    }

    fn wait(self, call: &mut VerbCall) -> Result {
        // A pod whose eviction was rejected sleeps past the deadline, and times out at its next
        // attempt.
        let wake = self.pods.iter().filter_map(|(_, attempt)| attempt.or(self.deadline)).min();
        call.pause(wake, move |call| {
            let mut drain = self.clone();
            drain.evict(call);
            if drain.pods.is_empty() { drain.begin_node(call) } else { drain.wait(call) }
        });
        Ok(())
    }

    /// Attempts the evictions that are due, and finishes the node if no pod is left to wait for.
    fn evict(&mut self, call: &mut VerbCall) {
        let now = call.now();
        let line = call.line();
        let has_timed_out = self.deadline.is_some_and(|deadline| now >= deadline);
        let deletes = line.is_on("disable-eviction");
        let options = DeleteOptions {
            grace_seconds: line.integer("grace-period").filter(|seconds| *seconds >= 0),
            ..Default::default()
        };
        let mut fatal_error = None;
        for (pod, attempt) in
            self.pods.iter_mut().filter(|(_, attempt)| attempt.is_some_and(|due| due <= now))
        {
            if !deletes {
                call.println(&format!(
                    "evicting pod {}/{}{}",
                    pod.namespace(),
                    pod.name(),
                    call.dry_run().suffix()
                ));
            }
            let request = if deletes { Request::delete } else { Request::evict }(
                pod.key().clone(),
                options.clone(),
            );
            *attempt = match (!has_timed_out).then(|| call.write(request, pod.clone())) {
                Some(Ok(_)) => None,
                Some(Err(error)) if error.is_not_found() => None,
                Some(Err(error)) if error.reason == StatusReason::TooManyRequests => {
                    call.eprintln(&format!(
                        "{} (will retry after 5s): {error}",
                        eviction_error_prefix(pod)
                    ));
                    Some(now + RETRY_DELAY)
                }
                Some(Err(error)) => {
                    fatal_error = Some(format!("{}: {error}", eviction_error_prefix(pod)));
                    Some(now)
                }
                None => Some(now),
            };
        }
        self.pods.retain(|(pod, attempt)| {
            let is_dry_run = call.dry_run() != DryRun::None;
            let is_gone = attempt.is_none()
                && call
                    .find(pod.key())
                    .is_ok_and(|found| found.is_none_or(|found| found.uid() != pod.uid()));
            if is_gone {
                call.println(&format!(
                    "{} {}",
                    pod.key(),
                    if deletes { "deleted" } else { "evicted" }
                ));
            }
            !(is_gone || (is_dry_run && attempt.is_none()))
        });

        let has_no_pending_retry =
            self.pods.iter().all(|(_, attempt)| attempt.is_none_or(|due| due <= now));
        if let Some(fatal_error) = fatal_error {
            self.give_up(call, &[fatal_error]);
        } else if self.pods.is_empty() {
            call.println(&format!(
                "{} drained{}",
                self.nodes.remove(0).key(),
                call.dry_run().suffix()
            ));
        } else if has_timed_out && has_no_pending_retry {
            let timeout = duration::print(line.positive_duration("timeout").unwrap_or_default());
            let timeout_error = |(pod, attempt): &(Object, Option<Time>)| match attempt {
                Some(_) => {
                    format!("{}: global timeout reached: {timeout}", eviction_error_prefix(pod))
                }
                None => format!(
                    "error when waiting for pod {:?} in namespace {:?} to terminate: global timeout reached: {timeout}",
                    pod.name(),
                    pod.namespace()
                ),
            };
            self.give_up(call, &Vec::from_iter(self.pods.iter().map(timeout_error)));
        }
    }

    fn give_up(&mut self, call: &mut VerbCall, errors: &[String]) {
        let node = self.nodes[0].name();
        call.eprintln(&format!(
            "There are pending pods in node {node:?} when an error occurred: {}",
            aggregate(errors)
        ));
        self.pods.drain(..).for_each(|(pod, _)| call.eprintln(&pod.key().to_string()));
        self.fail_node(call, errors);
    }

    fn fail_node(&mut self, call: &mut VerbCall, errors: &[String]) {
        let node = self.nodes.remove(0);
        call.eprintln(&format!(
            "error: unable to drain node {:?} due to error: {}, continuing command...",
            node.name(),
            aggregate(errors)
        ));
        self.failures.push((node.name().into(), errors.join("\n")));
    }

    fn finish(self, call: &mut VerbCall) -> Result {
        if !self.failures.is_empty() {
            call.eprintln("There are pending nodes to be drained:");
            self.failures.iter().for_each(|(node, _)| call.eprintln(&format!(" {node}")));
        }
        self.failures.into_iter().for_each(|(_, errors)| call.fail(Error::Verbatim(errors)));
        Ok(())
    }
}

/// Returns the pods to evict, or the reasons that the node cannot be drained.
fn pods_to_evict(
    call: &mut VerbCall,
    node: &Object,
) -> Result<std::result::Result<Vec<Object>, Vec<String>>> {
    let line = call.line();
    let selector =
        Selector::parse(line.text("pod-selector").unwrap_or_default()).map_err(|_| {
            Error::from("--pod-selector=<pod_selector> must be a valid label selector".to_owned())
        })?;
    let mut pods = call.cx.server.list(POD, None);
    pods.retain(|pod| pod::node(pod) == Some(node.name()) && selector.matches(pod.labels()));
    pods.retain(|candidate| candidate.annotation(pod::MIRROR_ANNOTATION).is_none());
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    for filter in FILTERS {
        let is_match = |pod: &Object| !pod::is_finished(pod) && (filter.applies)(pod);
        let names = pods
            .iter()
            .filter(|pod| is_match(pod))
            .map(|pod| format!("{}/{}", pod.namespace(), pod.name()));
        let names = Vec::from_iter(names).join(", ");
        let is_allowed = line.is_on(filter.flag);
        let (list, text) =
            if is_allowed { (&mut warnings, filter.warning) } else { (&mut errors, filter.error) };
        list.extend((!names.is_empty() && !text.is_empty()).then(|| format!("{text}: {names}")));
        pods.retain(|pod| (is_allowed && filter.is_evicted) || !is_match(pod));
    }
    if !errors.is_empty() {
        return Ok(Err(errors));
    }
    if !warnings.is_empty() {
        call.warn(&warnings.join("; "));
    }
    Ok(Ok(pods))
}

fn eviction_error_prefix(pod: &Object) -> String {
    format!("error when evicting pods/{:?} -n {:?}", pod.name(), pod.namespace())
}
