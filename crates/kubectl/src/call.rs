//! One run of a verb: its line to the server, its output, its errors, and its pauses.

use std::fmt;
use std::rc::Rc;

use setpoint_api::kinds::Kind;
use setpoint_api::{
    FieldValidation, Key, Object, Reply, Request, SERVER_ADDRESS, Time, WriteOptions,
};

use crate::command::Verb;
use crate::error::{self, Error, Result, bail};
use crate::flags::{CommandLine, Flag, Takes, parse_bool};
use crate::hint::words;
use crate::{Context, Draft, Hint, Progress, hint};

pub const DRY_RUN: Flag = Flag::new(
    "dry-run",
    Takes::Optional("unchanged"),
    "Store nothing. client: send nothing; server: have it checked",
)
.comes_with("--field-manager --record");
pub const VALIDATE: Flag = Flag::new(
    "validate",
    Takes::Optional("strict"),
    "What an unknown field gets: strict (default), warn or ignore",
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DryRun {
    #[default]
    None,
    Client,
    Server,
}

impl DryRun {
    /// What follows `created` and the like.
    pub fn suffix(self) -> &'static str {
        match self {
            DryRun::None => "",
            DryRun::Client => " (dry run)",
            DryRun::Server => " (server dry run)",
        }
    }
}

/// What a command keeps while it waits.
#[derive(Clone, Debug, Default)]
struct Memory {
    line: Rc<CommandLine>,
    dry_run: DryRun,
    field_validation: FieldValidation,
    /// Warnings and notices, which are given once each.
    remarks: Vec<String>,
    errors: Vec<Error>,
    /// The exit status, where it is not just 1 for failure.
    status: Option<u8>,
    editor: Option<Editor>,
}

#[derive(Clone, Debug)]
enum Editor {
    Open(Rc<Draft>),
    /// With the text, if it was saved.
    Closed(Option<String>),
}

/// What a command does next.
pub type Continuation = Rc<dyn Fn(&mut Call) -> Result>;

/// A command that is blocked on the cluster.
#[derive(Clone)]
pub struct Wait {
    memory: Memory,
    deadline: Option<Time>,
    next: Continuation,
}

impl Wait {
    /// Looks again. Call it after each change of the store, and at the deadline.
    pub fn resume(self, cx: &mut Context) -> Progress {
        if self.draft().is_some() {
            return Progress::Waiting(self);
        }
        Call::run(self.memory, cx, &*self.next)
    }

    /// What the command wants edited, if that is what it waits for.
    pub fn draft(&self) -> Option<&Rc<Draft>> {
        match &self.memory.editor {
            Some(Editor::Open(draft)) => Some(draft),
            _ => None,
        }
    }

    /// Hands over what the editor saved, if anything. The command takes it when it is resumed.
    pub fn close_editor(&mut self, saved: Option<String>) {
        self.memory.editor = Some(Editor::Closed(saved));
    }

    /// Whether it relays a container's output, and so ends only when that does.
    pub fn is_attached(&self) -> bool {
        matches!(self.memory.line.path.rsplit(' ').next(), Some("exec" | "logs" | "run"))
    }

    /// When the command gives up, if it ever does.
    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }
}

impl fmt::Debug for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Wait({})", self.memory.line.path)
    }
}

pub fn start(verb: Verb, line: CommandLine, cx: &mut Context) -> Progress {
    Call::run(Memory { line: Rc::new(line), ..Memory::default() }, cx, &|call| {
        call.memory.dry_run = call.read_dry_run()?;
        if call.cx.server.is_down() && call.needs_server() {
            return Err(Error::Verbatim(format!(
                "The connection to the server {SERVER_ADDRESS} was refused - did you specify the \
                 right host or port?"
            )));
        }
        verb(call)
    })
}

pub struct Call<'a> {
    pub cx: Context<'a>,
    memory: Memory,
    pause: Option<(Option<Time>, Continuation)>,
}

