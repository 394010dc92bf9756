//! One command: expand its words, redirect, assign, then run its program.

use super::block::BlockRun;
use super::expand::Expander;
use super::list::Subshell;
use super::routes::Routes;
use super::{Context, Halt};
use crate::parse::parse_whole;
use crate::programs::{self, Failure, Invocation};
use crate::scope::{Input, Scope};
use crate::syntax::{Assigned, Command, Redirect, Word};
use crate::{Output, Progress, base_name, is_shell};

/// A host's program does far more work than one of the shell's.
const HOSTED_STEPS: u64 = 10;

#[derive(Clone, Debug)]
pub(super) struct CommandRun<W> {
    expander: Expander<W>,
    words_done: usize,
    redirects_done: usize,
    assignments_done: usize,
    argv: Vec<String>,
    /// The fields of each word so far, of the array that is being assigned.
    elements: Vec<Vec<String>>,
    /// The assignments before the program's name.
    environment: Vec<(String, String)>,
    /// From a pipe or a redirection.
    stdin: Option<String>,
    /// The scope's input, set aside while a block reads its own.
    outer_input: Option<Input>,
    routes: Routes,
    blocked: Option<Blocked<W>>,
}

/// Carries on with a block or a script, given where its standard output goes.
type Resume<'a, W> = &'a mut dyn FnMut(&mut Context<W>, &mut String) -> Result<u8, Halt>;

#[derive(Clone, Debug)]
enum Blocked<W> {
    Sleep { until_ms: u64 },
    Host(W),
    Block(Box<BlockRun<W>>),
    Script(Box<Subshell<W>>),
}

