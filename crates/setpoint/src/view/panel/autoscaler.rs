//! An autoscaler, on the card of the workload whose desired count it edits.

use setpoint_api::kinds::AUTOSCALER;
use setpoint_api::{Object, Value};
use setpoint_cluster::Cluster;

use super::{Gauge, Panel, Row};
use crate::view::{Tone, unsigned};

pub fn add(cluster: &Cluster, target: &Object, panel: &mut Panel) {
    let scales_it = |autoscaler: &&Object| {
        let aim = &autoscaler["spec"]["scaleTargetRef"];
        aim["kind"] == target.kind() && aim["name"] == target.name()
    };
    let mut all = cluster.stored().in_namespace(AUTOSCALER, target.namespace());
    let Some(autoscaler) = all.find(scales_it) else { return };
    let [least, most] = ["minReplicas", "maxReplicas"].map(|it| autoscaler["spec"][it].int());
    let text = format!("Autoscaler `{}` sets the count, from {least} to {most}", autoscaler.name());
    let holds = |condition, status| {
        Some(autoscaler.condition(condition)).filter(|it| it["status"] == status)
    };
    let reason = |condition: Option<&Value>| condition.map(|it| it["reason"].text());
    let limit = reason(holds("ScalingLimited", "True"));
    let remark = match reason(holds("ScalingActive", "False")) {
        Some(reason) => Some((Tone::Bad, format!("It cannot: `{reason}`"))),
        None if limit.is_some_and(|it| it == "TooManyReplicas") => {
            Some((Tone::Wait, "It would go higher".into()))
        }
        None if autoscaler.condition("AbleToScale")["reason"] == "ScaleDownStabilized" => {
            Some((Tone::Wait, "It waits before it scales down".into()))
        }
        None => None,
    };
    let remark = remark.map(|(tone, text)| Row::new(Some(tone), text, ""));
    panel.rows.splice(..0, [Row::new(None, text, "").about(autoscaler)].into_iter().chain(remark));
    panel.gauges.splice(..0, cpu(autoscaler));
}

fn cpu(autoscaler: &Object) -> Option<Gauge> {
    let percent = |metrics: &Value, figure: &str| {
        let metric = metrics.items().iter().find(|it| it["resource"]["name"] == "cpu")?;
        metric["resource"][figure]["averageUtilization"].as_int().map(unsigned)
    };
    let target = percent(&autoscaler["spec"]["metrics"], "target")?;
    let (text, used) = match percent(&autoscaler["status"]["currentMetrics"], "current") {
        Some(used) => (format!("CPU at {used}% of requests"), used),
        None => ("CPU not measured yet".into(), 0),
    };
    // The scale stands still, so that the target does.
    let (scale, tone) = (2 * target, if used > target { Tone::Wait } else { Tone::Good });
    let gauge = Gauge::level(text, used.min(scale), scale, tone);
    Some(gauge.with_bound(target, format!("target {target}%")))
}