impl Call<'_> {
    fn run(memory: Memory, cx: &mut Context, work: &dyn Fn(&mut Call) -> Result) -> Progress {
        let Context { server, config, stdin, read_file, out } = cx;
        let cx = Context { server: &mut **server, config, stdin, read_file: *read_file, out };
        let mut call = Call { cx, memory, pause: None };
        if let Err(error) = work(&mut call) {
            call.fail(error);
        }
        if let Some((deadline, next)) = call.pause {
            return Progress::Waiting(Wait { memory: call.memory, deadline, next });
        }
        let kinds = call.cx.server.kinds();
        let hints = call.memory.errors.iter().filter_map(|it| words::on_error(it, kinds));
        call.cx.out.notices.extend(hints);
        call.cx.out.stderr += &error::report(&call.memory.errors);
        Progress::Done(call.memory.status.unwrap_or(call.has_failed().into()))
    }

    /// Has `next` run when the cluster has changed or the deadline has come.
    pub fn pause(&mut self, deadline: Option<Time>, next: impl Fn(&mut Call) -> Result + 'static) {
        self.pause = Some((deadline, Rc::new(next)));
    }

    /// Has `next` run once an editor has closed, with the text if it was saved.
    pub fn await_editor(
        &mut self,
        draft: Draft,
        next: impl Fn(&mut Call, Option<&str>) -> Result + 'static,
    ) {
        self.memory.editor = Some(Editor::Open(Rc::new(draft)));
        self.pause(None, move |call| match call.memory.editor.take() {
            Some(Editor::Closed(saved)) => next(call, saved.as_deref()),
            _ => Ok(()),
        });
    }

    pub fn exit_with(&mut self, status: u8) {
        self.memory.status = Some(status);
    }

    /// From now on the server checks writes and stores none. It only warns of unknown fields.
    pub fn rehearse(&mut self) {
        self.memory.dry_run = DryRun::Server;
        self.memory.field_validation = FieldValidation::Warn;
    }

    pub fn line(&self) -> Rc<CommandLine> {
        self.memory.line.clone()
    }

    pub fn dry_run(&self) -> DryRun {
        self.memory.dry_run
    }

    pub fn now(&self) -> Time {
        self.cx.server.now()
    }

    /// When the timeout in this flag runs out, if it starts now. Zero stands for never.
    pub fn deadline(&self, flag: &str) -> Option<Time> {
        Some(self.now() + self.memory.line.span(flag)?)
    }

    /// That of `-n`, or else of the context.
    pub fn namespace(&self) -> String {
        let chosen = self.memory.line.text("namespace").or(self.cx.config.namespace.as_deref());
        chosen.unwrap_or("default").into()
    }

    /// Where the object of this kind and name is, for this command.
    pub fn key(&self, kind: &Kind, name: &str) -> Key {
        Key::new(&kind.name, &if kind.namespaced { self.namespace() } else { String::new() }, name)
    }

    /// The kind that a user's word stands for: `deploy`, `Deployment`, `deployments.apps`.
    pub fn kind(&self, word: &str) -> Result<Kind> {
        match self.cx.server.kinds().resolve(word) {
            Some(kind) => Ok(kind.clone()),
            None => Err(words::unknown_type(word)),
        }
    }

    pub fn send(&mut self, request: Request) -> Reply {
        let dry_run = self.dry_run() != DryRun::None;
        let options = WriteOptions { dry_run, field_validation: self.memory.field_validation };
        let response = self.cx.server.send(request, options);
        response.warnings.iter().for_each(|warning| self.warn(warning));
        response.notices.iter().for_each(|notice| self.notice(notice));
        response.reply
    }

    /// Sends `request`, unless this is a dry run in the client: then `forecast` is the reply.
    pub fn write(&mut self, request: Request, forecast: Object) -> Reply {
        if self.dry_run() == DryRun::Client { Ok(forecast) } else { self.send(request) }
    }

    /// `None` if there is no such object.
    pub fn find(&mut self, key: &Key) -> Result<Option<Object>> {
        match self.send(Request::Get(key.clone())) {
            Ok(object) => Ok(Some(object)),
            Err(refusal) if refusal.is_not_found() => Ok(None),
            Err(refusal) => Err(refusal.into()),
        }
    }

    /// The objects of a kind in the command's namespace, or in all with `-A`.
    pub fn list(&mut self, kind: &Kind) -> Vec<Object> {
        if let Some(warning) = kind.warning() {
            self.warn(warning);
        }
        let is_scoped = kind.namespaced && !self.memory.line.is_on("all-namespaces");
        self.cx.server.list(&kind.name, is_scoped.then(|| self.namespace()).as_deref())
    }

    /// Prints a line on standard output.
    pub fn say(&mut self, line: &str) {
        self.cx.out.stdout.extend([line, "\n"]);
    }

    /// Prints a line on standard error.
    pub fn remark(&mut self, line: &str) {
        self.cx.out.stderr.extend([line, "\n"]);
    }

    pub fn warn(&mut self, warning: &str) {
        if self.is_new(warning) {
            self.remark(&format!("Warning: {warning}"));
        }
    }

    pub fn notice(&mut self, notice: &str) {
        if self.is_new(notice) {
            self.cx.out.notices.push(notice.into());
        }
    }

    /// Advises on a line of the file `source`. The hint is worked out only if there is room for it.
    pub fn hint(&mut self, source: &str, hint: impl FnOnce() -> Hint) {
        if self.cx.out.hints.len() < hint::MOST {
            let hint = hint();
            let notice = format!("{source}, line {}: {}", hint.line, hint.text);
            if self.is_new(&notice) {
                self.cx.out.notices.push(notice);
                self.cx.out.hints.push(hint);
            }
        }
    }

    fn is_new(&mut self, remark: &str) -> bool {
        let is_new = !self.memory.remarks.iter().any(|given| given == remark);
        if is_new {
            self.memory.remarks.push(remark.into());
        }
        is_new
    }

    /// Keeps an error for the end, so that one bad object does not stop the rest.
    pub fn fail(&mut self, error: Error) {
        self.memory.errors.push(error);
    }

    /// Does `work`, and goes on even if it fails.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        work(self).map_err(|error| self.fail(error)).ok()
    }

    /// Hands over the errors so far, for a verb that words them itself.
    pub fn take_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.memory.errors)
    }

    pub fn has_failed(&self) -> bool {
        !self.memory.errors.is_empty()
    }

    /// Has the server treat unknown fields as `--validate` says, and tells how that is.
    pub fn validate_fields(&mut self) -> Result<FieldValidation> {
        let line = self.line();
        let value = line.text("validate").unwrap_or("strict");
        self.memory.field_validation = match (value, parse_bool(value)) {
            ("strict", _) | (_, Some(true)) => FieldValidation::Strict,
            ("warn", _) => FieldValidation::Warn,
            ("ignore", _) | (_, Some(false)) => FieldValidation::Ignore,
            _ => bail!(
                "invalid - validate option {value:?}; must be one of: strict (or true), warn, \
                 ignore (or false)"
            ),
        };
        Ok(self.memory.field_validation)
    }

    fn needs_server(&self) -> bool {
        let line = &self.memory.line;
        match line.path.split(' ').nth(1) {
            Some("config") => false,
            Some("version") => !line.is_on("client"),
            Some("create" | "run") => {
                self.dry_run() != DryRun::Client || line.text("filename").is_some()
            }
            _ => true,
        }
    }

    fn read_dry_run(&mut self) -> Result<DryRun> {
        let line = self.line();
        let Some(value) = line.each("dry-run").pop() else { return Ok(DryRun::None) };
        let (old_spelling, meaning, dry_run) = match (value, parse_bool(value)) {
            ("none", _) => return Ok(DryRun::None),
            ("client", _) => return Ok(DryRun::Client),
            ("server", _) => return Ok(DryRun::Server),
            ("unchanged", _) => (" is deprecated".into(), "client", DryRun::Client),
            (_, Some(true)) => (deprecated_boolean(value), "client", DryRun::Client),
            (_, Some(false)) => (deprecated_boolean(value), "none", DryRun::None),
            _ => {
                bail!(r#"Invalid dry-run value ({value}). Must be "none", "server", or "client"."#)
            }
        };
        self.warn(&format!(
            "--dry-run{old_spelling} and can be replaced with --dry-run={meaning}."
        ));
        Ok(dry_run)
    }
}

fn deprecated_boolean(value: &str) -> String {
    format!("={value} is deprecated (boolean value)")
}
