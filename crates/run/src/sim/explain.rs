//! `sim why` and `sim diagnose`, which print explanations and verdicts.

use setpoint_api::Key;
use setpoint_api::kinds::SERVICE;
use setpoint_cluster::words::{counted, format_rough_duration};
use setpoint_insight::diagnosis::{
    Diagnoser, Diagnosis, DiagnosisScope, Finding, FixTerminal, HORIZON,
};
use setpoint_insight::why::{self, Answer, Question};

use super::SimCall;

const FIX_HEADING: &str = "  Fix (";
const COMMAND_INDENT: &str = "    ";

pub(super) fn why(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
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

pub(super) fn diagnose(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let cluster = &*call.cluster;
    let key = call.any_key(arguments)?;
    if cluster.stored().get(&key).is_none() && cluster.flows().all(|flow| flow.service != key) {
        return Err(format!("there is no {key}"));
    }
    let Some(diagnoser) = advance_diagnosis(call, DiagnosisScope::Object(key)) else {
        return Ok(String::new());
    };
    Ok(print_diagnoses(&diagnoser.into_diagnoses(), call))
}

pub(super) fn diagnose_all(call: &mut SimCall, _: &[&str]) -> Result<String, String> {
    let scope = call
        .line
        .namespace
        .map_or(DiagnosisScope::All, |name| DiagnosisScope::Namespace(name.into()));
    let Some(diagnoser) = advance_diagnosis(call, scope) else { return Ok(String::new()) };
    let untried = diagnoser.untried();
    let all = diagnoser.into_diagnoses();
    if all.is_empty() {
        return Ok("There is no workload, pod or Service to diagnose.".into());
    }
    call.notices.push(format!(
        "Verdicts come from running a copy of the cluster up to {} ahead, with nobody touching it.",
        format_rough_duration(HORIZON)
    ));
    if untried > 0 {
        call.notices.push(format!(
            "No fix was tried for {}, to save time. `sim diagnose KIND/NAME` tries one.",
            counted(untried, "more object")
        ));
    }
    Ok(print_diagnoses(&all, call))
}

/// Starts or continues the diagnosis. Returns `None` while there is more work to do.
fn advance_diagnosis(call: &mut SimCall, scope: DiagnosisScope) -> Option<Box<Diagnoser>> {
    // After `-n`, the terminal's own namespace is not known here, so every command gets the flag.
    let namespace = if call.line.namespace.is_some() { "" } else { call.namespace };
    let terminal = FixTerminal { namespace: namespace.into(), start_script: call.start_script };
    let cluster = &*call.cluster;
    call.step_budget.advance_diagnosis(|| Diagnoser::new(cluster, scope, terminal))
}

fn print_diagnoses(all: &[Diagnosis], call: &SimCall) -> String {
    Vec::from_iter(all.iter().map(|diagnosis| print_diagnosis(diagnosis, call))).join("\n\n")
}

fn print_answer(answer: &Answer) -> String {
    let mut lines = vec![answer.title.clone()];
    for link in &answer.links {
        let minutes = link.at_ms / 60_000;
        let tenths = link.at_ms % 60_000 / 100;
        let time = format!("{minutes}:{:02}.{}", tenths / 10, tenths % 10);
        let aside = |mark: &str, text: &str| format!("{:11}{mark}{text}", "");
        lines.extend(link.follows_gap.then(|| aside("", "… more steps …")));
        lines.push(format!("{time:>9}  {} {}", link.actor, link.text));
        lines.extend(link.notes.iter().map(|note| aside("  ", note)));
        lines.extend(link.faults.iter().map(|fault| aside("  Fault: ", fault)));
    }
    lines.join("\n").replace('`', "")
}

fn print_diagnosis(diagnosis: &Diagnosis, call: &SimCall) -> String {
    let location = match diagnosis.namespace.as_str() {
        here if here == call.namespace || here.is_empty() => String::new(),
        elsewhere => format!(" in {elsewhere}"),
    };
    let Diagnosis { object, verdict, text, causes, remarks, fix, .. } = diagnosis;
    let mut lines = vec![format!("{object}{location}: {}. {text}", verdict.word())];
    for (label, findings) in [("Cause", causes), ("Note", remarks)] {
        for Finding { code, text, reveal, change, field, advice, .. } in findings {
            lines.push(format!("  {label} ({code}): {text}"));
            let change = &change.as_ref().map(|object| match field {
                Some(field) => format!("{object}, field {field}"),
                None => object.clone(),
            });
            let details = [("See it: ", reveal), ("Change: ", change), ("To mend:", advice)];
            let given =
                details.iter().filter_map(|(label, detail)| Some((label, detail.as_ref()?)));
            lines.extend(given.map(|(label, detail)| format!("    {label} {detail}")));
        }
    }
    if let Some(fix) = fix {
        lines.push(format!("{FIX_HEADING}{}):", fix.text));
        lines.extend(fix.commands.iter().map(|command| format!("{COMMAND_INDENT}{command}")));
    }
    lines.join("\n")
}

/// A command's output, with each fix that `sim diagnose` printed withheld.
pub fn without_fixes(output: &str) -> String {
    let mut kept = String::new();
    let mut is_in_fix = false;
    for line in output.split_inclusive('\n') {
        if line.starts_with(FIX_HEADING) {
            is_in_fix = true;
            kept += "  The fix is shown once the incident is solved.\n";
        } else if !(is_in_fix && line.starts_with(COMMAND_INDENT)) {
            is_in_fix = false;
            kept += line;
        }
    }
    kept
}
