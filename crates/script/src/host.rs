//! What a shell needs from the world that it runs in.

/// Why [`Host::read_file`] cannot read a folder.
pub const IS_A_DIRECTORY: &str = "Is a directory";

/// What a command has written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// The simulator's own remarks, which no pipe or redirection touches.
    pub notices: Vec<String>,
}

/// How far one of the host's programs has come.
#[derive(Clone, Debug)]
pub enum Progress<W> {
    Done(u8),
    /// To be resumed whenever the shell is, and at the deadline if there is one.
    Waiting {
        wait: W,
        deadline_ms: Option<u64>,
    },
}

/// The clock, the files and the programs beyond the shell's own.
pub trait Host {
    /// A blocked program.
    type Wait: Clone;

    fn now_ms(&self) -> u64;

    /// The names that [`Host::start`] answers to.
    fn programs(&self) -> &[&str];

    /// Whether the host runs this command. It may take more than it lists, and overrule the shell.
    fn takes(&self, program: &str, _args: &[String]) -> bool {
        self.programs().contains(&program)
    }

    fn start(
        &mut self,
        program: &str,
        args: &[String],
        stdin: &str,
        out: &mut Output,
    ) -> Progress<Self::Wait>;

    fn resume(&mut self, wait: Self::Wait, stdin: &str, out: &mut Output) -> Progress<Self::Wait>;

    /// An error is the reason alone, such as "No such file or directory".
    fn read_file(&self, path: &str) -> Result<String, String>;

    /// Creates the file, or empties it.
    fn create_file(&mut self, path: &str) -> Result<(), String>;

    /// Adds to the file, which is created if need be.
    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String>;
}
