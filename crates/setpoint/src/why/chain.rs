//! Folds a chain of journal entries into the few links that a person would tell.

use setpoint_api::{Key, pod};
use setpoint_cluster::{Cause, What};

use super::{Link, circumstances, sentence};
use crate::host::millis;

/// Of a longer chain, the beginning and the end are told.
const MOST_LINKS: usize = 10;
const FIRST_LINKS: usize = 4;

/// The way to `entry`, and then `sequel`. In `sequel`, `None` stands for entries that were dropped.
pub fn tell(entry: &Cause, sequel: &[Option<&Cause>], topic: Option<&Key>) -> Vec<Link> {
    let mut way: Vec<&Cause> = entry.chain().collect();
    way.reverse();
    let mut telling = Telling { topic, ..Telling::default() };
    for (at, each) in way.iter().enumerate() {
        match is_detour(each, &way[at + 1..], topic) {
            true => telling.note_faults(each),
            false => telling.add(each, *each == entry),
        }
    }
    let mut last = entry;
    for each in sequel {
        let Some(each) = each else {
            telling.has_gap = true;
            continue;
        };
        // The bookkeeping in between is not told, but the faults that it met are.
        let between = each.chain().skip(1).take_while(|it| it.id > last.id);
        between.for_each(|it| telling.note_faults(it));
        telling.add(each, true);
        last = each;
    }
    shortened(telling.links)
}

#[derive(Default)]
struct Telling<'a> {
    /// What the question is about. It is called "it" where that is clear.
    topic: Option<&'a Key>,
    links: Vec<Link>,
    last_subject: Option<&'a Key>,
    has_gap: bool,
    faults_told: Vec<String>,
    faults_untold: Vec<String>,
}

impl<'a> Telling<'a> {
    fn add(&mut self, entry: &'a Cause, is_asked_about: bool) {
        self.note_faults(entry);
        let is_root = entry.cause.is_none();
        self.has_gap |= matches!(entry.what, What::Omitted);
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
            faults: std::mem::take(&mut self.faults_untold),
            follows_gap: std::mem::take(&mut self.has_gap),
        };
        // A command and its write are one deed.
        if entry.actor.is_person()
            && let Some(command) = &entry.cause
            && matches!(command.what, What::Command(_))
        {
            link.notes.insert(0, format!("With {}", sentence::command(command)));
            if self.links.len() == 1 && self.last_subject.is_none() {
                self.links.clear();
            }
        }
        self.last_subject = subject;
        self.links.push(link);
    }

    fn note_faults(&mut self, entry: &Cause) {
        for fault in circumstances::faults(entry) {
            if !self.faults_told.contains(&fault) {
                self.faults_told.push(fault.clone());
                self.faults_untold.push(fault);
            }
        }
    }
}

/// How some other pod came up need not be told, if the chain goes on to say that it is ready.
fn is_detour(entry: &Cause, rest: &[&Cause], topic: Option<&Key>) -> bool {
    let is_start = match entry.change() {
        Some(change) => sentence::binding(change).is_some(),
        None => matches!(entry.what, What::Happening { .. }),
    };
    let mut later_states = rest.iter().filter_map(|later| later.change()?.after());
    is_start
        && entry.subject() != topic
        && later_states.any(|state| Some(state.key()) == entry.subject() && pod::is_ready(state))
}

pub fn shortened(mut links: Vec<Link>) -> Vec<Link> {
    if links.len() > MOST_LINKS {
        let left_out = links.drain(FIRST_LINKS..links.len() - (MOST_LINKS - FIRST_LINKS));
        let faults: Vec<String> = left_out.flat_map(|link| link.faults).collect();
        links[FIRST_LINKS].faults.splice(..0, faults);
        links[FIRST_LINKS].follows_gap = true;
    }
    links
}
