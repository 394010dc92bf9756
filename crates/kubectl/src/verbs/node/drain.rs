//! `kubectl drain`

use std::time::Duration;

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{DeleteOptions, Object, Reason, Request, Time, aggregate, duration, pod};

use crate::call::{Call, DRY_RUN, DryRun};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::flags::{Flag, Takes};
use crate::targets::SELECTOR;

pub const COMMAND: Command = Command {
    summary: "Cordon a node and evict its pods, as far as their disruption budgets allow",
    examples: &["node-1 --ignore-daemonsets"],
    flags: &[&[
        Flag::switch("ignore-daemonsets", "Go on though DaemonSet pods are there. They stay"),
        Flag::switch("force", "Evict pods that no controller would replace, too"),
        Flag::switch("delete-emptydir-data", "Evict pods whose emptyDir would be lost, too"),
        Flag::switch("disable-eviction", "Delete the pods instead, whatever their budgets say"),
        Flag::integer("grace-period", "Seconds that a pod gets to stop"),
        Flag::text("pod-selector", "Only the pods with these labels"),
        Flag::new("timeout", Takes::Duration, "Give up on a node after this long: 60s"),
        SELECTOR,
        DRY_RUN.comes_with(""),
    ]],
    flags_not_simulated: "--chunk-size --skip-wait-for-delete-timeout",
    verb: Some(drain),
    ..Command::named("drain")
};

const RETRY_DELAY: Duration = Duration::from_secs(5);

/// A sort of pod that stops a drain unless a flag is given.
struct Hazard {
    applies: fn(&Object) -> bool,
    flag: &'static str,
    refusal: &'static str,
    warning: &'static str,
    is_evicted: bool,
}

const HAZARDS: [Hazard; 3] = [
    Hazard {
        applies: |pod| pod.controller().is_some_and(|owner| owner.kind() == "DaemonSet"),
        flag: "ignore-daemonsets",
        refusal: "cannot delete DaemonSet-managed Pods (use --ignore-daemonsets to ignore)",
        warning: "ignoring DaemonSet-managed Pods",
        is_evicted: false,
    },
    Hazard {
        applies: |pod| {
            pod["spec"]["volumes"].items().iter().any(|volume| !volume["emptyDir"].is_null())
        },
        flag: "delete-emptydir-data",
        refusal: "cannot delete Pods with local storage (use --delete-emptydir-data to override)",
        warning: "",
        is_evicted: true,
    },
    Hazard {
        applies: |pod| pod.controller().is_none(),
        flag: "force",
        // The real one stutters too.
        refusal: "cannot delete cannot delete Pods that declare no controller (use --force to override)",
        warning: "deleting Pods that declare no controller",
        is_evicted: true,
    },
];

/// Nodes are drained one after another.
#[derive(Clone, Default)]
struct Drain {
    /// The first is being drained.
    nodes: Vec<Object>,
    /// Each with the time of its next attempt, or `None` once its eviction has been granted.
    pods: Vec<(Object, Option<Time>)>,
    deadline: Option<Time>,
    failures: Vec<(String, String)>,
}

fn drain(call: &mut Call) -> Result {
    Drain { nodes: super::set_cordons(call, true)?, ..Drain::default() }.begin_node(call)
}

impl Drain {
    fn begin_node(mut self, call: &mut Call) -> Result {
        while let Some(node) = self.nodes.first() {
            match pods_to_evict(call, node)? {
                Ok(pods) => {
                    self.deadline = call.deadline("timeout");
                    self.pods = pods.into_iter().map(|pod| (pod, Some(call.now()))).collect();
                    self.evict(call);
                }
                Err(refusals) => self.fail_node(call, &refusals),
            }
            if !self.pods.is_empty() {
                return self.wait(call);
            }
        }
        self.conclude(call)
    }

    fn wait(self, call: &mut Call) -> Result {
        // A refused eviction sleeps through the deadline, and meets it at its next attempt.
        let wake = self.pods.iter().filter_map(|(_, attempt)| attempt.or(self.deadline)).min();
        call.pause(wake, move |call| {
            let mut drain = self.clone();
            drain.evict(call);
            if drain.pods.is_empty() { drain.begin_node(call) } else { drain.wait(call) }
        });
        Ok(())
    }

