//! What a diagnosis needs in order to try a fix. Commands are run by a shell, which lies above this
//! crate, so the caller supplies one.

use setpoint_cluster::Cluster;

/// Starts a script in a new shell on this cluster. Returns `None` if a command fails at once.
pub type StartScript = fn(Cluster, &str) -> Option<Box<dyn RunningScript>>;

/// The terminal that a fix is written for.
#[derive(Clone)]
pub struct FixTerminal {
    /// The terminal's namespace. A command about any other gets `-n`.
    pub namespace: String,
    pub start_script: StartScript,
}

/// A script that is running on a cluster of its own.
pub trait RunningScript {
    fn cluster(&self) -> &Cluster;

    /// Whether any command has yet to end.
    fn is_busy(&self) -> bool;

    /// When the cluster or a blocked command next has something to do.
    fn next_step_ms(&self) -> Option<u64>;

    /// Takes the step that is due at this time. Returns `false` if a command failed in it.
    fn step(&mut self, due_ms: u64) -> bool;

    fn clone_box(&self) -> Box<dyn RunningScript>;
}

impl Clone for Box<dyn RunningScript> {
    fn clone(&self) -> Box<dyn RunningScript> {
        self.clone_box()
    }
}
