//! Starts an example, which is a new run that shows one idea.

use setpoint_course::examples::Example;

use crate::session::Feedback;
use crate::ui::Ui;

pub fn start(ui: Ui, example: &Example) {
    ui.start_run(example.name, example.script);
    ui.session.selection.arrange(example.is_by_node);
    ui.session.messages.show(Feedback::Hint(example.hint));
    ui.playback.play();
}
