//! `sim expect` and `sim watch`

use setpoint_cluster::Cluster;
use setpoint_cluster::words::counted;

use super::Call;
use crate::goal::Judge;

const MOST_WATCHED: usize = 32;

pub(super) fn now(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let judge = begin(call, arguments[0])?;
    if judge.needs_history() {
        return Err("this goal is about history. Give it to `sim watch` where that history \
                    begins, and call `sim expect` alone where it ends"
            .into());
    }
    conclude(&[judge], call.cluster)
}

pub(super) fn watch(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    if call.watched.len() == MOST_WATCHED {
        return Err(format!("{MOST_WATCHED} goals are being watched; `sim expect` ends that"));
    }
    let judge = begin(call, arguments[0])?;
    call.watched.push(judge);
    Ok(format!("watching {}", counted(call.watched.len(), "goal")))
}

pub(super) fn watched(call: &mut Call, _: &[&str]) -> Result<String, String> {
    let mut judges = std::mem::take(call.watched);
    if judges.is_empty() {
        return Err(
            "no goal is being watched. Use `sim expect 'GOAL'` or `sim watch 'GOAL'`".into()
        );
    }
    observe(&mut judges, call.cluster);
    conclude(&judges, call.cluster)
}

pub(crate) fn observe(judges: &mut [Judge], cluster: &Cluster) {
    // Goals that run commands are refused below, so none asks.
    judges.iter_mut().for_each(|judge| judge.observe(cluster, &|_| Default::default()));
}

fn begin(call: &Call, source: &str) -> Result<Judge, String> {
    let mut judge = Judge::parse(source, call.namespace)?;
    if judge.needs_copy() {
        return Err("`after` is for lessons. Here, run the script and then `sim expect`".into());
    }
    if judge.runs_commands() {
        return Err("`output` and `succeeds` are for lessons. Here, run the command itself".into());
    }
    observe(std::slice::from_mut(&mut judge), call.cluster);
    Ok(judge)
}

fn conclude(judges: &[Judge], cluster: &Cluster) -> Result<String, String> {
    let complaint = |judge: &Judge| {
        let unmet = || format!("not met: {}\n  {}", judge.source, judge.evidence());
        judge.mistake(cluster).or_else(|| (!judge.truth.holds).then(unmet))
    };
    match &Vec::from_iter(judges.iter().filter_map(complaint))[..] {
        [] => Ok(Vec::from_iter(judges.iter().map(|it| format!("met: {}", it.source))).join("\n")),
        complaints => Err(complaints.join("\nerror: ")),
    }
}
