//! `kubectl autoscale`

use setpoint_api::autoscaler::resource_metric;
use setpoint_api::kinds::AUTOSCALER;
use setpoint_api::quantity::Quantity;
use setpoint_api::{Value, map};

use crate::call::{Call, DRY_RUN};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{self, SAVE_CONFIG};
use crate::manifests::FILENAME;
use crate::print::{OUTPUT, Printer};
use crate::targets::{self, BareType};

pub const COMMAND: Command = Command {
    summary: "Have an autoscaler set how many pods a workload should have",
    examples: &["deployment web --min=2 --max=10 --cpu=50%"],
    flags: &[&[
        Flag::integer("min", "The fewest pods (default 1)"),
        Flag::integer("max", "The most pods"),
        Flag::text(
            "cpu",
            "The CPU use to aim for: 50% of what a pod requests, or 500m (default 80%)",
        ),
        Flag::text("memory", "The memory use to aim for: 70% of what a pod requests, or 200Mi"),
        Flag::integer("cpu-percent", "Deprecated: use --cpu"),
        Flag::text("name", "The autoscaler's name, if not the workload's"),
        FILENAME,
        SAVE_CONFIG,
        DRY_RUN,
        OUTPUT,
    ]],
    verb: Some(autoscale),
    ..Command::named("autoscale")
};

fn autoscale(call: &mut Call) -> Result {
    let line = call.line();
    if line.text("cpu-percent").is_some() {
        call.remark(
            "Flag --cpu-percent has been deprecated, Use --cpu with percentage or resource \
             quantity format (e.g., '70%' for utilization or '500m' for milliCPU).",
        );
    }
    line.required("max")?;
    let (least, most) = (line.integer("min").unwrap_or(-1), line.integer("max").unwrap_or(-1));
    if most < 1 {
        bail!("--max=MAXPODS is required and must be at least 1, max: {most}");
    }
    if most < least {
        bail!("--max=MAXPODS must be larger or equal to --min=MINPODS, max: {most}, min: {least}");
    }
    let old_cpu = line.integer("cpu-percent").filter(|it| *it > 0).map(|it| format!("{it}%"));
    if old_cpu.is_some() && line.text("cpu").is_some() {
        bail!("--cpu-percent and --cpu are mutually exclusive");
    }
    let mut metrics = Vec::new();
    for (resource, unit, text) in [
        ("cpu", "m", line.text("cpu").or(old_cpu.as_deref())),
        ("memory", "Mi", line.text("memory")),
    ] {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            metrics.push(resource_metric(resource, parse_target(resource, unit, text)?));
        }
    }

    let mut printer = Printer::new(call)?;
    let selection = targets::resolve(call, &line.words, BareType::IsAMistake)?;
    for (target, object) in selection.fetch(call) {
        let kind = &target.kind;
        if !kind.has_scale {
            bail!(
                "cannot autoscale a {}: could not find scale subresource for {}, Resource={} in discovery information",
                kind.name,
                kind.api_version(),
                kind.plural
            );
        }
        let reference = map! { "apiVersion" => kind.api_version(), "kind" => &kind.name, "name" => object.name() };
        let spec = map! { "scaleTargetRef" => reference, "maxReplicas" => most }
            .with("minReplicas", (least > 0).then_some(least))
            .with("metrics", (!metrics.is_empty()).then(|| metrics.clone()));
        let autoscaler =
            generator::blank(call, AUTOSCALER, line.text("name").unwrap_or(object.name()))?
                .with("spec", spec)
                .with("status", map! { "currentMetrics" => Value::Null, "desiredReplicas" => 0 });
        let created = generator::send(call, autoscaler)?;
        printer.print(call, &created, "autoscaled")?;
    }
    Ok(())
}

/// A bare number is in `unit`s.
fn parse_target(resource: &str, unit: &str, text: &str) -> Result<Value> {
    if let Some(number) = text.strip_suffix('%') {
        return match number.parse::<i32>() {
            Ok(percent @ 0..) => {
                Ok(map! { "type" => "Utilization", "averageUtilization" => percent })
            }
            _ => bail!("invalid percentage value: {number}"),
        };
    }
    let unit = if text.ends_with(|last: char| last.is_ascii_digit()) { unit } else { "" };
    match Quantity::parse(&format!("{text}{unit}")) {
        Ok(amount) => Ok(map! { "type" => "AverageValue", "averageValue" => amount.to_string() }),
        Err(_) => bail!("invalid resource {resource} value: {text}"),
    }
}
