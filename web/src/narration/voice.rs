//! The live region, through which everything is said to a screen reader, in order.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;

/// A move of the focus would cut the words off, and a closing dialog would still hide them.
const DELAY_MS: u32 = 150;
const LINES_KEPT: usize = 20;
const LONGEST_OUTPUT: usize = 500;

#[derive(Clone, Copy)]
pub struct Voice {
    /// Each has a number and an element of its own, so that the same words can be said twice.
    lines: RwSignal<Vec<(u64, String)>>,
    waiting: StoredValue<Vec<String>>,
    timer: StoredValue<Option<Timeout>, LocalStorage>,
}

impl Voice {
    pub fn new() -> Voice {
        let timer = StoredValue::new_local(None);
        Voice { lines: RwSignal::default(), waiting: StoredValue::default(), timer }
    }

    pub fn say(self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        if words.is_empty() {
            return;
        }
        let mut waiting = self.waiting.write_value();
        if waiting.is_empty() {
            self.timer.set_value(Some(Timeout::new(DELAY_MS, move || self.speak())));
        }
        waiting.push(words.join(" ").replace('`', ""));
    }

    /// For text of any length, which can also be read on the screen.
    pub fn say_start_of(self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        let text = words.join(" ");
        match text.char_indices().nth(LONGEST_OUTPUT) {
            Some((end, _)) => self.say(&format!("{}… There is more on the screen.", &text[..end])),
            None => self.say(&text),
        }
    }

    /// Holds what is said from now on. A modal dialog silences the page, so it needs its own.
    pub fn region(self) -> AnyView {
        let first = self.next_number();
        let numbers = move || {
            self.lines.read().iter().map(|it| it.0).filter(|it| *it >= first).collect::<Vec<_>>()
        };
        let line = move |number: u64| {
            let text = self.lines.read_untracked().iter().find(|it| it.0 == number).cloned();
            view! { <p>{text.unwrap_or_default().1}</p> }.into_any()
        };
        view! {
            <div class="spoken" role="log" aria-live="polite" aria-label="Announcements">
                <For each=numbers key=|number| *number children=line />
            </div>
        }
        .into_any()
    }

    fn speak(self) {
        let news = (self.next_number()..).zip(std::mem::take(&mut *self.waiting.write_value()));
        let mut lines = self.lines.write();
        let surplus = lines.len().saturating_sub(LINES_KEPT);
        lines.drain(..surplus);
        lines.extend(news);
    }

    fn next_number(self) -> u64 {
        self.lines.read_untracked().last().map_or(0, |it| it.0 + 1)
    }
}
