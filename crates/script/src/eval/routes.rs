//! Where a command's output goes, once its redirections are applied.

use super::{Context, Halt};
use crate::limits::TEXT_BYTES;
use crate::syntax::Stream;
use crate::{Host, Output};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Sink {
    /// Wherever this stream went before any redirection.
    Inherited(Stream),
    File(String),
    Null,
}

#[derive(Clone, Debug)]
pub(super) struct Routes([Sink; 2]);

impl Routes {
    pub fn new() -> Routes {
        Routes([Sink::Inherited(Stream::Stdout), Sink::Inherited(Stream::Stderr)])
    }

    pub fn join(&mut self, stream: Stream, to: Stream) {
        self.0[stream as usize] = self.0[to as usize].clone();
    }

    pub fn open<W: Clone>(
        &mut self,
        stream: Stream,
        path: &str,
        append: bool,
        host: &mut dyn Host<Wait = W>,
    ) -> Result<(), String> {
        match path {
            "/dev/null" => self.0[stream as usize] = Sink::Null,
            "/dev/stdout" | "/proc/1/fd/1" => self.join(stream, Stream::Stdout),
            "/dev/stderr" => self.join(stream, Stream::Stderr),
            _ => {
                if append { host.append_file(path, "") } else { host.create_file(path) }?;
                self.0[stream as usize] = Sink::File(path.to_owned());
            }
        }
        Ok(())
    }

    /// Passes on what a program wrote, and tells whether every file took its share.
    pub fn deliver<W: Clone>(
        &self,
        output: Output,
        has_failed: bool,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<bool, Halt> {
        cx.allowance.spend(output.stdout.len() + output.stderr.len())?;
        cx.notices.extend(output.notices);
        let mut streams = [(Stream::Stderr, output.stderr), (Stream::Stdout, output.stdout)];
        // Under `2>&1` the order shows: warnings come before a result, and errors after it.
        if has_failed {
            streams.reverse();
        }
        let mut is_delivered = true;
        for (stream, text) in streams.iter().filter(|(_, text)| !text.is_empty()) {
            match &self.0[*stream as usize] {
                Sink::Inherited(Stream::Stdout) if cx.is_merging => cx.stderr.push_str(text),
                Sink::Inherited(Stream::Stdout) if stdout.len() > TEXT_BYTES => {
                    return Err(Halt::TooMuchText);
                }
                Sink::Inherited(Stream::Stdout) => stdout.push_str(text),
                Sink::Inherited(Stream::Stderr) => cx.stderr.push_str(text),
                Sink::Null => {}
                Sink::File(path) => {
                    if let Err(reason) = cx.host.append_file(path, text) {
                        cx.stderr.push_str(&format!("sh: {path}: {reason}\n"));
                        is_delivered = false;
                    }
                }
            }
        }
        Ok(is_delivered)
    }
}
