//! Shows a HorizontalPodAutoscaler on the card of the workload that it scales.

use setpoint_api::kinds::HPA;
use setpoint_api::{Object, Value};
use setpoint_cluster::Cluster;
use setpoint_insight::tone::Tone;
use setpoint_insight::units::unsigned;

use super::{Gauge, Panel, PanelRow};

pub fn add(cluster: &Cluster, target: &Object, panel: &mut Panel) {
    let scales_it = |autoscaler: &&Object| {
        let target_ref = &autoscaler["spec"]["scaleTargetRef"];
        target_ref["kind"] == target.kind() && target_ref["name"] == target.name()
    };
    let mut all = cluster.stored().in_namespace(HPA, target.namespace());
    let Some(autoscaler) = all.find(scales_it) else { return };
    let [min, max] = ["minReplicas", "maxReplicas"].map(|field| autoscaler["spec"][field].int());
    let range = format!("{min} to {max}");
    let row = PanelRow::new(None, "Autoscaled".into(), &range).about(autoscaler);
    let gauge = cpu(autoscaler, &range);
    let is_busy =
        gauge.iter().flat_map(|gauge| &gauge.segments).any(|segment| segment.tone == Tone::Wait);
    let reason = |condition| autoscaler.condition(condition)["reason"].str();
    let remark = if autoscaler.condition("ScalingActive")["status"] == "False" {
        Some((Tone::Bad, format!("It cannot: `{}`", reason("ScalingActive"))))
    } else if reason("AbleToScale") == "ScaleDownStabilized" && !is_busy {
        Some((Tone::Wait, "It waits before it scales down".into()))
    } else {
        let is_capped = reason("ScalingLimited") == "TooManyReplicas";
        is_capped.then(|| (Tone::Wait, "It would go higher".into()))
    };
    let remark = remark.map(|(tone, text)| PanelRow::new(Some(tone), text, ""));
    panel.rows.splice(..0, [row].into_iter().chain(remark));
    panel.gauges.splice(..0, gauge);
}

fn cpu(autoscaler: &Object, range: &str) -> Option<Gauge> {
    let percent = |metrics: &Value, figure: &str| {
        let metric = metrics.items().iter().find(|metric| metric["resource"]["name"] == "cpu")?;
        metric["resource"][figure]["averageUtilization"].as_int().map(unsigned)
    };
    let target = percent(&autoscaler["spec"]["metrics"], "target")?;
    let (reading, used) = match percent(&autoscaler["status"]["currentMetrics"], "current") {
        Some(used) => (format!("{used}% of what pods ask for"), used),
        None => ("not measured yet".into(), 0),
    };
    let text = format!("An autoscaler sets the count, from {range}. CPU use is {reading}.");
    // The scale is fixed at twice the target, so that the target's line does not move.
    let scale = 2 * target;
    let tone = if used > target { Tone::Wait } else { Tone::Good };
    let gauge = Gauge::level(text, used.min(scale), scale, tone);
    Some(gauge.with_bound(target, format!("target {target}%")))
}
