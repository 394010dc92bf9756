//! One sync of one HPA: it reads the target's scale, computes and normalises the desired count, and
//! rescales. Models `reconcileAutoscaler`.

use std::cmp::Ordering;

use setpoint_api::autoscaler::{POD_METRICS, scale_target};
use setpoint_api::kinds::{HPA, POD};
use setpoint_api::selector::Selector;
use setpoint_api::typed::{
    ConditionStatus, HorizontalPodAutoscaler, HorizontalPodAutoscalerCondition,
    HorizontalPodAutoscalerStatus, List, MetricSourceType, MetricStatus, Workload,
};
use setpoint_api::{Object, Request, Time, build};

use super::normalize::ScaleHistory;
use super::replica_calculator::{self, ReplicaProposal};
use crate::conditions;
use crate::event_recorder::Event;
use crate::journal::ReconcileDetail;
use crate::runtime::{ApiCall, Halt, Reconcile};
use crate::words::{counted, named};

const ABLE_TO_SCALE: &str = "AbleToScale";
const SCALING_ACTIVE: &str = "ScalingActive";

pub struct HpaSync<'a> {
    autoscaler: &'a HorizontalPodAutoscaler,
    /// Rounded down to whole seconds, so that syncs are a whole number of periods apart.
    started_at: Time,
    pub status: HorizontalPodAutoscalerStatus,
    pub history: ScaleHistory,
}

