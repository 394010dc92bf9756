//! Turns a finished forecast into a verdict. The text is written on each call, for the current
//! state.

use setpoint_api::kinds::CRON_JOB;
use setpoint_api::{Key, Object, Time};
use setpoint_cluster::words::format_rough_duration;
use setpoint_cluster::{Cluster, ControllerManager};

use super::outlook::{ForecastSubject, Outlook};
use super::projection::HORIZON;
use super::rules::DiagnosisCase;
use super::track::{MIN_STABLE_TIME, ObjectTrack, PROGRESS_TIMEOUT};
use super::{
    Diagnosis, Projection, Verdict, activity, custom, desired_state, leadership, present, remarks,
    unsimulated,
};

impl Projection {
    /// The usual subjects, and anything else that is in trouble.
    pub fn subjects(&self, present: &Cluster) -> Vec<Key> {
        let mut keys = desired_state::subjects(present);
        let store = present.stored();
        let all = store.kinds().flat_map(|kind| store.list(kind));
        let lingering = all.filter(|object| object.is_deleting() && self.outlasts(present, object));
        let followed = desired_state::others_in_trouble(present)
            .into_iter()
            .filter(|key| self.track(key).is_some());
        for key in lingering.map(Object::key).chain(followed) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        let lease = leadership::is_troubled(&self.future).then(ControllerManager::lease);
        keys.into_iter().cloned().chain(lease).collect()
    }

    pub fn diagnose_all(&self, present: &Cluster) -> Vec<Diagnosis> {
        self.subjects(present).iter().map(|key| self.diagnose(present, key)).collect()
    }

    pub fn diagnose(&self, present: &Cluster, key: &Key) -> Diagnosis {
        let untracked = ObjectTrack::new(key, self.origin.now());
        let track = self.track(key).unwrap_or(&untracked);
        let ending = self.ending_of(present, key);
        let future = ending.map_or(&self.future, |ending| &ending.cluster);
        let case = DiagnosisCase {
            origin: &self.origin,
            present,
            future,
            failing: if track.keeps_failing(future) { &track.failed } else { &[] },
            stopped: ending.map_or(&[], |ending| &ending.stopped),
        };
        let mut diagnosis = Diagnosis::blank(key);
        if *key == ControllerManager::lease() {
            return leadership::diagnose(
                &DiagnosisCase { future: &self.future, ..case },
                diagnosis,
            );
        }
        let present_gaps = &desired_state::gaps(present, key);
        let subject =
            ForecastSubject { projection: self, track, ending, case: &case, present_gaps };
        write_verdict(&subject, &mut diagnosis);
        diagnosis.remarks = remarks::on(&case, key, diagnosis.verdict);
        unsimulated::add_to(&mut diagnosis, &case, key);
        diagnosis
    }

    /// Whether the object is gone at the end of the forecast, without having succeeded.
    pub(super) fn is_deleted_unfinished(&self, key: &Key) -> bool {
        self.track(key).is_some_and(|track| track.gone_at.is_some() && track.successes == 0)
    }

    fn outlasts(&self, present: &Cluster, object: &Object) -> bool {
        let ending = self.ending_of(present, object.key());
        let future = ending.map_or(&self.future, |ending| &ending.cluster);
        let later = future.stored().get(object.key());
        future.now() - self.origin.now() >= PROGRESS_TIMEOUT
            && later.is_some_and(|later| later.uid() == object.uid())
    }
}

fn write_verdict(subject: &ForecastSubject, diagnosis: &mut Diagnosis) {
    let ForecastSubject { track, case, present_gaps, .. } = *subject;
    let now = case.present.now();
    let state = present::describe(case.present, &track.key, present_gaps);
    let ahead = format_rough_duration(case.future.now() - now);
    let mut wait_until = |at: Time| {
        diagnosis.wait_ms = Some((at - now).as_millis() as u64);
        format_rough_duration(at - now)
    };
    (diagnosis.verdict, diagnosis.text) = match subject.outlook() {
        Outlook::NoDesiredState => {
            let unknown = || format!("Setpoint cannot judge objects of kind {}.", track.key.kind);
            (Verdict::Unknown, custom::state(case.present, &track.key).unwrap_or_else(unknown))
        }
        Outlook::Fight(cause) => {
            diagnosis.causes.push(*cause);
            (Verdict::Fighting, stuck_text(subject))
        }
        Outlook::Blocked(causes) => {
            diagnosis.causes = causes;
            (Verdict::Stuck, stuck_text(subject))
        }
        Outlook::TooBusy => (
            Verdict::Unknown,
            format!("{state} So much is going on that Setpoint can see only {ahead} ahead."),
        ),
        Outlook::Progressing => (
            Verdict::Unknown,
            format!("{state} It makes progress, but is not done within {ahead}."),
        ),
        Outlook::Unexplained => (
            Verdict::Unknown,
            format!("{state} It does not settle within {ahead}, but it may after that."),
        ),
        Outlook::Untried => (
            Verdict::Unknown,
            format!("{state} Setpoint looks {ahead} ahead, and sees no run of this template end."),
        ),
        Outlook::SettlesAt(at) => {
            let state = match present_gaps.is_empty() {
                true => "It looks fine, but a change is still on its way.",
                false => &state,
            };
            (Verdict::Converging, format!("{state} Waiting will help: about {}.", wait_until(at)))
        }
        Outlook::DeletedAt(at) => {
            (Verdict::Converging, format!("{state} It will be gone in about {}.", wait_until(at)))
        }
        Outlook::Settled => {
            let mut text = present::describe(case.present, &track.key, &[]);
            // A script that is still running may yet do anything.
            let is_seen_to_the_end = case.future.now() - case.origin.now() >= HORIZON;
            if !is_seen_to_the_end
                && track.key.kind != CRON_JOB
                && activity::runs_scripts(track, case.future)
            {
                text += &format!(" Its scripts were followed for {ahead}.");
            }
            (Verdict::Converged, text)
        }
    };
}

fn stuck_text(subject: &ForecastSubject) -> String {
    if !subject.present_gaps.is_empty() {
        return "Waiting will not help.".into();
    }
    let ForecastSubject { track, case, .. } = *subject;
    let now = case.present.now();
    let gap_starts = track.gap_intervals.iter().map(|interval| interval.from);
    // A gap that was noticed only at the end of the forecast began at an unknown time.
    let is_ahead = |at: &Time| *at > now && *at < case.future.now();
    match gap_starts.chain(track.failures.first).filter(is_ahead).min() {
        Some(at) if at - now > MIN_STABLE_TIME => {
            format!(
                "It looks fine now, but that will last only about {}.",
                format_rough_duration(at - now)
            )
        }
        _ => "It looks fine now, but that will not last.".into(),
    }
}
