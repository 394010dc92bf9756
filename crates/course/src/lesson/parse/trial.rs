//! Parses the blocks of a trial: `trial FILE HAZARD…`, and after it `solution FILE`.

use super::LessonParser;
use super::outline::FencedBlock;
use crate::lesson::{LessonStep, ScriptTrial};

impl LessonParser {
    pub(super) fn trial(&mut self, fence: &FencedBlock, step: &mut LessonStep) {
        let mut words = fence.argument.split_whitespace();
        let name = words.next().unwrap_or_default();
        let Some(file) = self.files.iter().rfind(|file| file.name == name).cloned() else {
            return self.error(
                fence.line,
                "after `trial`, name a script that a `file` block above has given",
            );
        };
        let trial = ScriptTrial {
            line: fence.line,
            file: file.name,
            starter_source: file.text,
            solution: String::new(),
            hazards: words.filter_map(|word| self.ok_or_report(fence.line, word.parse())).collect(),
            rules: self.goals(fence),
        };
        for rule in &trial.rules {
            if rule.judge().is_some_and(|judge| judge.needs_copy()) {
                self.error(rule.line, "a trial's rules cannot use `after`");
            }
        }
        if step.trial.replace(trial).is_some() {
            self.error(fence.line, "a step has one `trial` block at most");
        }
    }

    pub(super) fn solution_of_trial(&mut self, fence: &FencedBlock, step: &mut LessonStep) {
        match step.trial.as_mut().filter(|trial| trial.file == fence.argument) {
            Some(trial) => trial.solution.clone_from(&fence.text),
            None => {
                self.error(fence.line, format!("this step has no `trial {}` above", fence.argument))
            }
        }
    }

    pub(super) fn validate_trial(&mut self, step: &LessonStep) {
        let Some(ScriptTrial { line, file, solution, .. }) = &step.trial else { return };
        if solution.is_empty() {
            self.error(*line, format!("a trial needs a `solution {file}` block below it"));
        }
        if !step.goals.is_empty() {
            self.error(*line, "a step with a trial has no `goal` block");
        }
        if !step.stage.panels.iter().any(|panel| panel == "controller-script") {
            self.error(*line, "a step with a trial must show the panel `controller-script`");
        }
    }
}
