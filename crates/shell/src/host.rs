//! The interface between a shell and the environment that it runs in.

/// The error that [`ShellHost::read_file`] returns for a directory.
pub const IS_A_DIRECTORY: &str = "Is a directory";

/// What a command has written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellOutput {
    pub stdout: String,
    pub stderr: String,
    /// The simulator's own notices, which pipes and redirections do not affect.
    pub notices: Vec<String>,
}

/// Whether one of the host's programs has finished or is blocked.
#[derive(Clone, Debug)]
pub enum ProgramProgress<W> {
    Done(u8),
    /// The program is resumed whenever the shell is, and at the deadline if there is one.
    Waiting {
        wait: W,
        deadline_ms: Option<u64>,
    },
}

/// Provides the clock, the files and the programs that are not built into the shell.
pub trait ShellHost {
    /// The saved state of a blocked program.
    type Wait: Clone;

    fn now_ms(&self) -> u64;

    /// The names of the programs that [`ShellHost::start`] can run.
    fn programs(&self) -> &[&str];

    /// Whether the host runs this command. A host may handle programs that it does not list, and
    /// may override the shell's built-in ones.
    fn handles(&self, program: &str, _args: &[String]) -> bool {
        self.programs().contains(&program)
    }

    fn start(
        &mut self,
        program: &str,
        args: &[String],
        stdin: &str,
        out: &mut ShellOutput,
    ) -> ProgramProgress<Self::Wait>;

    fn resume(
        &mut self,
        wait: Self::Wait,
        stdin: &str,
        out: &mut ShellOutput,
    ) -> ProgramProgress<Self::Wait>;

    /// Reads a file. An error holds only the reason, such as "No such file or directory".
    fn read_file(&self, path: &str) -> Result<String, String>;

    /// Creates the file, or empties it.
    fn create_file(&mut self, path: &str) -> Result<(), String>;

    /// Appends to the file, and creates it if it does not exist.
    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String>;
}
