//! What a shell in a container can reach, and what becomes of programs that are not simulated.

use std::rc::Rc;

use setpoint_api::{Time, Value};
use setpoint_script::{Host, Output, Progress, base_name, is_built_in, is_shell};

use super::launch::{ENTRY_POINT, SCRIPT, is_chore};
use super::{Duty, Setting, Traces, files};
use crate::network::{Errand, Visit};
use crate::node::app::{App, Health, Image};
use crate::node::site::Site;

pub const PROGRAMS: &[&str] = &[
    "curl", "wget", "nc", "nslookup", "date", "hostname", "kill", "killall", "pkill", "touch",
    "rm", "mkdir", "ls", "cp", "mv", "tee", "pwd",
];
const INSTALLERS: [&str; 5] = ["apk", "apt", "apt-get", "yum", "dnf"];
/// Exists once a package manager has run. From then on the image may have any program.
const INSTALLED: &str = "/var/lib/installed";
const NOT_FOUND: u8 = 127;

#[derive(Clone)]
pub enum Wait {
    Serving,
    Calling,
    Visiting(Visit),
    /// `tail -f`, and how much of the file it has shown.
    Following {
        path: String,
        shown: usize,
    },
}

pub struct ContainerHost<'a> {
    pub setting: &'a Setting,
    pub site: &'a mut Site,
    pub now: Time,
    pub duty: Duty,
    pub traces: &'a mut Traces,
}

impl Host for ContainerHost<'_> {
    type Wait = Wait;

    fn now_ms(&self) -> u64 {
        self.now.millis().unsigned_abs()
    }

    fn programs(&self) -> &[&str] {
        PROGRAMS
    }

    fn takes(&self, program: &str, args: &[String]) -> bool {
        let is_absent = |path: &str| self.read_file(path).is_err();
        match program {
            _ if self.setting.lacks(program, self.site) => true,
            "tail" => args.iter().any(|arg| files::follows(arg)),
            // A script that came with the image is as unknown as any other program of its own.
            _ if is_shell(program) && !self.image().is("bare") => {
                args.first().is_some_and(|path| !path.starts_with('-') && is_absent(path))
            }
            _ => !is_built_in(program) && (!program.contains('/') || is_absent(program)),
        }
    }

    fn start(
        &mut self,
        program: &str,
        args: &[String],
        stdin: &str,
        out: &mut Output,
    ) -> Progress<Wait> {
        let has = |test: fn(&str) -> bool| args.iter().any(|arg| test(arg));
        let printed = match program {
            _ if self.setting.lacks(program, self.site) => {
                out.stderr += &format!("sh: {program}: not found\n");
                out.notices.push(self.setting.absence(program));
                return Progress::Done(NOT_FOUND);
            }
            "nc" if has(|arg| arg.starts_with('-') && arg.contains('l')) => {
                return self.serve(args, out);
            }
            "curl" | "wget" | "nc" | "nslookup" => return self.call(program, args, out),
            "tail" => return files::tail(self, args, out),
            "kill" | "killall" | "pkill" if has(|arg| arg == "-0") => {
                return Progress::Done(self.site.app(self.setting.index).is_none().into());
            }
            "nginx" if has(|arg| arg == "quit" || arg == "stop") => self.signal(),
            "kill" if has(|arg| arg == "1") => self.signal(),
            "killall" | "pkill" => self.signal(),
            "hostname" if has(|arg| matches!(arg, "-i" | "-I")) => {
                Ok(format!("{}\n", self.site.ip))
            }
            "hostname" => Ok(format!("{}\n", self.site.hostname())),
            "pwd" => Ok(format!("{}\n", self.setting.spec["workingDir"].as_str().unwrap_or("/"))),
            "date" => {
                self.traces.is_worldly = true;
                date(args, self.now)
            }
            "touch" | "rm" | "mkdir" | "ls" | "cp" | "mv" | "tee" => {
                if program == "ls" && has(|arg| arg.starts_with('-') && !matches!(arg, "-1" | "-A"))
                {
                    out.notices
                        .push("The options of `ls` are not simulated: it lists names only.".into());
                }
                files::run(self, program, args, stdin)
            }
            _ => return self.stand_in(program, args, out),
        };
        match &printed {
            Ok(text) => out.stdout += text,
            Err(reason) => out.stderr += &format!("{program}: {reason}\n"),
        }
        Progress::Done(printed.is_err().into())
    }

    fn resume(&mut self, wait: Wait, _: &str, out: &mut Output) -> Progress<Wait> {
        let visit = match wait {
            Wait::Following { path, shown } => return files::follow(self, path, shown, out),
            Wait::Visiting(ref visit) => Some(visit.clone()),
            Wait::Calling => {
                self.traces.visit.take().inspect(|visit| out.notices.extend(visit.story()))
            }
            Wait::Serving => None,
        };
        match visit {
            Some(visit) => visit.proceed(self, out, Wait::Visiting),
            None => Progress::Waiting { wait, deadline_ms: None },
        }
    }

    fn read_file(&self, path: &str) -> Result<String, String> {
        self.site.disk.read(&self.setting.spec, path)
    }

    fn create_file(&mut self, path: &str) -> Result<(), String> {
        self.site.disk.write(&self.setting.spec, path, "", false)
    }

    fn append_file(&mut self, path: &str, text: &str) -> Result<(), String> {
        self.site.disk.write(&self.setting.spec, path, text, true)
    }
}