impl<W: Clone> CommandRun<W> {
    pub fn new(stdin: Option<String>) -> CommandRun<W> {
        CommandRun {
            expander: Expander::new(),
            words_done: 0,
            redirects_done: 0,
            assignments_done: 0,
            argv: Vec::new(),
            elements: Vec::new(),
            environment: Vec::new(),
            stdin,
            outer_input: None,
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
        let result = match self.advance(command, scope, cx, &mut out, stdout) {
            Ok(status) => Ok(status),
            Err(Failure::Halt(halt)) => Err(halt),
            Err(Failure::Exit { status, message }) => {
                out.stderr += &format!("{message}\n");
                Ok(status)
            }
        };
        if let Some(outer) =
            self.outer_input.take_if(|_| !matches!(result, Err(Halt::Blocked { .. })))
        {
            scope.input = outer;
        }
        let is_delivered = self.routes.deliver(out, matches!(result, Ok(1..)), cx, stdout)?;
        Ok(result?.max(u8::from(!is_delivered)))
    }

    pub fn is_counting(&self, command: &Command) -> Option<bool> {
        match self.blocked.as_ref()? {
            Blocked::Block(run) => run.is_counting(command.block.as_ref()?),
            Blocked::Script(script) => script.is_counting(),
            Blocked::Sleep { .. } | Blocked::Host(_) => None,
        }
    }

    fn advance(
        &mut self,
        command: &Command,
        scope: &mut Scope,
        cx: &mut Context<W>,
        out: &mut Output,
        stdout: &mut String,
    ) -> Result<u8, Failure> {
        if self.blocked.is_none() {
            self.prepare(command, scope, cx)?;
            if command.block.is_some() {
                let own = self.stdin.take().map(|text| Input::new(&text));
                self.outer_input = own.map(|own| std::mem::replace(&mut scope.input, own));
                self.blocked = Some(Blocked::Block(Box::new(BlockRun::new())));
            } else if let Some(status) = self.launch(scope, cx, out)? {
                return Ok(status);
            }
        }
        // What runs inside writes straight through, unless it is redirected.
        let mut inside = |run: Resume<W>| {
            if command.redirects.is_empty() { run(cx, stdout) } else { cx.diverted(out, run) }
        };
        Ok(match (&mut self.blocked, &command.block) {
            (Some(Blocked::Block(run)), Some(block)) => {
                inside(&mut |cx, stdout| run.resume(block, scope, cx, stdout))
            }
            (Some(Blocked::Script(script)), _) => {
                inside(&mut |cx, stdout| script.resume(cx, stdout))
            }
            (Some(Blocked::Sleep { until_ms }), _) if cx.host.now_ms() < *until_ms => {
                Err(Halt::Blocked { deadline_ms: Some(*until_ms) })
            }
            (Some(Blocked::Host(wait)), _) => {
                let stdin = self.stdin.as_deref().unwrap_or(scope.input.rest());
                let progress = cx.host.resume(wait.clone(), stdin, out);
                self.follow(progress)
            }
            _ => Ok(0),
        }?)
    }

    fn follow(&mut self, progress: Progress<W>) -> Result<u8, Halt> {
        match progress {
            Progress::Done(status) => Ok(status),
            Progress::Waiting { wait, deadline_ms } => {
                self.blocked = Some(Blocked::Host(wait));
                Err(Halt::Blocked { deadline_ms })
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
            let name = &assignment.name;
            let stored = match &assignment.value {
                Assigned::Text(word) => {
                    let value = self.text(word, scope, cx)?;
                    if self.argv.is_empty() {
                        scope.set(name, &value)
                    } else {
                        self.environment.push((name.clone(), value));
                        Ok(())
                    }
                }
                Assigned::Array(words) => {
                    while let Some(word) = words.get(self.elements.len()) {
                        self.elements.push(self.expander.expand(word, scope, cx)?);
                    }
                    let values = std::mem::take(&mut self.elements).concat();
                    cx.allowance.count(values.len() as u64, cx.host.now_ms())?;
                    scope.set_array(name, &values)
                }
            };
            stored.map_err(|reason| Failure::exit(1, format!("sh: {reason}")))?;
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
            Redirect::HereString(word) => self.stdin = Some(self.text(word, scope, cx)?),
            Redirect::HereDocument(body) => {
                self.stdin = Some(self.text(body.get_or_init(Word::default), scope, cx)?);
            }
            Redirect::Read(path) => {
                let path = self.path(path, scope, cx)?;
                let text =
                    programs::read(&path, cx.host).map_err(|reason| failure(&path, reason))?;
                cx.allowance.spend(text.len())?;
                self.stdin = Some(text);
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
        Ok(self.expander.expand(word, scope, cx)?.join(" "))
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

    /// Gives the exit status, unless it has only set up what is to run.
    fn launch(
        &mut self,
        scope: &mut Scope,
        cx: &mut Context<W>,
        out: &mut Output,
    ) -> Result<Option<u8>, Failure> {
        let (argv, now_ms) = (std::mem::take(&mut self.argv), cx.host.now_ms());
        cx.allowance.count(1, now_ms)?;
        if scope.options.traces && !argv.is_empty() {
            cx.stderr.push_str(&format!("+ {}\n", argv.join(" ")));
        }
        let argv = &argv[usize::from(argv.first().is_some_and(|first| first == "exec"))..];
        let Some((path, args)) = argv.split_first() else { return Ok(Some(self.expander.status)) };
        let name = base_name(path);
        let mut own_scope = self.own_scope(name, scope, out)?;
        if cx.host.takes(name, args) {
            cx.allowance.count(HOSTED_STEPS - 1, now_ms)?;
            let stdin = self.stdin.as_deref().unwrap_or(scope.input.rest());
            let progress = cx.host.start(name, args, stdin, out);
            return Ok(Some(self.follow(progress)?));
        }
        if name == "sleep" {
            let span_ms = programs::sleep_ms(args, cx.allowance, now_ms)?;
            self.blocked = Some(Blocked::Sleep { until_ms: now_ms.saturating_add(span_ms) });
            return Ok(None);
        }
        let host = &*cx.host;
        let read_file = &|path: &str| programs::read(path, host);
        let scope = own_scope.as_mut().unwrap_or(scope);
        if is_shell(name) || name.contains('/') {
            scope.options = Default::default();
            if let Some(text) = &self.stdin {
                scope.input = Input::new(text);
            }
            let refusal = |status, reason| Failure::exit(status, format!("sh: {reason}"));
            let args = if is_shell(name) { args } else { argv };
            let text = programs::script_of(args, scope, read_file);
            let text = text.map_err(|reason| refusal(127, reason))?;
            cx.allowance.spend(text.len())?;
            let list = parse_whole(&text).map_err(|error| refusal(2, error.to_string()))?;
            self.blocked = Some(Blocked::Script(Box::new(Subshell::new(&list, scope))));
            return Ok(None);
        }
        let program =
            programs::builtin(name).ok_or_else(|| programs::not_found(name, host.programs()))?;
        let (stdin, allowance) = (self.stdin.as_deref(), &mut *cx.allowance);
        program(&mut Invocation { name, args, stdin, read_file, scope, allowance, out }).map(Some)
    }

    /// The variables of a program that reads its environment.
    fn own_scope(
        &self,
        name: &str,
        scope: &Scope,
        out: &mut Output,
    ) -> Result<Option<Scope>, Halt> {
        if !(is_shell(name) || name.contains('/') || name.ends_with("env")) {
            for (variable, _) in &self.environment {
                out.notices
                    .push(format!("{variable} has no effect: `{name}` does not read it here."));
            }
            return Ok(None);
        }
        let mut scope = scope.clone();
        for (variable, value) in &self.environment {
            scope.set(variable, value).map_err(|_| Halt::TooMuchText)?;
        }
        Ok(Some(scope))
    }
}
