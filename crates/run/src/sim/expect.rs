//! `sim expect` and `sim watch`, which check goals from the terminal.

use setpoint_cluster::Cluster;
use setpoint_cluster::words::counted;
use setpoint_insight::goal::GoalEvaluator;

use super::SimCall;

const MAX_WATCHED: usize = 32;

pub(super) fn now(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let goal = parse_goal(call, arguments[0])?;
    if goal.needs_history() {
        return Err("this goal is about history. Give it to `sim watch` where that history \
                    begins, and call `sim expect` alone where it ends"
            .into());
    }
    conclude(&[goal], call.cluster)
}

pub(super) fn watch(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    if call.watched_goals.len() == MAX_WATCHED {
        return Err(format!("{MAX_WATCHED} goals are being watched; `sim expect` ends that"));
    }
    let goal = parse_goal(call, arguments[0])?;
    call.watched_goals.push(goal);
    Ok(format!("watching {}", counted(call.watched_goals.len(), "goal")))
}

pub(super) fn watched(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let mut goals = std::mem::take(call.watched_goals);
    if goals.is_empty() {
        return Err(
            "no goal is being watched. Use `sim expect 'GOAL'` or `sim watch 'GOAL'`".into()
        );
    }
    observe(&mut goals, call.cluster);
    conclude(&goals, call.cluster)
}

pub(crate) fn observe(goals: &mut [GoalEvaluator], cluster: &Cluster) {
    // `parse_goal` rejects goals that run commands, so the callback is never called.
    goals.iter_mut().for_each(|goal| goal.observe(cluster, &|_| Default::default()));
}

fn parse_goal(call: &SimCall, source: &str) -> Result<GoalEvaluator, String> {
    let mut goal = GoalEvaluator::parse(source, call.namespace)?;
    if goal.needs_copy() {
        return Err("`after` is for lessons. Here, run the script and then `sim expect`".into());
    }
    if goal.runs_commands() {
        return Err("`output` and `succeeds` are for lessons. Here, run the command itself".into());
    }
    observe(std::slice::from_mut(&mut goal), call.cluster);
    Ok(goal)
}

fn conclude(goals: &[GoalEvaluator], cluster: &Cluster) -> Result<String, String> {
    let error_of = |goal: &GoalEvaluator| {
        let unmet = || format!("not met: {}\n  {}", goal.source, goal.evidence());
        goal.find_error(cluster).or_else(|| (!goal.result.holds).then(unmet))
    };
    match &Vec::from_iter(goals.iter().filter_map(error_of))[..] {
        [] => {
            Ok(Vec::from_iter(goals.iter().map(|goal| format!("met: {}", goal.source))).join("\n"))
        }
        errors => Err(errors.join("\nerror: ")),
    }
}