impl<'a> HpaSync<'a> {
    pub fn new(
        autoscaler: &'a HorizontalPodAutoscaler,
        mut history: ScaleHistory,
        now: Time,
    ) -> HpaSync<'a> {
        let started_at = Time::from_millis(now.millis() / 1000 * 1000);
        history.catch_up(started_at);
        HpaSync { autoscaler, started_at, status: autoscaler.status().clone(), history }
    }

    /// Runs the sync. Returns true if later syncs would have the same result until something
    /// changes.
    pub fn execute(&mut self, reconcile: &mut Reconcile) -> Result<bool, Halt> {
        let Some(workload) = self.fetch_target(reconcile)? else { return Ok(false) };
        let spec = self.autoscaler.spec();
        let current = workload.spec().replicas().unwrap_or(0);
        let min_replicas = spec.min_replicas();
        let max_replicas = spec.max_replicas();
        reconcile.observe(format_args!(
            "{} asks for {}, and may have {min_replicas} to {max_replicas}",
            named(workload.key()),
            counted(current, "pod")
        ));
        self.history.record_initial_recommendation(current, self.started_at);
        self.status.set_current_replicas(current);
        *self.status.current_metrics_mut() = List::default();

        if current == 0 {
            reconcile.compare("A count of zero switches autoscaling off");
            let message = "scaling is disabled since the replica count of the target is zero";
            self.set_condition(SCALING_ACTIVE, false, "ScalingDisabled", message);
            self.status.set_desired_replicas(0);
            return Ok(true);
        }
        if !(min_replicas..=max_replicas).contains(&current) {
            reconcile.compare("The count is out of bounds, whatever the pods use");
            let (bound, side) = if current > max_replicas {
                (max_replicas, "above Spec.Max")
            } else {
                (min_replicas, "below Spec.Min")
            };
            let reason = format!("Current number of replicas {side}Replicas");
            return self.rescale(
                reconcile,
                workload,
                bound,
                &reason,
                "whoever set it, it was out of bounds",
            );
        }

        let Some(proposal) = self.compute_replicas(reconcile, workload)? else { return Ok(false) };
        let normalized = self.history.normalize(spec, current, proposal.replicas, self.started_at);
        self.set_condition(
            ABLE_TO_SCALE,
            true,
            normalized.stabilization.reason,
            normalized.stabilization.message,
        );
        self.set_condition(
            "ScalingLimited",
            normalized.is_limited,
            normalized.limit.reason,
            normalized.limit.message,
        );
        for condition in [normalized.stabilization, normalized.limit]
            .iter()
            .filter(|condition| !condition.explanation.is_empty())
        {
            reconcile.observe(condition.explanation);
        }
        reconcile
            .compare(format_args!("The count should be {}, and is {current}", normalized.replicas));
        if normalized.replicas == current {
            self.status.set_desired_replicas(current);
            return Ok(proposal.is_complete && !normalized.may_change_with_time);
        }
        let reason = match proposal.replicas.cmp(&current) {
            Ordering::Greater => format!("{} above target", proposal.metric_name),
            Ordering::Less => "All metrics below target".into(),
            Ordering::Equal => String::new(),
        };
        let finding = match proposal.replicas == current {
            true => "it follows an earlier recommendation, which a limit on its pace held back",
            false => &proposal.finding,
        };
        self.rescale(reconcile, workload, normalized.replicas, &reason, finding)
    }

    fn fetch_target<'r>(
        &mut self,
        reconcile: &mut Reconcile<'r>,
    ) -> Result<Option<&'r Workload>, Halt> {
        let key = scale_target(self.autoscaler);
        let named_group = api_group(self.autoscaler.spec().scale_target_ref().api_version());
        let is_in_group = |found: &Object| api_group(found.api_version()) == named_group;
        let no_match = format!("no matches for kind \"{}\" in group \"{named_group}\"", key.kind);
        let is_known = reconcile.knows_kind(&key.kind);
        let error_message = match reconcile.send(Request::get(key.clone()))? {
            Err(error) if is_known => error.message.clone(),
            Ok(found) if is_in_group(found) && Workload::of(found).spec().replicas().is_none() => {
                "the server could not find the requested resource".into()
            }
            Ok(found) if is_in_group(found) => {
                let message = "the HPA controller was able to get the target's current scale";
                self.set_condition(ABLE_TO_SCALE, true, "SucceededGetScale", message);
                return Ok(Some(Workload::of(found)));
            }
            _ => no_match,
        };
        reconcile
            .compare(format_args!("It cannot read the count of {}: {error_message}", named(&key)));
        let message = format!(
            "the HPA controller was unable to get the target's current scale: {error_message}"
        );
        self.set_condition(ABLE_TO_SCALE, false, "FailedGetScale", &message);
        reconcile.emit(Event::warning(self.autoscaler, "FailedGetScale", error_message));
        Ok(None)
    }

    /// Returns the proposal of the metric that asks for the most pods. Models
    /// `computeReplicasForMetrics`.
    fn compute_replicas(
        &mut self,
        reconcile: &mut Reconcile,
        workload: &Workload,
    ) -> Result<Option<ReplicaProposal>, Halt> {
        let autoscaler = self.autoscaler;
        let selector = Selector::of(workload).unwrap_or_default();
        let namespace = autoscaler.namespace();
        let current = workload.spec().replicas().unwrap_or(0);
        let hpas = reconcile
            .cache()
            .in_namespace(HPA, namespace)
            .filter(|hpa| scale_target(hpa) == *workload.key());
        if let hpas @ [_, _, ..] =
            Vec::from_iter(hpas.map(|hpa| format!("{namespace}/{}", hpa.name()))).as_slice()
        {
            let error = format!(
                "pods by selector {selector} are controlled by multiple HPAs: [{}]",
                hpas.join(" ")
            );
            self.set_condition(SCALING_ACTIVE, false, "AmbiguousSelector", &error);
            reconcile.emit(Event::warning(autoscaler, "AmbiguousSelector", error.clone()));
            return Ok(self.report_compute_failure(reconcile, error));
        }
        let query =
            Request::list(POD_METRICS, Some(namespace)).label_selector(&selector.to_string());
        let samples = reconcile.send(ApiCall::new("Fetch the latest", query))?;
        let pods = Vec::from_iter(reconcile.cache().select(POD, namespace, &selector));

        let metrics = autoscaler.spec().metrics();
        let mut largest = None::<ReplicaProposal>;
        let mut errors = Vec::new();
        let mut is_complete = true;
        for metric in metrics {
            let mut entry = build!(MetricStatus { type_: MetricSourceType::Unset });
            match replica_calculator::calculate(metric, current, &pods, samples, reconcile.now()) {
                Ok(proposal) => {
                    proposal.explanation.iter().for_each(|line| reconcile.observe(line));
                    entry = proposal.status.clone();
                    is_complete &= proposal.is_complete;
                    largest = largest
                        .filter(|largest| largest.replicas >= proposal.replicas)
                        .or(Some(proposal));
                }
                Err(error) => {
                    let reason = format!("FailedGet{}Metric", metric.type_());
                    reconcile.observe(format_args!("A metric is unknown: {}", error.root_cause));
                    reconcile.emit(Event::warning(autoscaler, &reason, error.message.clone()));
                    errors.push((reason, error));
                }
            }
            self.status.current_metrics_mut().push(entry);
        }
        // A failed metric might have asked for more pods, so it prevents only scaling down.
        if let Some(proposal) =
            largest.filter(|largest| errors.is_empty() || largest.replicas >= current)
        {
            let message = format!(
                "the HPA was able to successfully calculate a replica count from {}",
                proposal.metric_name
            );
            self.set_condition(SCALING_ACTIVE, true, "ValidMetricFound", &message);
            return Ok(Some(ReplicaProposal {
                is_complete: is_complete && errors.is_empty(),
                ..proposal
            }));
        }
        let Some((reason, first)) = errors.first() else { return Ok(None) };
        let missing_request = first.missing_request.clone();
        reconcile.record_detail(ReconcileDetail::MetricFailed { missing_request });
        let message = format!("the HPA was unable to compute the replica count: {}", first.message);
        self.set_condition(SCALING_ACTIVE, false, reason, &message);
        let summary = format!(
            "invalid metrics ({} invalid out of {}), first error is: failed to get {} metric value: {}",
            errors.len(),
            metrics.len(),
            first.subject,
            first.message
        );
        Ok(self.report_compute_failure(reconcile, summary))
    }

    fn report_compute_failure(
        &self,
        reconcile: &mut Reconcile,
        message: String,
    ) -> Option<ReplicaProposal> {
        reconcile.compare("It cannot work out a count, so it leaves the count alone");
        reconcile.emit(Event::warning(self.autoscaler, "FailedComputeMetricsReplicas", message));
        None
    }

    fn rescale(
        &mut self,
        reconcile: &mut Reconcile,
        workload: &Workload,
        replicas: i64,
        reason: &str,
        explanation: &str,
    ) -> Result<bool, Halt> {
        let message = format!("New size: {replicas}; reason: {reason}");
        let request = Request::scale(workload.key().clone(), replicas);
        if let Err(error) = reconcile.send(ApiCall::from(request).because(explanation))? {
            reconcile.emit(Event::warning(
                self.autoscaler,
                "FailedRescale",
                format!("{message}; error: {error}"),
            ));
            let message =
                format!("the HPA controller was unable to update the target scale: {error}");
            self.set_condition(ABLE_TO_SCALE, false, "FailedUpdateScale", &message);
            return Ok(false);
        }
        reconcile.emit(Event::normal(self.autoscaler, "SuccessfulRescale", message));
        let message =
            format!("the HPA controller was able to update the target scale to {replicas}");
        self.set_condition(ABLE_TO_SCALE, true, "SucceededRescale", &message);
        self.history
            .record_scale(replicas - workload.spec().replicas().unwrap_or(0), self.started_at);
        self.status.set_desired_replicas(replicas);
        self.status.set_last_scale_time(self.started_at);
        Ok(false)
    }

    fn set_condition(&mut self, name: &str, is_true: bool, reason: &str, message: &str) {
        let condition = build!(HorizontalPodAutoscalerCondition {
            type_: name,
            status: ConditionStatus::from(is_true),
            reason,
            message,
        });
        let previous = self.autoscaler.status().condition(name);
        let condition = conditions::stamped(condition, previous, self.started_at);
        conditions::set(self.status.conditions_mut(), condition);
    }
}

fn api_group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
