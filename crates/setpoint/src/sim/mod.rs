//! `sim`: what happens to a cluster that kubectl cannot make happen.

mod faults;
mod traffic;

use setpoint_api::Key;
use setpoint_cluster::{Cause, Cluster};
use setpoint_script::{Output, closest};

use crate::host::World;

/// One way to call `sim`. A subcommand may have several, told apart by their number of arguments.
struct Form {
    name: &'static str,
    parameters: &'static [&'static str],
    summary: &'static str,
    /// Is given as many arguments as there are parameters, and gives the text to print.
    run: fn(&mut Call, &[&str]) -> Result<String, String>,
}

const FORMS: &[Form] = &[
    Form {
        name: "ready",
        parameters: &["POD", "false|true"],
        summary: "hold a pod unready, as a failing probe would; release it",
        run: faults::ready,
    },
    Form {
        name: "crash",
        parameters: &["POD"],
        summary: "make a pod's first container exit with code 1",
        run: faults::crash,
    },
    Form {
        name: "manager",
        parameters: &["stop|start"],
        summary: "stop the controller manager; start it again",
        run: faults::manager,
    },
    Form {
        name: "traffic",
        parameters: &["SERVICE", "RATE"],
        summary: "send a Service RATE requests a second; 0 stops them",
        run: traffic::set,
    },
    Form {
        name: "traffic",
        parameters: &[],
        summary: "report how the requests have fared",
        run: traffic::report,
    },
    Form { name: "help", parameters: &[], summary: "list these commands", run: |_, _| Ok(help()) },
];

impl Form {
    fn usage(&self) -> String {
        [&["sim", self.name], self.parameters].concat().join(" ")
    }
}

struct Call<'a> {
    cluster: &'a mut Cluster,
    cause: &'a Cause,
    namespace: &'a str,
}

impl Call<'_> {
    /// The object that `NAME` or `KIND/NAME` means, whether or not it exists.
    fn key(&self, kind: &str, argument: &str) -> Result<Key, String> {
        let Some((prefix, name)) = argument.split_once('/') else {
            return Ok(Key::new(kind, self.namespace, argument));
        };
        if self.cluster.kinds().resolve(prefix).is_none_or(|named| named.name != kind) {
            return Err(format!("{argument:?} is not a {kind}"));
        }
        Ok(Key::new(kind, self.namespace, name))
    }
}

pub(crate) fn run(args: &[String], world: &mut World, cause: &Cause, out: &mut Output) -> u8 {
    match dispatch(args, world, cause) {
        Ok(text) => out.stdout = text + "\n",
        Err(reason) => out.stderr = format!("error: {reason}\n"),
    }
    u8::from(!out.stderr.is_empty())
}

fn dispatch(args: &[String], world: &mut World, cause: &Cause) -> Result<String, String> {
    if args.iter().any(|arg| arg == "-h" || arg == "--help") {
        return Ok(help());
    }
    let (words, namespace) = split_flags(args)?;
    let Some((name, arguments)) = words.split_first() else { return Ok(help()) };
    let forms = || FORMS.iter().filter(|form| form.name == *name);
    if let Some(form) = forms().find(|form| form.parameters.len() == arguments.len()) {
        let namespace = namespace.or(world.config.namespace.as_deref()).unwrap_or("default");
        return (form.run)(&mut Call { cluster: &mut world.cluster, cause, namespace }, arguments);
    }
    let usages: Vec<String> = forms().map(|form| format!("`{}`", form.usage())).collect();
    if !usages.is_empty() {
        return Err(format!("wrong number of arguments; use {}", usages.join(" or ")));
    }
    let names: Vec<&str> = FORMS.iter().map(|form| form.name).collect();
    Err(match closest(name, &names) {
        Some(meant) => format!("unknown command {name:?} for sim. Did you mean `sim {meant}`?"),
        None => format!("unknown command {name:?} for sim. `sim help` lists them."),
    })
}

/// The words that are not flags, and the value of `-n`.
fn split_flags(args: &[String]) -> Result<(Vec<&str>, Option<&str>), String> {
    let (mut words, mut namespace) = (Vec::new(), None);
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        if arg == "-n" || arg == "--namespace" {
            namespace = Some(args.next().ok_or(format!("flag needs an argument: {arg}"))?);
        } else if let Some(value) =
            ["--namespace=", "-n=", "-n"].iter().find_map(|flag| arg.strip_prefix(flag))
        {
            namespace = Some(value);
        } else if arg.strip_prefix('-').is_some_and(|rest| !rest.starts_with(char::is_numeric)) {
            return Err(format!("unknown flag: {arg}. The only flag of sim is -n NAMESPACE."));
        } else {
            words.push(arg);
        }
    }
    Ok((words, namespace.filter(|namespace| !namespace.is_empty())))
}

/// An indented line for each form.
pub(crate) fn usage_table() -> String {
    let width = FORMS.iter().map(|form| form.usage().len()).max().unwrap_or(0);
    FORMS.iter().map(|form| format!("  {:width$}  {}\n", form.usage(), form.summary)).collect()
}

fn help() -> String {
    format!(
        "sim makes things happen to the cluster that kubectl cannot.\n\n{}\n\
         POD is NAME or pod/NAME, and SERVICE likewise. -n NAMESPACE says where to look.",
        usage_table()
    )
}
