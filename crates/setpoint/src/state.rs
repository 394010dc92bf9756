//! All that evolves in a run, and the two things that change it: inputs and the clock.
//!
//! A state is a function of its seed and of its inputs with their times. For that, everything due
//! at an instant happens in one order, however the caller slices time: blocked commands get a look
//! after each of the cluster's events, and an input comes after all of these.

use std::iter::once;

use setpoint_api::Time;
use setpoint_cluster::{Cause, Cluster};

use crate::Origin;
use crate::goal::next_beat_ms;
use crate::host::{World, millis};
use crate::session::{Outside, Session};
use crate::share::Lineages;
use crate::stint::TURNS_OF_SHELLS;
use crate::transcript::Transcript;
use crate::view::Roll;

/// A century. The clock stops here, far from any overflow.
pub(crate) const END_OF_TIME_MS: u64 = 100 * 365 * 86_400_000;

/// Cheap to clone: all that is large is shared.
#[derive(Clone)]
pub(crate) struct State {
    pub world: World,
    pub transcript: Transcript,
    pub terminal: Session,
    clicks: Vec<Session>,
    pub lineages: Lineages,
    pub roll: Roll,
    /// How many inputs there have been.
    pub inputs: usize,
    steps: u64,
}

/// A point in a run. Much can happen in one millisecond, so the time alone does not fix one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub ms: u64,
    /// How many ticks and inputs came before.
    pub steps: u64,
}

impl Moment {
    /// After all that happens in that millisecond.
    pub fn end_of(ms: u64) -> Moment {
        Moment { ms: ms.min(END_OF_TIME_MS), steps: u64::MAX }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Submit {
        text: String,
        origin: Origin,
    },
    Interrupt,
    /// Ends the terminal's command, which waits for what no one is left to bring about.
    GiveUp,
    /// Answers the `kubectl edit` of [`State::draft`], with the text if it was saved.
    CloseEditor {
        saved: Option<String>,
    },
    AddFile {
        name: String,
        text: String,
    },
}

impl Input {
    /// What the user wrote, in which objects may be named.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Input::Submit { text, .. } | Input::AddFile { text, .. } => Some(text),
            Input::CloseEditor { saved } => saved.as_mut(),
            Input::Interrupt | Input::GiveUp => None,
        }
    }

    /// As a sentence.
    pub fn describe(&self) -> String {
        match self {
            Input::Submit { origin: Origin::Scene, .. } => "The scene was set".into(),
            Input::Submit { text, .. } => format!("You ran `{}`", headline(text)),
            Input::Interrupt => "You interrupted the terminal's command".into(),
            Input::CloseEditor { saved: Some(_) } => "You saved in the editor".into(),
            Input::CloseEditor { saved: None } => "You closed the editor".into(),
            Input::GiveUp => "The terminal's command was stopped".into(),
            Input::AddFile { name, .. } => format!("You opened `{}`", headline(name)),
        }
    }
}

/// Enough of a script to know it by.
pub(crate) fn headline(text: &str) -> String {
    const CHARACTERS: usize = 100;
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    match line.char_indices().nth(CHARACTERS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}

pub(crate) fn sooner(one: Option<u64>, other: Option<u64>) -> Option<u64> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.min(other)),
        _ => one.or(other),
    }
}

impl State {
    pub fn new(seed: u32) -> State {
        State::of(Cluster::new(seed))
    }

    /// With an idle terminal, and no files.
    pub fn of(cluster: Cluster) -> State {
        let (files, config, watched, stint) = Default::default();
        let world = World { cluster, files, config, watched, stint };
        State {
            world,
            transcript: Transcript::default(),
            terminal: Session::default(),
            clicks: Vec::new(),
            lineages: Lineages::default(),
            roll: Roll::default(),
            inputs: 0,
            steps: 0,
        }
    }

    pub fn moment(&self) -> Moment {
        Moment { ms: self.world.now_ms(), steps: self.steps }
    }

    /// Takes an input, once nothing else is due at this instant.
    ///
    /// Only [`Input::AddFile`] can be refused. A command that fails says so in the transcript.
    pub fn apply(&mut self, input: Input, outside: &mut Outside) -> Result<(), String> {
        let known = self.world.cluster.journal().len();
        match input {
            Input::Submit { text, origin: Origin::Click } => {
                let mut session = Session::default();
                session.enqueue(&text, Origin::Click);
                self.clicks.push(session);
            }
            Input::Submit { text, origin } => self.terminal.enqueue(&text, origin),
            Input::Interrupt => self.terminal.interrupt(&mut self.transcript, outside),
            Input::GiveUp => self.terminal.give_up(&self.world, &mut self.transcript, outside),
            Input::CloseEditor { saved } => {
                let mut sessions = once(&mut self.terminal).chain(&mut self.clicks);
                if let Some(session) = sessions.find(|session| session.draft().is_some()) {
                    session.close_editor(saved);
                }
            }
            Input::AddFile { name, text } => self.world.files.write(&name, text)?,
        }
        self.inputs += 1;
        self.finish_step(known, outside);
        Ok(())
    }

