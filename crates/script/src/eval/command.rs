//! One command: expand its words, redirect, assign, then run its program.

use super::expand::Expander;
use super::routes::Routes;
use super::{Context, Halt};
use crate::programs::{self, Failure, Invocation};
use crate::scope::Scope;
use crate::syntax::{Command, Redirect, Word};
use crate::{Output, Progress};

#[derive(Clone, Debug)]
pub(super) struct CommandRun<W> {
    expander: Expander<W>,
    words_done: usize,
    redirects_done: usize,
    assignments_done: usize,
    argv: Vec<String>,
    stdin: String,
    routes: Routes,
    blocked: Option<Blocked<W>>,
}

#[derive(Clone, Debug)]
enum Blocked<W> {
    Sleep { until_ms: u64 },
    Host(W),
}

impl<W: Clone> CommandRun<W> {
    pub fn new(stdin: String) -> CommandRun<W> {
        CommandRun {
            expander: Expander::new(),
            words_done: 0,
            redirects_done: 0,
            assignments_done: 0,
            argv: Vec::new(),
            stdin,
            routes: Routes::new(),
            blocked: None,
        }
    }

    pub fn resume(
        &mut self,
        command: &Command,
        scope: &mut Scope,
        cx: &mut Context<W>,
        stdout: &mut String,
    ) -> Result<u8, Halt> {
        let mut out = Output::default();
        let progress = match self.advance(command, scope, cx, &mut out) {
            Ok(progress) => progress,
            Err(Failure::Halt(halt)) => return Err(halt),
            Err(Failure::Exit { status, message }) => {
                out.stderr += &format!("{message}\n");
                Progress::Done(status)
            }
        };
        let has_failed = matches!(progress, Progress::Done(1..));
        let is_delivered = self.routes.deliver(out, has_failed, cx, stdout)?;
        match progress {
            Progress::Done(status) => Ok(status.max(u8::from(!is_delivered))),
            Progress::Waiting { wait, deadline_ms } => {
                self.blocked = Some(wait);
                Err(Halt::Blocked { deadline_ms })
            }
        }
    }

    fn advance(
        &mut self,
        command: &Command,
        scope: &mut Scope,
        cx: &mut Context<W>,
        out: &mut Output,
    ) -> Result<Progress<Blocked<W>>, Failure> {
        match self.blocked.take() {
            Some(Blocked::Sleep { until_ms }) => Ok(sleep(until_ms, cx.host.now_ms())),
            Some(Blocked::Host(wait)) => Ok(hosted(cx.host.resume(wait, &self.stdin, out))),
            None => {
                self.prepare(command, scope, cx)?;
                self.launch(scope, cx, out)
            }
        }
    }

    fn prepare(
        &mut self,
        command: &Command,
        scope: &mut Scope,
        cx: &mut Context<W>,
    ) -> Result<(), Failure> {
        while let Some(word) = command.words.get(self.words_done) {
            self.argv.extend(self.expander.expand(word, scope, cx)?);
            self.words_done += 1;
        }
        while let Some(redirect) = command.redirects.get(self.redirects_done) {
            self.redirect(redirect, scope, cx)?;
            self.redirects_done += 1;
        }
        while let Some(assignment) = command.assignments.get(self.assignments_done) {
            let (name, value) = (&assignment.name, self.text(&assignment.value, scope, cx)?);
            if self.argv.is_empty() {
                scope
                    .set(name, &value)
                    .map_err(|reason| Failure::exit(1, format!("sh: {reason}")))?;
            } else {
                cx.notices
                    .push(format!("{name} has no effect: no program here reads the environment."));
            }
            self.assignments_done += 1;
        }
        Ok(())
    }

    fn redirect(
        &mut self,
        redirect: &Redirect,
        scope: &Scope,
        cx: &mut Context<W>,
    ) -> Result<(), Failure> {
        let failure = |path: &str, reason| Failure::exit(1, format!("sh: {path}: {reason}"));
        match redirect {
            Redirect::Join { stream, to } => self.routes.join(*stream, *to),
            Redirect::HereString(word) => self.stdin = self.text(word, scope, cx)?,
            Redirect::HereDocument(body) => {
                self.stdin = self.text(body.get_or_init(Word::default), scope, cx)?;
            }
            Redirect::Read(path) => {
                let path = self.path(path, scope, cx)?;
                self.stdin =
                    programs::read(&path, cx.host).map_err(|reason| failure(&path, reason))?;
                cx.allowance.spend(self.stdin.len())?;
            }
            Redirect::Write { stream, path, append } => {
                let path = self.path(path, scope, cx)?;
                let opened = self.routes.open(*stream, &path, *append, cx.host);
                opened.map_err(|reason| failure(&path, reason))?;
            }
        }
        Ok(())
    }

    fn text(&mut self, word: &Word, scope: &Scope, cx: &mut Context<W>) -> Result<String, Halt> {
        Ok(self.expander.expand(word, scope, cx)?.concat())
    }

    fn path(&mut self, word: &Word, scope: &Scope, cx: &mut Context<W>) -> Result<String, Failure> {
        match &self.expander.expand(word, scope, cx)?[..] {
            [path] if !path.is_empty() => Ok(path.clone()),
            _ => Err(Failure::exit(
                1,
                "sh: ambiguous redirect: it needs exactly one file name".into(),
            )),
        }
    }

    fn launch(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        out: &mut Output,
    ) -> Result<Progress<Blocked<W>>, Failure> {
        let Some((name, args)) = self.argv.split_first() else {
            return Ok(Progress::Done(self.expander.status));
        };
        if cx.host.programs().contains(&name.as_str()) {
            return Ok(hosted(cx.host.start(name, args, &self.stdin, out)));
        }
        if name == "sleep" {
            let now_ms = cx.host.now_ms();
            let span_ms = programs::sleep_ms(args, cx.allowance.until_ms.saturating_sub(now_ms))?;
            return Ok(sleep(now_ms + span_ms, now_ms));
        }
        let host = &*cx.host;
        let program =
            programs::builtin(name).ok_or_else(|| programs::not_found(name, host.programs()))?;
        let read_file = &|path: &str| programs::read(path, host);
        let (stdin, allowance) = (&self.stdin, &mut *cx.allowance);
        program(&mut Invocation { name, args, stdin, read_file, scope, allowance, out })
            .map(Progress::Done)
    }
}

fn sleep<W>(until_ms: u64, now_ms: u64) -> Progress<Blocked<W>> {
    if now_ms >= until_ms {
        return Progress::Done(0);
    }
    Progress::Waiting { wait: Blocked::Sleep { until_ms }, deadline_ms: Some(until_ms) }
}

fn hosted<W>(progress: Progress<W>) -> Progress<Blocked<W>> {
    match progress {
        Progress::Done(status) => Progress::Done(status),
        Progress::Waiting { wait, deadline_ms } => {
            Progress::Waiting { wait: Blocked::Host(wait), deadline_ms }
        }
    }
}
