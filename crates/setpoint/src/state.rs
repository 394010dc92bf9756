//! All that evolves in a run, and the two things that change it: inputs and the clock.
//!
//! A state is a function of its seed and of its inputs with their times. For that, everything due
//! at an instant happens in one order, however the caller slices time: blocked commands get a look
//! after each of the cluster's events, and an input comes after all of these.

use std::iter::once;

use setpoint_api::Time;
use setpoint_cluster::Cluster;

use crate::Origin;
use crate::host::{World, millis};
use crate::session::{Outside, Session};
use crate::transcript::Transcript;

/// A century. The clock stops here, far from any overflow.
const END_OF_TIME_MS: u64 = 100 * 365 * 86_400_000;

/// Cheap to clone: all that is large is shared.
#[derive(Clone)]
pub(crate) struct State {
    pub world: World,
    pub transcript: Transcript,
    pub terminal: Session,
    clicks: Vec<Session>,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Submit {
        text: String,
        origin: Origin,
    },
    Interrupt,
    /// Ends the terminal's command, which waits for what no one is left to bring about.
    GiveUp,
    AddFile {
        name: String,
        text: String,
    },
}

impl State {
    pub fn new(seed: u32) -> State {
        let cluster = Cluster::new(seed);
        let world = World { cluster, files: Default::default(), config: Default::default() };
        State {
            world,
            transcript: Transcript::default(),
            terminal: Session::default(),
            clicks: Vec::new(),
        }
    }

    /// Only [`Input::AddFile`] can be refused. A command that fails says so in the transcript.
    pub fn apply(&mut self, input: Input, outside: &mut Outside) -> Result<(), String> {
        self.advance_to(self.world.now_ms(), outside);
        match input {
            Input::Submit { text, origin: Origin::Click } => {
                let mut session = Session::default();
                session.enqueue(&text, Origin::Click);
                self.clicks.push(session);
            }
            Input::Submit { text, origin } => self.terminal.enqueue(&text, origin),
            Input::Interrupt => self.terminal.interrupt(&mut self.transcript, outside),
            Input::GiveUp => self.terminal.give_up(&mut self.transcript, outside),
            Input::AddFile { name, text } => self.world.files.write(&name, text)?,
        }
        self.run_commands(outside);
        Ok(())
    }

    pub fn advance_to(&mut self, until_ms: u64, outside: &mut Outside) {
        while self.tick(until_ms, outside) {}
        self.move_clock(until_ms);
    }

    /// Does the next thing that is due by `until_ms`, and tells whether there was one.
    pub fn tick(&mut self, until_ms: u64, outside: &mut Outside) -> bool {
        let until_ms = until_ms.min(END_OF_TIME_MS);
        let Some(due_ms) = self.next_due_ms().filter(|due_ms| *due_ms <= until_ms) else {
            return false;
        };
        if self.next_event_ms() == Some(due_ms) {
            self.world.cluster.step();
        } else {
            self.move_clock(due_ms);
        }
        self.run_commands(outside);
        true
    }

    /// When the cluster or a blocked command next has something to do.
    pub fn next_due_ms(&self) -> Option<u64> {
        let sessions = once(&self.terminal).chain(&self.clicks);
        sessions.filter_map(Session::wake_ms).chain(self.next_event_ms()).min()
    }

    /// Whether only an input could end the terminal's command before its limit.
    pub fn is_terminal_stuck(&self) -> bool {
        let mut sessions = once(&self.terminal).chain(&self.clicks);
        self.next_event_ms().is_none() && sessions.all(Session::waits_without_deadline)
    }

    fn next_event_ms(&self) -> Option<u64> {
        self.world.cluster.next_event_at().map(millis)
    }

    fn move_clock(&mut self, to_ms: u64) {
        self.world.cluster.advance_to(Time::from_millis(to_ms.min(END_OF_TIME_MS).cast_signed()));
    }

    /// Takes every shell as far as it can go at this instant. One's write may unblock another.
    fn run_commands(&mut self, outside: &mut Outside) {
        let State { world, transcript, terminal, clicks } = self;
        while once(&mut *terminal)
            .chain(&mut *clicks)
            .any(|session| session.work(world, transcript, outside))
        {}
        clicks.retain(Session::is_busy);
    }
}