    /// Does the next thing, which is due at [`State::next_due_ms`].
    pub fn tick(&mut self, due_ms: u64, outside: &mut Outside) {
        let known = self.world.cluster.journal().len();
        if self.next_event_ms() == Some(due_ms) && !self.is_working() {
            self.world.cluster.step();
        } else {
            self.move_clock(due_ms);
        }
        self.finish_step(known, outside);
    }

    /// Runs a command on a copy, for a few seconds at most. Gives its output, and whether it succeeded.
    pub fn try_aside(&self, command: &str) -> (String, bool) {
        const PATIENCE_MS: u64 = 10_000;
        let (transcript, terminal, clicks) = Default::default();
        let mut copy = State { transcript, terminal, clicks, ..self.clone() };
        let outside = &mut Outside { disk: None, on_end: &mut |_| {} };
        _ = copy.apply(Input::Submit { text: command.into(), origin: Origin::Click }, outside);
        let limit_ms = self.world.now_ms() + PATIENCE_MS;
        while let Some(ms) =
            copy.next_due_ms().filter(|ms| *ms <= limit_ms && !copy.clicks.is_empty())
        {
            copy.tick(ms, outside);
        }
        let last = copy.transcript.entries().next_back();
        last.map(|it| (it.stdout.clone(), it.status == Some(0))).unwrap_or_default()
    }

    /// The journal's entries after the first `known`, oldest first.
    pub fn entries_since(&self, known: u64) -> impl Iterator<Item = &Cause> {
        self.world.cluster.journal().since(known)
    }

    /// When the cluster or a blocked command next has something to do.
    pub fn next_due_ms(&self) -> Option<u64> {
        if self.is_working() {
            return Some(self.world.now_ms());
        }
        let mut due_ms = sooner(self.next_event_ms(), self.terminal.wake_ms());
        for click in &self.clicks {
            due_ms = sooner(due_ms, click.wake_ms());
        }
        sooner(due_ms, self.world.watched.first().map(|_| next_beat_ms(self.world.now_ms())))
    }

    /// Whether commands have left work for the next step. No goal is judged on such a state.
    pub fn is_working(&self) -> bool {
        self.world.stint.is_unfinished
    }

    /// What a `kubectl edit` wants edited. The terminal's comes before any click's.
    pub fn draft(&self) -> Option<&setpoint_kubectl::Draft> {
        once(&self.terminal).chain(&self.clicks).find_map(Session::draft)
    }

    /// Whether only an input could end the terminal's command before its limit, as far as is known.
    pub fn is_terminal_stuck(&self) -> bool {
        let mut sessions = once(&self.terminal).chain(&self.clicks);
        self.terminal.attachment().is_some_and(|it| it.seems_endless(self.world.now_ms()))
            || (self.world.cluster.is_at_rest() && sessions.all(Session::waits_without_deadline))
    }

    pub fn next_event_ms(&self) -> Option<u64> {
        self.world.cluster.next_event_at().map(millis)
    }

    /// Nothing may be due by then.
    pub fn move_clock(&mut self, to_ms: u64) {
        if to_ms > self.world.now_ms() {
            self.world.cluster.advance_to(Time::from_millis(to_ms.cast_signed()));
        }
    }

    fn finish_step(&mut self, known_entries: u64, outside: &mut Outside) {
        // Before commands too, as one may stop the clients and take their counts away.
        self.observe_goals();
        self.run_commands(outside);
        self.steps += 1;
        self.observe_goals();
        for entry in self.world.cluster.journal().since(known_entries) {
            self.lineages.observe(entry);
        }
    }

    fn observe_goals(&mut self) {
        if !self.is_working() {
            crate::sim::observe(&mut self.world.watched, &self.world.cluster);
        }
    }

    /// Takes the shells as far as they can go in this step. One's write may unblock another.
    fn run_commands(&mut self, outside: &mut Outside) {
        let State { world, transcript, terminal, clicks, .. } = self;
        if !world.stint.is_unfinished && clicks.is_empty() && !terminal.is_due(world) {
            return;
        }
        world.stint.has_run_program = false;
        world.stint.is_unfinished = true;
        for _ in 0..TURNS_OF_SHELLS {
            // A command that was cut short goes on before any other has a look.
            let is_resuming = terminal.is_cut_short() || clicks.iter().any(Session::is_cut_short);
            if !is_resuming {
                world.stint.abandon_projection();
            }
            let sessions = once(&mut *terminal).chain(&mut *clicks);
            let mut due = sessions.filter(|session| session.is_cut_short() == is_resuming);
            let worked = due.find_map(|it| it.work(world, transcript, outside).then_some(&*it));
            world.stint.is_unfinished = worked.is_some();
            if worked.is_none_or(Session::is_cut_short) {
                break;
            }
        }
        clicks.retain(Session::is_busy);
    }
}
