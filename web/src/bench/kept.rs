//! The lesson's script that was last edited, in a form that the page can keep over a reload.

use leptos::prelude::*;

use crate::app::Ui;
use crate::options::Report;

const VERSION: &str = "setpoint-script 1";

/// One line says where in the course the script belongs, and its text follows.
fn heading(place: &str, step: usize, file: &str) -> String {
    format!("{VERSION}\t{place}\t{step}\t{file}\n")
}

impl Ui {
    pub(super) fn keep_script(self) {
        // The sandbox's scripts are kept with its run, and a link's must not be overlaid.
        if self.course.lesson_name().is_some() {
            let (file, text) = self.bench.draft.script();
            self.report(Report::Scripted(self.heading_of(&file) + &text));
        }
    }

    /// Puts the learner's edits back over the script that has just been offered, if they were to it.
    pub(super) fn restore_script(self) {
        let heading = self.heading_of(&self.bench.draft.file.get_untracked());
        let kept = self.options.write_value().script.take_if(|it| it.starts_with(&heading));
        if let Some(kept) = kept {
            self.bench.draft.buffer.load(kept[heading.len()..].into());
        }
    }

    fn heading_of(self, file: &str) -> String {
        let step = untrack(|| self.tutor.step()).unwrap_or(0);
        heading(&self.course.place.get_untracked().fragment(), step, file)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_kept_by_version_1_is_recognised() {
        let kept = "setpoint-script 1\t#lesson=a\t2\tcount.rhai\nlog(1);";
        assert_eq!(
            kept.strip_prefix(&super::heading("#lesson=a", 2, "count.rhai")),
            Some("log(1);")
        );
    }
}
