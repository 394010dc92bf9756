//! `kubectl create quota`, `poddisruptionbudget` and `priorityclass`

use setpoint_api::quantity::Quantity;
use setpoint_api::selector::Selector;
use setpoint_api::{Value, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Error, Result, bail};
use crate::flags::Flag;
use crate::generator::{
    COMMON_FLAGS, create_and_print, int_or_string, name, new_object, string_list,
};

pub const QUOTA: KubectlCommand = KubectlCommand {
    aliases: &["resourcequota"],
    summary: "Create a ResourceQuota",
    examples: &["small --hard=cpu=2,memory=4Gi,pods=10"],
    flags: &[
        &[
            Flag::text("hard", "The limits, as RESOURCE=AMOUNT,…"),
            Flag::text("scopes", "Count only these classes of pod"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_quota),
    ..KubectlCommand::named("quota")
};

pub const DISRUPTION_BUDGET: KubectlCommand = KubectlCommand {
    aliases: &["pdb"],
    summary: "Create a PodDisruptionBudget",
    examples: &["web --selector=app=web --min-available=2"],
    flags: &[
        &[
            Flag::text("selector", "The pods' labels: app=web"),
            Flag::text("min-available", "How many must stay, as a number or a percentage"),
            Flag::text("max-unavailable", "How many may be missing, likewise"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_disruption_budget),
    ..KubectlCommand::named("poddisruptionbudget")
};

pub const PRIORITY_CLASS: KubectlCommand = KubectlCommand {
    aliases: &["pc"],
    summary: "Create a PriorityClass",
    examples: &["high --value=1000"],
    flags: &[
        &[
            Flag::integer("value", "The priority"),
            Flag::text("description", "When to use it"),
            Flag::boolean("global-default", "Give it to pods that name no class"),
            Flag::text("preemption-policy", "PreemptLowerPriority (default) or Never"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_priority_class),
    ..KubectlCommand::named("priorityclass")
};

fn create_quota(call: &mut VerbCall) -> Result {
    let line = call.line();
    let mut spec = map! {}.with("scopes", string_list(&line.list("scopes")));
    for limit in line.list("hard") {
        let Some((resource, amount)) = limit.split_once('=') else {
            bail!("Invalid argument syntax {limit}, expected <resource>=<value>");
        };
        spec["hard"][resource] = Quantity::parse(amount)?.to_string().into();
    }
    let quota = new_object(call, "ResourceQuota", name(&line)?)?.with("status", map! {});
    create_and_print(call, quota.with("spec", spec), Some("failed to create quota:"))
}

fn create_disruption_budget(call: &mut VerbCall) -> Result {
    let line = call.line();
    let budget = new_object(call, "PodDisruptionBudget", name(&line)?)?;
    let Some(selector) = line.text("selector") else { bail!("a selector must be specified") };
    let Some(labels) = Selector::parse(selector)?.to_map() else {
        return Err(Error::not_simulated("a selector here that is more than KEY=VALUE,…"));
    };
    let (flag, field, bound) = match (line.text("min-available"), line.text("max-unavailable")) {
        (Some(bound), None) => ("min-available", "minAvailable", bound),
        (None, Some(bound)) => ("max-unavailable", "maxUnavailable", bound),
        (None, None) => bail!("one of min-available or max-unavailable must be specified"),
        _ => bail!("min-available and max-unavailable cannot be both specified"),
    };
    if bound.strip_suffix('%').unwrap_or(bound).parse::<u64>().is_err() {
        bail!("invalid format specified for {flag}");
    }
    let selector = map! { "matchLabels" => labels };
    let spec = map! { field => int_or_string(bound), "selector" => selector };
    let status = call.kind("PodDisruptionBudget")?.schema().field("status").zero();
    let budget = budget.with("spec", spec).with("status", status);
    create_and_print(call, budget, Some("failed to create poddisruptionbudgets:"))
}

fn create_priority_class(call: &mut VerbCall) -> Result {
    let line = call.line();
    let class: Value = new_object(call, "PriorityClass", name(&line)?)?
        .with("value", line.integer("value").unwrap_or(0))
        .with("description", line.text("description"))
        .with("globalDefault", line.is_on("global-default").then_some(true))
        .with("preemptionPolicy", line.text("preemption-policy").unwrap_or("PreemptLowerPriority"));
    create_and_print(call, class, Some("failed to create priorityclass:"))
}
