//! The ARIA live region, through which all announcements reach a screen reader, in order.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

/// Announcements are delayed, because a focus change would cut them off and a closing dialog would
/// hide them.
const DELAY_MS: u32 = 150;
const LINES_KEPT: usize = 20;
const MAX_OUTPUT_CHARS: usize = 500;

#[derive(Clone, Copy)]
pub struct LiveRegion {
    /// Each line has its own number and element, so that the same words can be announced twice.
    lines: RwSignal<Vec<(u64, String)>>,
    pending: StoredValue<Vec<String>>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
}

impl LiveRegion {
    pub fn new() -> LiveRegion {
        let timer = StoredValue::new_local(None);
        LiveRegion { lines: RwSignal::default(), pending: StoredValue::default(), timer }
    }

    pub fn say(self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.is_empty() {
            return;
        }
        let mut waiting = self.pending.write_value();
        if waiting.is_empty() {
            self.timer.set_value(Some(Timeout::new(DELAY_MS, move || self.flush())));
        }
        waiting.push(words.join(" ").replace('`', ""));
    }

    /// Announces only the start of a long text, which can also be read on the screen.
    pub fn say_truncated(self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        let text = words.join(" ");
        match text.char_indices().nth(MAX_OUTPUT_CHARS) {
            Some((end, _)) => self.say(&format!("{}… There is more on the screen.", &text[..end])),
            None => self.say(&text),
        }
    }

    /// Renders a region with the announcements made from now on. A modal dialog silences the rest
    /// of the page, so it needs a region of its own.
    pub fn render(self) -> AnyView {
        let first = self.next_number();
        let numbers = move || {
            self.lines
                .read()
                .iter()
                .map(|line| line.0)
                .filter(|number| *number >= first)
                .collect::<Vec<_>>()
        };
        let line = move |number: u64| {
            let text = self.lines.read_untracked().iter().find(|line| line.0 == number).cloned();
            view! { <p>{text.unwrap_or_default().1}</p> }.into_any()
        };
        view! {
            <div class="spoken" role="log" aria-live="polite" aria-label="Announcements">
                <For each=numbers key=|number| *number children=line />
            </div>
        }
        .into_any()
    }

    fn flush(self) {
        let new_lines =
            (self.next_number()..).zip(std::mem::take(&mut *self.pending.write_value()));
        let mut lines = self.lines.write();
        let surplus = lines.len().saturating_sub(LINES_KEPT);
        lines.drain(..surplus);
        lines.extend(new_lines);
    }

    fn next_number(self) -> u64 {
        self.lines.read_untracked().last().map_or(0, |line| line.0 + 1)
    }
}
