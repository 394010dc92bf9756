//! `sim why` and `sim diagnose`

use setpoint_api::Key;
use setpoint_api::kinds::SERVICE;
use setpoint_cluster::words::roughly;

use super::Call;
use crate::diagnosis::{Diagnosis, Finding, HORIZON};
use crate::why::{self, Answer, Question};

pub(super) fn why(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let question = if call.line.flag("--failed-request").is_some() {
        let Key { namespace, name, .. } = call.key(SERVICE, arguments[0])?;
        Question::FailedRequest { namespace: namespace.into(), service: name.into() }
    } else {
        let key = call.any_key(arguments)?;
        Question::object(&key.kind, &key.namespace, &key.name)
    };
    let answers = why::answer(call.cluster, &question)?;
    Ok(Vec::from_iter(answers.iter().map(print_answer)).join("\n\n"))
}

pub(super) fn diagnose(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let (cluster, key) = (&*call.cluster, call.any_key(arguments)?);
    if cluster.stored().get(&key).is_none() && cluster.flows().all(|flow| flow.service != key) {
        return Err(format!("there is no {key}"));
    }
    let Some(projection) = call.stint.project(cluster, Some(&key)) else {
        return Ok(String::new());
    };
    Ok(print_diagnosis(&projection.diagnose(cluster, &key), call))
}

pub(super) fn diagnose_all(call: &mut Call, _: &[&str]) -> Result<String, String> {
    let Some(projection) = call.stint.project(call.cluster, None) else { return Ok(String::new()) };
    let mut all = projection.diagnose_all(call.cluster);
    all.retain(|each| call.line.namespace.is_none_or(|namespace| each.namespace == namespace));
    if all.is_empty() {
        return Ok("There is no workload, pod or Service to diagnose.".into());
    }
    call.notices.push(format!(
        "Verdicts come from running a copy of the cluster up to {} ahead, with nobody touching it.",
        roughly(HORIZON)
    ));
    Ok(Vec::from_iter(all.iter().map(|each| print_diagnosis(each, call))).join("\n\n"))
}

fn print_answer(answer: &Answer) -> String {
    let mut lines = vec![answer.title.clone()];
    for link in &answer.links {
        let (minutes, tenths) = (link.at_ms / 60_000, link.at_ms % 60_000 / 100);
        let time = format!("{minutes}:{:02}.{}", tenths / 10, tenths % 10);
        let aside = |mark: &str, text: &str| format!("{:11}{mark}{text}", "");
        lines.extend(link.follows_gap.then(|| aside("", "… more steps …")));
        lines.push(format!("{time:>9}  {} {}", link.actor, link.text));
        lines.extend(link.notes.iter().map(|note| aside("  ", note)));
        lines.extend(link.faults.iter().map(|fault| aside("  Fault: ", fault)));
    }
    lines.join("\n").replace('`', "")
}

fn print_diagnosis(diagnosis: &Diagnosis, call: &Call) -> String {
    let place = match diagnosis.namespace.as_str() {
        here if here == call.namespace || here.is_empty() => String::new(),
        elsewhere => format!(" in {elsewhere}"),
    };
    let Diagnosis { object, verdict, text, causes, remarks, .. } = diagnosis;
    let mut lines = vec![format!("{object}{place}: {}. {text}", verdict.word())];
    for (label, findings) in [("Cause", causes), ("Note", remarks)] {
        for Finding { code, text, reveal, change, advice } in findings {
            lines.push(format!("  {label} ({code}): {text}"));
            let details = [("See it: ", reveal), ("Change: ", change), ("To mend:", advice)];
            let given = details.iter().filter_map(|(label, it)| Some((label, it.as_ref()?)));
            lines.extend(given.map(|(label, detail)| format!("    {label} {detail}")));
        }
    }
    lines.join("\n")
}
