//! `sim inside`, which prints a controller's cache, work queue and reconciles.

use setpoint_cluster::Cluster;
use setpoint_insight::inside::{
    CacheComparison, ComparisonView, ControllerView, PipelineStage, ReconcileHistory,
    ReconcileMarker, ReconcileView,
};

use super::SimCall;

pub(super) fn report(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let called = call.cluster.controllers_named(&call.controller(arguments[0])?)?;
    let reports = called.iter().filter_map(|controller| describe(call.cluster, *controller));
    Ok(Vec::from_iter(reports).join("\n\n").replace('`', ""))
}

fn describe(
    cluster: &Cluster,
    controller: setpoint_cluster::ControlLoopInspector,
) -> Option<String> {
    let inside = ControllerView::of(cluster, &controller.config().name)?;
    let mut status = vec![inside.status_line()];
    status.extend(controller.faults().iter().map(|active| format!("Fault: {}.", active.fault)));

    let mut sections = vec![section(&controller.config().title, status), cache(inside.cache())];
    sections.extend(inside.work().into_iter().map(station));
    sections.extend(inside.reconciles(None).into_iter().flat_map(reconciles));
    Some(sections.join("\n"))
}

fn section(title: &str, lines: Vec<String>) -> String {
    lines.iter().fold(format!("{title}:"), |text, line| text + "\n  " + line)
}

fn cache(cache: CacheComparison) -> String {
    let mut lines = vec![cache.summary];
    for row in cache.rows {
        let Some((_, word)) = row.difference.map(|difference| difference.label()) else { continue };
        let [believed, stored] =
            [row.cached, row.stored].map(|value| value.unwrap_or("absent".into()));
        lines.push(format!(
            "[{word}] {} {}: {believed} in the cache, {stored} in the API server",
            row.kind, row.name
        ));
        lines.extend(row.pending_events.map(|event| format!("  {event}")));
    }
    section("Cache", lines)
}

fn station(station: PipelineStage) -> String {
    let items = station.items.iter().map(|item| format!("[{}] {}", item.state, item.text));
    section(station.title, items.chain(station.footnote).collect())
}

fn reconciles(reconciles: ReconcileHistory) -> [String; 2] {
    let row = Vec::from_iter(reconciles.row.iter().map(beat)).join(", ");
    [section(&reconciles.caption, vec![row]), reconcile(reconciles.shown)]
}

fn beat(beat: &ReconcileMarker) -> String {
    let summary = match (beat.counted, beat.effect.as_str()) {
        (Some(counted), "") => counted.to_string(),
        (Some(counted), effect) => format!("{counted} ({effect})"),
        (None, "") => "idle".into(),
        (None, effect) => effect.into(),
    };
    match beat.numbers.len() {
        1 => summary,
        times => format!("{summary} ×{times}"),
    }
}

fn reconcile(reconcile: ReconcileView) -> String {
    let comparison = reconcile.comparison.map(|comparison| match comparison {
        ComparisonView::Counts { desired, counted, result, .. } => {
            format!("{desired} desired − {counted} counted = {result}")
        }
        ComparisonView::Text(text) => text,
    });
    let parts = [
        ("Woken:  ", reconcile.woken_by),
        ("Observe:", reconcile.observed),
        ("Compare:", Vec::from_iter(comparison)),
        ("Act:    ", reconcile.actions),
    ];
    let lines = parts
        .iter()
        .flat_map(|(part, lines)| lines.iter().map(move |line| format!("{part} {line}")));
    section(&format!("Reconcile {}, of {}", reconcile.number, reconcile.subject), lines.collect())
}
