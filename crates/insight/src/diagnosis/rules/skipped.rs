//! Detects a failure that Setpoint may have caused, by skipping a script that a real shell would
//! run.

use setpoint_api::job;
use setpoint_cluster::skipped_script_notice;
use setpoint_cluster::words::named;

use super::{Finding, Gap};

/// The causes that blame a container's command.
const COMMAND_FAILURE_CODES: [&str; 4] =
    ["job-failed", "pod-failed", "crash-loop", "exits-and-restarts"];

/// The finding to report instead of `finding`, if a script was skipped.
pub fn script_skipped(gap: &Gap, finding: &Finding) -> Option<Finding> {
    let (Gap::PodNotReady(object) | Gap::Unmet(object)) = gap else { return None };
    let is_late = job::true_condition(object, "Failed")
        .is_some_and(|failed| failed["reason"] == "DeadlineExceeded");
    if is_late || !COMMAND_FAILURE_CODES.contains(&finding.code.as_str()) {
        return None;
    }
    let notice = skipped_script_notice(object)?;
    let text = format!(
        "{} cannot succeed in Setpoint, which skips a script that it cannot read. {notice}",
        named(object.key())
    );
    let advice = "The manifest may well be right, and work on a real cluster. To run it here, \
                  write that script in simpler shell.";
    let replacement = Finding::new("script-skipped", text).advise(advice);
    Some(Finding { reveal: finding.reveal.clone(), ..replacement })
}