impl ContainerHost<'_> {
    fn image(&self) -> Image {
        self.setting.image
    }

    fn signal(&mut self) -> Result<String, String> {
        self.traces.has_signalled = true;
        Ok(String::new())
    }

    fn call(&mut self, program: &str, args: &[String], out: &mut Output) -> Progress<Wait> {
        let Some(errand) = Errand::parse(program, args, out) else { return Progress::Done(2) };
        self.traces.is_worldly |= !errand.is_local();
        self.traces.errand = Some(Rc::new(errand));
        Progress::Waiting { wait: Wait::Calling, deadline_ms: None }
    }

    /// An unknown program is the application, if one is called for, and otherwise succeeds.
    fn stand_in(&mut self, program: &str, args: &[String], out: &mut Output) -> Progress<Wait> {
        let is_own = program == ENTRY_POINT || self.image().lists("servers", program);
        let serves = self.duty == Duty::Main && self.setting.would_serve(program);
        let app = self.site.app(self.setting.index).filter(|_| self.duty != Duty::Main);
        let fails = app.is_some_and(|app| !app.is_open() || app.health != Health::Healthy);
        let subject = match program {
            ENTRY_POINT => {
                format!("The image {} is unknown to Setpoint", self.setting.spec["image"].str())
            }
            SCRIPT => format!("The script is not run ({})", args.join(" ")),
            _ => format!("`{program}` is not simulated"),
        };
        let guess = match () {
            _ if serves => "a server stands in for it",
            _ if fails && self.duty == Duty::Check => {
                "it is taken to fail, as the application does"
            }
            _ => "it is taken to succeed, and does nothing",
        };
        if !(serves && is_own && self.image().is_known()) {
            out.notices.push(format!("{subject}: {guess}."));
        }
        if INSTALLERS.contains(&program) {
            _ = self.create_file(INSTALLED);
        }
        if serves {
            return self.serve(if program == SCRIPT { &[] } else { args }, out);
        }
        Progress::Done((fails && self.duty == Duty::Check).into())
    }

    fn serve(&mut self, args: &[String], out: &mut Output) -> Progress<Wait> {
        let Setting { index, spec, environment, manner, image, .. } = self.setting;
        if self.duty != Duty::Main {
            out.stderr += "listening is simulated only in a container's own command\n";
            return Progress::Done(1);
        }
        if let Some(complaint) = image.value("complaint")
            && !environment
                .iter()
                .any(|(name, value)| image.lists("needs", name) && !value.is_empty())
        {
            out.stderr += &format!("{complaint}\n");
            out.notices
                .push(format!("The image needs one of: {}.", image.value("needs").unwrap_or("")));
            return Progress::Done(1);
        }
        let app = App::new(spec, args, *manner, &self.site.disk, self.now);
        if let Some(port) = self.site.apps().find_map(|other| app.clash_with(other)) {
            out.stderr +=
                &format!("bind() to 0.0.0.0:{port} failed (98: Address already in use)\n");
            out.notices.push(format!(
                "The containers of a pod share one network, and another of them has port {port}."
            ));
            return Progress::Done(1);
        }
        if app.is_open() {
            out.stdout.extend(app.greeting().flat_map(|line| [line, "\n"]));
        }
        *self.site.app_mut(*index) = Some(app);
        Progress::Waiting { wait: Wait::Serving, deadline_ms: None }
    }
}

impl Setting {
    /// Whether the image is known not to have this program.
    pub fn lacks(&self, program: &str, site: &Site) -> bool {
        let exists = |path| site.disk.read(&self.spec, path).is_ok();
        is_missing_from(self.image, program)
            && !exists(INSTALLED)
            && !(program.contains('/') && exists(program))
    }

    pub fn absence(&self, program: &str) -> String {
        let advice = if program == "curl" { " Use `wget -qO- URL`." } else { "" };
        format!(
            "Setpoint knows of no `{program}` in the image {}.{advice}",
            self.spec["image"].str()
        )
    }

    fn would_serve(&self, program: &str) -> bool {
        match program {
            // An unknown image that is an init container had better end.
            ENTRY_POINT => self.image.is_known() || !self.must_end,
            _ if is_chore(program) => false,
            _ => {
                self.is_lasting
                    || self.image.lists("servers", program)
                    || !self.spec["ports"].is_null()
            }
        }
    }
}

fn is_missing_from(image: Image, program: &str) -> bool {
    let program = base_name(program);
    let is_real = super::launch::is_simulated(program) || is_chore(program) || program == SCRIPT;
    image.lists("lacks", program)
        || (image.is("bare") && !is_real && !image.lists("servers", program))
}

fn date(args: &[String], now: Time) -> Result<String, String> {
    const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
    const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
    let format = match args.iter().find(|arg| *arg != "-u") {
        None => "%a %b %e %T %Z %Y",
        Some(arg) => arg.strip_prefix('+').ok_or(format!("{arg} is not simulated"))?,
    };
    let (stamp, (_, month, day)) = (Value::from(now), now.date());
    let (stamp, mut text, mut chars) = (stamp.str(), String::new(), format.chars());
    let part = |from, to| stamp.get(from..to).unwrap_or_default().to_owned();
    while let Some(next) = chars.next() {
        text += &match (next == '%').then(|| chars.next()).flatten() {
            None | Some('%') => next.into(),
            Some('Y') => part(0, 4),
            Some('m') => part(5, 7),
            Some('d') => part(8, 10),
            Some('F') => part(0, 10),
            Some('H') => part(11, 13),
            Some('M') => part(14, 16),
            Some('S') => part(17, 19),
            Some('T') => part(11, 19),
            Some('e') => format!("{day:2}"),
            Some('Z') => "UTC".into(),
            Some('s') => now.unix_seconds().to_string(),
            Some('a') => WEEKDAYS[now.weekday() as usize].into(),
            Some('b') => MONTHS[month as usize * 3 - 3..][..3].into(),
            Some(other) => return Err(format!("%{other} is not simulated")),
        };
    }
    Ok(text + "\n")
}
