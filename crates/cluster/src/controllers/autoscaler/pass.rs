//! One pass over one autoscaler: read the count, measure, restrain, write. Models `reconcileAutoscaler`.

use std::cmp::Ordering;

use setpoint_api::autoscaler::{POD_METRICS, source_field, target};
use setpoint_api::kinds::{AUTOSCALER, POD};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Request, Time, Value, map};

use super::measure::{self, Measure};
use super::pace::History;
use crate::apiserver::Event;
use crate::conditions;
use crate::runtime::{Call, Halt, Reconcile};
use crate::words::{counted, named};

const ABLE: &str = "AbleToScale";
const ACTIVE: &str = "ScalingActive";

pub struct Pass<'a> {
    autoscaler: &'a Object,
    /// In whole seconds, so that passes are a whole number of periods apart.
    began: Time,
    pub status: Value,
    pub history: History,
}

impl<'a> Pass<'a> {
    pub fn new(autoscaler: &'a Object, mut history: History, now: Time) -> Pass<'a> {
        let began = Time::from_millis(now.millis() / 1000 * 1000);
        history.catch_up(began);
        Pass { autoscaler, began, status: autoscaler["status"].clone(), history }
    }

    /// Whether further passes would find the same, for as long as nothing changes.
    pub fn make(&mut self, run: &mut Reconcile) -> Result<bool, Halt> {
        let Some(workload) = self.fetch_target(run)? else { return Ok(false) };
        let (spec, current) = (&self.autoscaler["spec"], workload["spec"]["replicas"].int());
        let (least, most) = (spec["minReplicas"].int(), spec["maxReplicas"].int());
        run.observe(format_args!(
            "{} asks for {}, and may have {least} to {most}",
            named(workload.key()),
            counted(current, "pod")
        ));
        self.history.begin_with(current, self.began);
        self.status.set("currentReplicas", (current > 0).then_some(current));
        self.status["currentMetrics"] = Value::Null;

        if current == 0 {
            run.compare("A count of zero switches autoscaling off");
            let message = "scaling is disabled since the replica count of the target is zero";
            self.set_condition(ACTIVE, false, "ScalingDisabled", message);
            self.status.set("desiredReplicas", 0);
            return Ok(true);
        }
        if !(least..=most).contains(&current) {
            run.compare("The count is out of bounds, whatever the pods use");
            let (bound, side) =
                if current > most { (most, "above Spec.Max") } else { (least, "below Spec.Min") };
            let reason = format!("Current number of replicas {side}Replicas");
            return self.rescale(
                run,
                workload,
                bound,
                &reason,
                "whoever set it, it was out of bounds",
            );
        }

        let Some(measure) = self.measure(run, workload)? else { return Ok(false) };
        let pace = self.history.restrain(spec, current, measure.replicas, self.began);
        self.set_condition(ABLE, true, pace.steadying.reason, pace.steadying.message);
        self.set_condition(
            "ScalingLimited",
            pace.is_limited,
            pace.limit.reason,
            pace.limit.message,
        );
        for restraint in [pace.steadying, pace.limit].iter().filter(|it| !it.plainly.is_empty()) {
            run.observe(restraint.plainly);
        }
        run.compare(format_args!("The count should be {}, and is {current}", pace.replicas));
        if pace.replicas == current {
            self.status.set("desiredReplicas", current);
            return Ok(measure.is_complete && !pace.may_ease);
        }
        let reason = match measure.replicas.cmp(&current) {
            Ordering::Greater => format!("{} above target", measure.title),
            Ordering::Less => "All metrics below target".into(),
            Ordering::Equal => String::new(),
        };
        let finding = match measure.replicas == current {
            true => "it follows an earlier recommendation, which a limit on its pace held back",
            false => &measure.finding,
        };
        self.rescale(run, workload, pace.replicas, &reason, finding)
    }

    fn fetch_target<'r>(&mut self, run: &mut Reconcile<'r>) -> Result<Option<&'r Object>, Halt> {
        let key = target(self.autoscaler);
        let group = |it: &Value| {
            it["apiVersion"].str().split_once('/').map_or("", |(group, _)| group).to_owned()
        };
        let named_group = group(&self.autoscaler["spec"]["scaleTargetRef"]);
        let no_match = format!("no matches for kind \"{}\" in group \"{named_group}\"", key.kind);
        let is_known = run.knows_kind(&key.kind);
        let fault = match run.send(Request::Get(key.clone()))? {
            Err(error) if is_known => error.message.clone(),
            Ok(found) if group(found) == named_group && found["spec"]["replicas"].is_null() => {
                "the server could not find the requested resource".into()
            }
            Ok(found) if group(found) == named_group => {
                let message = "the HPA controller was able to get the target's current scale";
                self.set_condition(ABLE, true, "SucceededGetScale", message);
                return Ok(Some(found));
            }
            _ => no_match,
        };
        run.compare(format_args!("It cannot read the count of {}: {fault}", named(&key)));
        let message =
            format!("the HPA controller was unable to get the target's current scale: {fault}");
        self.set_condition(ABLE, false, "FailedGetScale", &message);
        run.emit(Event::warning(self.autoscaler, "FailedGetScale", fault));
        Ok(None)
    }

    /// The metric that asks for the most pods. Models `computeReplicasForMetrics`.
    fn measure(&mut self, run: &mut Reconcile, workload: &Object) -> Result<Option<Measure>, Halt> {
        let (autoscaler, selector) = (self.autoscaler, Selector::of(workload).unwrap_or_default());
        let (namespace, current) = (autoscaler.namespace(), workload["spec"]["replicas"].int());
        let rivals = run
            .cache()
            .in_namespace(AUTOSCALER, namespace)
            .filter(|it| target(it) == *workload.key());
        if let rivals @ [_, _, ..] =
            Vec::from_iter(rivals.map(|it| format!("{namespace}/{}", it.name()))).as_slice()
        {
            let fault = format!(
                "pods by selector {selector} are controlled by multiple HPAs: [{}]",
                rivals.join(" ")
            );
            self.set_condition(ACTIVE, false, "AmbiguousSelector", &fault);
            run.emit(Event::warning(autoscaler, "AmbiguousSelector", fault.clone()));
            return Ok(self.give_up(run, fault));
        }
        let query = Request::Get(Key::new(POD_METRICS, namespace, &selector.to_string()));
        let samples = run.send(Call::new("Fetch the latest", query))?;
        let pods = Vec::from_iter(run.cache().select(POD, namespace, &selector));

        let metrics = autoscaler["spec"]["metrics"].items();
        let (mut largest, mut faults, mut is_complete) = (None::<Measure>, Vec::new(), true);
        for metric in metrics {
            let mut entry = map! { "type" => "" };
            match measure::of(metric, current, &pods, samples, run.now()) {
                Ok(measure) => {
                    measure.working.iter().for_each(|line| run.observe(line));
                    entry =
                        map! { "type" => &metric["type"], source_field(metric) => &measure.status };
                    is_complete &= measure.is_complete;
                    largest =
                        largest.filter(|it| it.replicas >= measure.replicas).or(Some(measure));
                }
                Err(fault) => {
                    let reason = format!("FailedGet{}Metric", metric["type"].str());
                    run.observe(format_args!("A metric is unknown: {}", fault.root));
                    run.emit(Event::warning(autoscaler, &reason, fault.message.clone()));
                    faults.push((reason, fault));
                }
            }
            self.status["currentMetrics"].items_mut().push(entry);
        }
        // A metric that is unknown might have asked for more, so it bars only shrinking.
        if let Some(measure) = largest.filter(|it| faults.is_empty() || it.replicas >= current) {
            let message = format!(
                "the HPA was able to successfully calculate a replica count from {}",
                measure.title
            );
            self.set_condition(ACTIVE, true, "ValidMetricFound", &message);
            return Ok(Some(Measure { is_complete: is_complete && faults.is_empty(), ..measure }));
        }
        let Some((reason, first)) = faults.first() else { return Ok(None) };
        let message = format!("the HPA was unable to compute the replica count: {}", first.message);
        self.set_condition(ACTIVE, false, reason, &message);
        let summary = format!(
            "invalid metrics ({} invalid out of {}), first error is: failed to get {} metric value: {}",
            faults.len(),
            metrics.len(),
            first.subject,
            first.message
        );
        Ok(self.give_up(run, summary))
    }

    fn give_up(&self, run: &mut Reconcile, message: String) -> Option<Measure> {
        run.compare("It cannot work out a count, so it leaves the count alone");
        run.emit(Event::warning(self.autoscaler, "FailedComputeMetricsReplicas", message));
        None
    }

    fn rescale(
        &mut self,
        run: &mut Reconcile,
        workload: &Object,
        replicas: i64,
        reason: &str,
        plainly: &str,
    ) -> Result<bool, Halt> {
        let message = format!("New size: {replicas}; reason: {reason}");
        let request = Request::Scale(workload.key().clone(), replicas);
        if let Err(error) = run.send(Call::from(request).because(plainly))? {
            run.emit(Event::warning(
                self.autoscaler,
                "FailedRescale",
                format!("{message}; error: {error}"),
            ));
            let message =
                format!("the HPA controller was unable to update the target scale: {error}");
            self.set_condition(ABLE, false, "FailedUpdateScale", &message);
            return Ok(false);
        }
        run.emit(Event::normal(self.autoscaler, "SuccessfulRescale", message));
        let message =
            format!("the HPA controller was able to update the target scale to {replicas}");
        self.set_condition(ABLE, true, "SucceededRescale", &message);
        self.history.note_change(replicas - workload["spec"]["replicas"].int(), self.began);
        self.status.set("desiredReplicas", replicas);
        self.status.set("lastScaleTime", self.began);
        Ok(false)
    }

    fn set_condition(&mut self, name: &str, holds: bool, reason: &str, message: &str) {
        let state = conditions::status(holds);
        let condition = map! {
            "type" => name,
            "status" => state,
            "reason" => reason,
            "message" => message,
            "lastTransitionTime" => conditions::since(self.autoscaler.condition(name), state, self.began),
        };
        conditions::put(self.status["conditions"].items_mut(), condition);
    }
}
