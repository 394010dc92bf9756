//! A failure that may be Setpoint's own, since it left out a script that a real shell would run.

use setpoint_api::job;
use setpoint_cluster::container_notices;
use setpoint_cluster::words::named;

use super::{Finding, Gap};

/// The causes that blame a container's command.
const BLAMES: [&str; 4] = ["job-failed", "pod-failed", "crash-loop", "exits-and-restarts"];

/// What to say in place of `finding`, if a script was skipped.
pub fn excuse(gap: &Gap, finding: &Finding) -> Option<Finding> {
    let (Gap::Unready(object) | Gap::Unmet(object)) = gap else { return None };
    let is_late = job::holds(object, "Failed").is_some_and(|it| it["reason"] == "DeadlineExceeded");
    if is_late || !BLAMES.contains(&finding.code.as_str()) {
        return None;
    }
    let notice = container_notices(object).into_iter().find(|it| it.contains(" is not run: "))?;
    let text = format!(
        "{} cannot succeed in Setpoint, which skips a script that it cannot read. {notice}",
        named(object.key())
    );
    let advice = "The manifest may well be right, and work on a real cluster. To run it here, \
                  write that script in simpler shell.";
    let excuse = Finding::new("script-skipped", text).advise(advice);
    Some(Finding { reveal: finding.reveal.clone(), ..excuse })
}
