//! Condenses a chain of journal entries into the few links that a person would mention.

use setpoint_api::{Key, pod};
use setpoint_cluster::{EntryKind, EntryRef};

use super::{Link, circumstances, sentence};
use crate::units::millis;

/// A longer chain is cut down to its beginning and its end.
const MAX_LINKS: usize = 10;
const FIRST_LINKS: usize = 4;

/// The links that lead to `entry`, followed by those for `later`. In `later`, `None` stands for
/// entries that were dropped.
pub fn build_links(
    entry: &EntryRef,
    later: &[Option<&EntryRef>],
    topic: Option<&Key>,
) -> Vec<Link> {
    let mut causes: Vec<&EntryRef> = entry.chain().collect();
    causes.reverse();
    let mut builder = ChainBuilder { topic, ..ChainBuilder::default() };
    for (index, cause) in causes.iter().enumerate() {
        match is_detour(cause, &causes[index + 1..], topic) {
            true => builder.note_faults(cause),
            false => builder.add(cause, *cause == entry),
        }
    }
    let mut last = entry;
    for next in later {
        let Some(next) = next else {
            builder.has_gap = true;
            continue;
        };
        // The bookkeeping entries in between get no links, but their faults are still reported.
        let between = next.chain().skip(1).take_while(|skipped| skipped.id > last.id);
        between.for_each(|skipped| builder.note_faults(skipped));
        builder.add(next, true);
        last = next;
    }
    shortened(builder.links)
}

#[derive(Default)]
struct ChainBuilder<'a> {
    /// The object that the question is about. It is called "it" where that is clear.
    topic: Option<&'a Key>,
    links: Vec<Link>,
    last_subject: Option<&'a Key>,
    has_gap: bool,
    seen_faults: Vec<String>,
    pending_faults: Vec<String>,
}

impl<'a> ChainBuilder<'a> {
    fn add(&mut self, entry: &'a EntryRef, is_asked_about: bool) {
        self.note_faults(entry);
        let is_root = entry.cause.is_none();
        self.has_gap |= matches!(entry.kind, EntryKind::Omitted);
        if !(is_root || is_asked_about || entry.is_notable()) {
            return;
        }
        let subject = entry.subject();
        let pronoun_for = subject.filter(|_| subject == self.topic && subject == self.last_subject);
        let mut link = Link {
            at_ms: millis(entry.at),
            actor: entry.actor.title().into(),
            text: sentence::predicate(entry, pronoun_for),
            notes: circumstances::notes(entry),
            faults: std::mem::take(&mut self.pending_faults),
            follows_gap: std::mem::take(&mut self.has_gap),
        };
        // A command and its write are shown as one link.
        if entry.actor.is_person()
            && let Some(command) = &entry.cause
            && matches!(command.kind, EntryKind::Command(_))
        {
            link.notes.insert(0, format!("With {}", sentence::command(command)));
            if self.links.len() == 1 && self.last_subject.is_none() {
                self.links.clear();
            }
        }
        self.last_subject = subject;
        self.links.push(link);
    }

    fn note_faults(&mut self, entry: &EntryRef) {
        for fault in circumstances::faults(entry) {
            if !self.seen_faults.contains(&fault) {
                self.seen_faults.push(fault.clone());
                self.pending_faults.push(fault);
            }
        }
    }
}

/// Whether the entry is about how another pod started. That is left out if the chain goes on to say
/// that the pod is ready.
fn is_detour(entry: &EntryRef, rest: &[&EntryRef], topic: Option<&Key>) -> bool {
    let is_start = match entry.change() {
        Some(change) => sentence::binding(change).is_some(),
        None => matches!(entry.kind, EntryKind::Note { .. }),
    };
    let mut later_states = rest.iter().filter_map(|later| later.change()?.after());
    is_start
        && entry.subject() != topic
        && later_states.any(|state| Some(state.key()) == entry.subject() && pod::is_ready(state))
}

pub fn shortened(mut links: Vec<Link>) -> Vec<Link> {
    if links.len() > MAX_LINKS {
        let left_out = links.drain(FIRST_LINKS..links.len() - (MAX_LINKS - FIRST_LINKS));
        let faults: Vec<String> = left_out.flat_map(|link| link.faults).collect();
        links[FIRST_LINKS].faults.splice(..0, faults);
        links[FIRST_LINKS].follows_gap = true;
    }
    links
}