    /// Makes the attempts that are due, and finishes with the node if no pod is left to wait for.
    fn evict(&mut self, call: &mut Call) {
        let (now, line) = (call.now(), call.line());
        let is_late = self.deadline.is_some_and(|deadline| now >= deadline);
        let deletes = line.is_on("disable-eviction");
        let options = DeleteOptions {
            grace_seconds: line.integer("grace-period").filter(|seconds| *seconds >= 0),
            ..Default::default()
        };
        let mut fault = None;
        for (pod, attempt) in
            self.pods.iter_mut().filter(|(_, attempt)| attempt.is_some_and(|at| at <= now))
        {
            if !deletes {
                call.say(&format!(
                    "evicting pod {}/{}{}",
                    pod.namespace(),
                    pod.name(),
                    call.dry_run().suffix()
                ));
            }
            let request = if deletes { Request::Delete } else { Request::Evict }(
                pod.key().clone(),
                options.clone(),
            );
            *attempt = match (!is_late).then(|| call.write(request, pod.clone())) {
                Some(Ok(_)) => None,
                Some(Err(error)) if error.is_not_found() => None,
                Some(Err(error)) if error.reason == Reason::TooManyRequests => {
                    call.remark(&format!("{} (will retry after 5s): {error}", evicting(pod)));
                    Some(now + RETRY_DELAY)
                }
                Some(Err(error)) => {
                    fault = Some(format!("{}: {error}", evicting(pod)));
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
                call.say(&format!("{} {}", pod.key(), if deletes { "deleted" } else { "evicted" }));
            }
            !(is_gone || (is_dry_run && attempt.is_none()))
        });

        let is_awake = self.pods.iter().all(|(_, attempt)| attempt.is_none_or(|at| at <= now));
        if let Some(fault) = fault {
            self.give_up(call, &[fault]);
        } else if self.pods.is_empty() {
            call.say(&format!("{} drained{}", self.nodes.remove(0).key(), call.dry_run().suffix()));
        } else if is_late && is_awake {
            let timeout = duration::print(line.span("timeout").unwrap_or_default());
            let late = |(pod, attempt): &(Object, Option<Time>)| match attempt {
                Some(_) => format!("{}: global timeout reached: {timeout}", evicting(pod)),
                None => format!(
                    "error when waiting for pod {:?} in namespace {:?} to terminate: global timeout reached: {timeout}",
                    pod.name(),
                    pod.namespace()
                ),
            };
            self.give_up(call, &Vec::from_iter(self.pods.iter().map(late)));
        }
    }

    fn give_up(&mut self, call: &mut Call, faults: &[String]) {
        let node = self.nodes[0].name();
        call.remark(&format!(
            "There are pending pods in node {node:?} when an error occurred: {}",
            aggregate(faults)
        ));
        self.pods.drain(..).for_each(|(pod, _)| call.remark(&pod.key().to_string()));
        self.fail_node(call, faults);
    }

    fn fail_node(&mut self, call: &mut Call, faults: &[String]) {
        let node = self.nodes.remove(0);
        call.remark(&format!(
            "error: unable to drain node {:?} due to error: {}, continuing command...",
            node.name(),
            aggregate(faults)
        ));
        self.failures.push((node.name().into(), faults.join("\n")));
    }

    fn conclude(self, call: &mut Call) -> Result {
        if !self.failures.is_empty() {
            call.remark("There are pending nodes to be drained:");
            self.failures.iter().for_each(|(node, _)| call.remark(&format!(" {node}")));
        }
        self.failures.into_iter().for_each(|(_, faults)| call.fail(Error::Verbatim(faults)));
        Ok(())
    }
}

/// The pods, or the reasons that the node cannot be drained.
fn pods_to_evict(
    call: &mut Call,
    node: &Object,
) -> Result<std::result::Result<Vec<Object>, Vec<String>>> {
    let line = call.line();
    let selector =
        Selector::parse(line.text("pod-selector").unwrap_or_default()).map_err(|_| {
            Error::from("--pod-selector=<pod_selector> must be a valid label selector".to_owned())
        })?;
    let mut pods = call.cx.server.list(POD, None);
    pods.retain(|pod| pod::node(pod) == Some(node.name()) && selector.matches(pod.labels()));
    pods.retain(|each| each.annotation(pod::MIRROR).is_none());
    let (mut refusals, mut warnings) = (Vec::new(), Vec::new());
    for hazard in HAZARDS {
        let is_hazard = |pod: &Object| !pod::is_finished(pod) && (hazard.applies)(pod);
        let names = pods
            .iter()
            .filter(|pod| is_hazard(pod))
            .map(|pod| format!("{}/{}", pod.namespace(), pod.name()));
        let (names, is_allowed) = (Vec::from_iter(names).join(", "), line.is_on(hazard.flag));
        let (list, text) = if is_allowed {
            (&mut warnings, hazard.warning)
        } else {
            (&mut refusals, hazard.refusal)
        };
        list.extend((!names.is_empty() && !text.is_empty()).then(|| format!("{text}: {names}")));
        pods.retain(|pod| (is_allowed && hazard.is_evicted) || !is_hazard(pod));
    }
    if !refusals.is_empty() {
        return Ok(Err(refusals));
    }
    if !warnings.is_empty() {
        call.warn(&warnings.join("; "));
    }
    Ok(Ok(pods))
}

fn evicting(pod: &Object) -> String {
    format!("error when evicting pods/{:?} -n {:?}", pod.name(), pod.namespace())
}
