//! What the shell can reach: `kubectl`, `sim`, `curl`, `help`, the files and the cluster's clock.

use std::rc::Rc;

use setpoint_api::Time;
use setpoint_cluster::{Cause, Cluster, Errand, Visit};
use setpoint_kubectl as kubectl;
use setpoint_script::{Host, Output, Progress};

use crate::files::{Disk, Files};
use crate::goal::Judge;
use crate::stint::Stint;
use crate::{help, sim};

pub(crate) const PROGRAMS: &[&str] =
    &["kubectl", "k", "sim", "help", "curl", "wget", "nc", "nslookup"];

/// What all shells share.
#[derive(Clone)]
pub(crate) struct World {
    pub cluster: Cluster,
    pub files: Files,
    pub config: kubectl::Config,
    /// The goals of `sim watch`.
    pub watched: Vec<Judge>,
    pub stint: Stint,
}

impl World {
    pub fn now_ms(&self) -> u64 {
        millis(self.cluster.now())
    }
}

pub(crate) fn millis(time: Time) -> u64 {
    u64::try_from(time.millis()).unwrap_or(0)
}

/// How far a command that wants something edited has got.
#[derive(Clone, Default)]
pub(crate) enum Editor {
    #[default]
    Unused,
    Open(Rc<kubectl::Draft>),
    /// With the text if it was saved, until the command takes it.
    Closed(Option<String>),
}

/// A `kubectl exec`, `run -i` or `logs -f` that is relaying a container's output.
#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    since_ms: u64,
    looks: u32,
}

impl Attachment {
    const PATIENCE_MS: u64 = 600_000;
    const MOST_LOOKS: u32 = 2000;

    /// Whether the container is taken never to end. A busy one uses up the looks first.
    pub fn seems_endless(self, now_ms: u64) -> bool {
        self.looks > Self::MOST_LOOKS || now_ms > self.since_ms + Self::PATIENCE_MS
    }
}

/// A program that is blocked.
#[derive(Clone)]
pub(crate) enum Wait {
    Kubectl(kubectl::Wait),
    Visit(Visit),
    /// It is to be started in the next step, with these arguments.
    Turn(String, Rc<[String]>),
}

/// The world as one top-level command meets it.
pub(crate) struct CommandHost<'a> {
    pub world: &'a mut World,
    pub disk: Option<&'a dyn Disk>,
    /// The command's journal entry, which all its writes name as their cause.
    pub cause: &'a Cause,
    pub has_new_file: bool,
    pub is_cut_short: bool,
    pub editor: &'a mut Editor,
    pub attachment: &'a mut Option<Attachment>,
}

impl CommandHost<'_> {
    fn put_off(&mut self, program: &str, args: &[String]) -> Progress<Wait> {
        self.is_cut_short = true;
        Progress::Waiting { wait: Wait::Turn(program.into(), args.into()), deadline_ms: None }
    }

    fn kubectl(
        &mut self,
        stdin: &str,
        out: &mut Output,
        proceed: impl FnOnce(&mut kubectl::Context) -> kubectl::Progress,
    ) -> Progress<Wait> {
        let World { cluster, files, config, .. } = self.world;
        let mut printed = kubectl::Output::default();
        let progress = proceed(&mut kubectl::Context {
            server: &mut cluster.client(self.cause),
            config,
            stdin,
            read_file: &|path, is_recursive| files.manifests(path, is_recursive, self.disk),
            out: &mut printed,
        });
        *out = Output { stdout: printed.stdout, stderr: printed.stderr, notices: printed.notices };
        if let Some((path, text)) = printed.file {
            out.notices.extend(self.world.files.write(&path, text).err());
            self.has_new_file = true;
        }
        let earlier = self.attachment.take();
        match progress {
            kubectl::Progress::Done(status) => Progress::Done(status),
            kubectl::Progress::Waiting(wait) => {
                *self.editor = wait.draft().cloned().map_or(Editor::Unused, Editor::Open);
                if wait.is_attached() {
                    let fresh = Attachment { since_ms: self.world.now_ms(), looks: 0 };
                    let Attachment { since_ms, looks } = earlier.unwrap_or(fresh);
                    *self.attachment =
                        Some(Attachment { since_ms, looks: looks.saturating_add(1) });
                }
                Progress::Waiting {
                    deadline_ms: wait.deadline().map(millis),
                    wait: Wait::Kubectl(wait),
                }
            }
        }
    }
}

impl Host for CommandHost<'_> {
    type Wait = Wait;

    fn now_ms(&self) -> u64 {
        self.world.now_ms()
    }

    fn programs(&self) -> &[&str] {
        PROGRAMS
    }

    fn start(
        &mut self,
        program: &str,
        args: &[String],
        stdin: &str,
        out: &mut Output,
    ) -> Progress<Self::Wait> {
        if std::mem::replace(&mut self.world.stint.has_run_program, true) {
            return self.put_off(program, args);
        }
        self.world.cluster.change_course();
        match program {
            "sim" => {
                let status = sim::run(args, self.world, self.disk, self.cause, out);
                if !self.world.stint.is_projecting() {
                    return Progress::Done(status);
                }
                *out = Output::default();
                self.put_off(program, args)
            }
            "help" => {
                out.stdout = help::overview();
                Progress::Done(0)
            }
            _ if Errand::PROGRAMS.contains(&program) => {
                let Some(errand) = Errand::parse(program, args, out) else {
                    return Progress::Done(2);
                };
                let namespace = self.world.config.namespace.as_deref().unwrap_or("default");
                let visit = self.world.cluster.visit(errand, namespace, self.cause);
                out.notices.extend(visit.story());
                visit.proceed(self, out, Wait::Visit)
            }
            _ => self.kubectl(stdin, out, |cx| kubectl::run(args, cx)),
        }
    }

    fn resume(&mut self, wait: Wait, stdin: &str, out: &mut Output) -> Progress<Wait> {
        let mut wait = match wait {
            Wait::Kubectl(wait) => wait,
            Wait::Visit(visit) => return visit.proceed(self, out, Wait::Visit),
            Wait::Turn(program, args) => return self.start(&program, &args, stdin, out),
        };
        if let Editor::Closed(saved) = std::mem::take(self.editor) {
            wait.close_editor(saved);
        }
        let version = self.world.cluster.version();
        let progress = self.kubectl(stdin, out, |cx| wait.resume(cx));
        if self.world.cluster.version() != version {
            self.world.cluster.change_course();
        }
        progress
    }

    fn read_file(&self, path: &str) -> Result<String, String> {
        self.world.files.read(path, self.disk)?.ok_or_else(|| "No such file or directory".into())
    }

    fn create_file(&mut self, path: &str) -> Result<(), String> {
        self.has_new_file |= !self.world.files.contains(path);
        self.world.files.write(path, String::new())
    }

    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.has_new_file |= !self.world.files.contains(path);
        self.world.files.append(path, text, self.disk)
    }
}
