//! The methods of [`Run`] that explain it, or write it down. None of them changes it.

use setpoint_insight::diagnosis::{Diagnoser, Diagnosis, DiagnosisScope};
use setpoint_insight::export;
use setpoint_insight::why::{self, Answer, Question};

use super::{Run, RunInternals};
use crate::saved::{self, SavedRun};

/// Explaining and sharing.
impl Run {
    /// The verdict on every workload, bare pod and Service, and on anything else that is in
    /// trouble. It returns when the forecast is done, and the fixes have been tried.
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        let mut diagnoser =
            Diagnoser::new(self.cluster(), DiagnosisScope::All, self.fix_terminal());
        while !diagnoser.advance(u32::MAX) {}
        diagnoser.into_diagnoses()
    }

    /// Answers a question with one or more chains. For an object, they tell how it was created,
    /// what last happened to it, and what keeps it from being as desired.
    ///
    /// # Errors
    /// If there is no such object or request, or it is too old to be in the journal.
    pub fn why(&self, question: &Question) -> Result<Vec<Answer>, String> {
        why::answer(self.cluster(), question)
    }

    /// The objects that commands made, as YAML documents with no status, server fields or defaults.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.execute("kubectl create namespace shop");
    /// assert_eq!(run.export(), "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n");
    /// ```
    pub fn export(&self) -> String {
        export::manifests(self.cluster())
    }

    /// Saves the whole run, including any future that a rewind has kept and those that
    /// [`Run::undo`] would restore. Files on a mounted disk are not included.
    ///
    /// To give someone only what has happened so far, save [`Run::until_now`].
    pub fn save(&self) -> SavedRun {
        SavedRun::of(&self.history)
    }

    /// Returns the whole run as a script that runs the same commands at the same times.
    ///
    /// ```
    /// let mut run = setpoint::Run::new(1);
    /// run.advance(1_500);
    /// run.execute("kubectl run web --image=nginx");
    /// assert!(run.to_script().ends_with("\nsleep 1.5\nkubectl run web --image=nginx\n"));
    /// ```
    pub fn to_script(&self) -> String {
        saved::to_script(&self.history)
    }
}
