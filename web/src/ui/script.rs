//! The actions of the script editor that reach other areas of the screen.

use leptos::prelude::*;
use setpoint::OPENING_SCENE;

use super::Ui;
use crate::session::Feedback;

impl Ui {
    pub fn open_script_editor(self) {
        self.script_editor.is_open.set(true);
        self.focus_on(".script-editor textarea");
    }

    /// Starts a new run in which a script does the ReplicaSet controller's work.
    pub fn start_script_example(self) {
        self.script_editor.close_counterexample();
        self.start_run("Your own controller", &format!("{OPENING_SCENE}\nsim stop replicaset"));
        self.script_editor.start_template();
        self.session.messages.show(Feedback::Hint(
            "The script has taken the ReplicaSet controller's place. Kill a pod. Then change a line, and try to break it.",
        ));
        self.playback.play();
    }
}
