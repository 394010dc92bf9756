//! The blocks of a trial: `trial FILE HAZARD…`, and after it `solution FILE`.

use super::Reader;
use super::outline::Fence;
use crate::lesson::{Step, Trial};

impl Reader {
    pub(super) fn trial(&mut self, fence: &Fence, step: &mut Step) {
        let mut words = fence.argument.split_whitespace();
        let name = words.next().unwrap_or_default();
        let Some(file) = self.files.iter().rfind(|it| it.name == name).cloned() else {
            return self.complain(
                fence.line,
                "after `trial`, name a script that a `file` block above has given",
            );
        };
        let trial = Trial {
            line: fence.line,
            file: file.name,
            start: file.text,
            solution: String::new(),
            hazards: words.filter_map(|word| self.accept(fence.line, word.parse())).collect(),
            rules: self.goals(fence),
        };
        for rule in &trial.rules {
            if rule.judge().is_some_and(|judge| judge.needs_copy()) {
                self.complain(rule.line, "a trial's rules cannot use `after`");
            }
        }
        if step.trial.replace(trial).is_some() {
            self.complain(fence.line, "a step has one `trial` block at most");
        }
    }

    pub(super) fn solution_of_trial(&mut self, fence: &Fence, step: &mut Step) {
        match step.trial.as_mut().filter(|trial| trial.file == fence.argument) {
            Some(trial) => trial.solution.clone_from(&fence.text),
            None => self
                .complain(fence.line, format!("this step has no `trial {}` above", fence.argument)),
        }
    }

    pub(super) fn check_trial(&mut self, step: &Step) {
        let Some(Trial { line, file, solution, .. }) = &step.trial else { return };
        if solution.is_empty() {
            self.complain(*line, format!("a trial needs a `solution {file}` block below it"));
        }
        if !step.goals.is_empty() {
            self.complain(*line, "a step with a trial has no `goal` block");
        }
        if !step.stage.panels.iter().any(|it| it == "controller-script") {
            self.complain(*line, "a step with a trial must show the panel `controller-script`");
        }
    }
}
