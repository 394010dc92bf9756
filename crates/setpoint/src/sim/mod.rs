//! `sim`: what happens to a cluster that kubectl cannot make happen.

mod complete;
mod controllers;
mod expect;
mod explain;
mod faults;
mod flags;
mod inside;
mod manager;
mod metrics;
mod nodes;
mod owners;
mod scripts;
mod traffic;

use setpoint_api::Key;
use setpoint_cluster::{Cause, Cluster};
use setpoint_script::{Output, closest};

use crate::Disk;
use crate::goal::Judge;
use crate::host::World;
pub(crate) use complete::complete;
pub(crate) use expect::observe;
use flags::Line;

/// One way to call `sim`. A subcommand may have several, told apart by their number of arguments.
struct Form {
    name: &'static str,
    /// Those in brackets are flags: `[--quietly]`, `[--after N]`.
    parameters: &'static [&'static str],
    summary: &'static str,
    /// Is given as many arguments as there are other parameters, and gives the text to print.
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
        name: "app",
        parameters: &["POD", "broken|hung|healthy"],
        summary: "change its application, and leave its probes to find out",
        run: faults::app,
    },
    Form {
        name: "manager",
        parameters: &[],
        summary: "say which controller manager leads, and how the Lease stands",
        run: manager::report,
    },
    Form {
        name: "manager",
        parameters: &["kill|stop|start"],
        summary: "kill the leader; stop both replicas; start those that are down",
        run: manager::afflict,
    },
    Form {
        name: "manager",
        parameters: &["cut|flap|reconnect"],
        summary: "cut the leader off; cut both off again and again; end either",
        run: manager::afflict,
    },
    Form {
        name: "apiserver",
        parameters: &["down|up"],
        summary: "make the API server refuse every connection; bring it back",
        run: manager::server,
    },
    Form {
        name: "node",
        parameters: &["NODE", "down|off|up"],
        summary: "cut a node off while its pods run on; power it off; bring it back",
        run: nodes::outage,
    },
    Form {
        name: "nodes",
        parameters: &["N"],
        summary: "set the number of worker nodes",
        run: nodes::count,
    },
    Form {
        name: "lag",
        parameters: &["CONTROLLER", "DURATION|off", "[--one-by-one]"],
        summary: "make its watch events arrive late",
        run: controllers::lag,
    },
    Form {
        name: "slow",
        parameters: &["CONTROLLER", "DURATION|off"],
        summary: "make each of its reconciles take that much longer",
        run: controllers::slow,
    },
    Form {
        name: "pause",
        parameters: &["CONTROLLER"],
        summary: "keep it from starting reconciles",
        run: controllers::pause,
    },
    Form {
        name: "resume",
        parameters: &["CONTROLLER"],
        summary: "let it go on",
        run: controllers::resume,
    },
    Form {
        name: "restart",
        parameters: &["CONTROLLER", "[--after N|off]"],
        summary: "kill it now, or after N more writes",
        run: controllers::restart,
    },
    Form {
        name: "fail",
        parameters: &["CONTROLLER", "PERCENT|off"],
        summary: "refuse a share of its requests",
        run: controllers::fail,
    },
    Form {
        name: "lose",
        parameters: &["CONTROLLER", "PERCENT|off"],
        summary: "lose the replies to a share of its requests",
        run: controllers::lose,
    },
    Form {
        name: "expectations",
        parameters: &["CONTROLLER", "off|on"],
        summary: "make it forget what it has asked for",
        run: controllers::expectations,
    },
    Form {
        name: "cloud",
        parameters: &["down|up"],
        summary: "make the cloud refuse to make or delete load balancers; mend it",
        run: controllers::cloud,
    },
    Form {
        name: "faults",
        parameters: &[],
        summary: "list the faults in force",
        run: faults::list,
    },
    Form { name: "heal", parameters: &[], summary: "lift them all", run: faults::heal },
    Form {
        name: "inside",
        parameters: &["CONTROLLER"],
        summary: "show its cache, queue, expectations and reconciles",
        run: inside::report,
    },
    Form {
        name: "metrics",
        parameters: &[],
        summary: "print the manager's work queue metrics, as Prometheus reads them",
        run: metrics::report,
    },
    Form {
        name: "metrics",
        parameters: &["CONTROLLER"],
        summary: "print those of one controller",
        run: metrics::report,
    },
    Form {
        name: "start",
        parameters: &["FILE.rhai|CONTROLLER", "[--copies N]", "[--elect]", "[--shutdown DURATION]"],
        summary: "run a controller of your own; switch one on again",
        run: scripts::start,
    },
    Form {
        name: "stop",
        parameters: &["CONTROLLER"],
        summary: "switch it off, as for your own to take its place",
        run: scripts::stop,
    },
    Form {
        name: "log",
        parameters: &["CONTROLLER"],
        summary: "show what your own has logged, done and failed at",
        run: scripts::log,
    },
    Form {
        name: "controllers",
        parameters: &[],
        summary: "list them all, and whether each runs",
        run: scripts::list,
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
    Form {
        name: "why",
        parameters: &["KIND/NAME", "[--failed-request]"],
        summary: "trace an object, or a Service's last failed request, to its cause",
        run: explain::why,
    },
    Form { name: "why", parameters: &["KIND", "NAME"], summary: "the same", run: explain::why },
    Form {
        name: "diagnose",
        parameters: &[],
        summary: "say of each workload, bare pod and Service whether waiting will help",
        run: explain::diagnose_all,
    },
    Form {
        name: "diagnose",
        parameters: &["KIND/NAME"],
        summary: "say so of one object",
        run: explain::diagnose,
    },
    Form {
        name: "diagnose",
        parameters: &["KIND", "NAME"],
        summary: "the same",
        run: explain::diagnose,
    },
    Form {
        name: "owners",
        parameters: &[],
        summary: "draw who owns what, with finalizers",
        run: owners::tree,
    },
    Form {
        name: "owners",
        parameters: &["KIND/NAME"],
        summary: "draw one object's owners and dependents",
        run: owners::tree,
    },
    Form { name: "owners", parameters: &["KIND", "NAME"], summary: "the same", run: owners::tree },
    Form {
        name: "expect",
        parameters: &["GOAL"],
        summary: "fail unless a goal holds now, such as 'count(pods where ready) == 3'",
        run: expect::now,
    },
    Form {
        name: "watch",
        parameters: &["GOAL"],
        summary: "begin the history of a goal, such as 'never count(pods) > 4'",
        run: expect::watch,
    },
    Form {
        name: "expect",
        parameters: &[],
        summary: "fail unless all watched goals hold, and stop watching",
        run: expect::watched,
    },
    Form {
        name: "export",
        parameters: &[],
        summary: "print your objects as manifests for a real cluster",
        run: |call, _| match crate::export::manifests(call.cluster).strip_suffix('\n') {
            Some(text) => Ok(text.into()),
            None => Err("there is nothing to export: you have made no objects".into()),
        },
    },
    Form { name: "help", parameters: &[], summary: "list these commands", run: |_, _| Ok(help()) },
];

impl Form {
    fn usage(&self) -> String {
        [&["sim", self.name], self.parameters].concat().join(" ")
    }

    fn arity(&self) -> usize {
        self.parameters.iter().filter(|parameter| !parameter.starts_with('[')).count()
    }
}

struct Call<'a> {
    cluster: &'a mut Cluster,
    watched: &'a mut Vec<Judge>,
    cause: &'a Cause,
    namespace: &'a str,
    line: &'a Line<'a>,
    notices: &'a mut Vec<String>,
    read_file: &'a dyn Fn(&str) -> Result<Option<String>, String>,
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

    /// The full name of a controller, or of a group. Most are named after a kind, and take its short names.
    fn controller(&self, argument: &str) -> Result<String, String> {
        let name = match (argument, self.cluster.kinds().resolve(argument)) {
            _ if self.cluster.controllers_called(argument).is_ok() => argument.into(),
            ("gc", _) => "garbagecollector".into(),
            (_, Some(kind)) => kind.name.to_ascii_lowercase(),
            _ => argument.into(),
        };
        self.cluster.controllers_called(&name)?;
        Ok(name)
    }
}

pub(crate) fn run(
    args: &[String],
    world: &mut World,
    disk: Option<&dyn Disk>,
    cause: &Cause,
    out: &mut Output,
) -> u8 {
    match dispatch(args, world, disk, cause, &mut out.notices) {
        Ok(text) => out.stdout = text + "\n",
        Err(reason) => out.stderr = format!("error: {reason}\n"),
    }
    u8::from(!out.stderr.is_empty())
}

fn dispatch(
    args: &[String],
    world: &mut World,
    disk: Option<&dyn Disk>,
    cause: &Cause,
    notices: &mut Vec<String>,
) -> Result<String, String> {
    if args.iter().any(|arg| arg == "-h" || arg == "--help") {
        return Ok(help());
    }
    let line = Line::parse(args, FORMS)?;
    let Some((name, arguments)) = line.words.split_first() else { return Ok(help()) };
    let forms = || FORMS.iter().filter(|form| form.name == *name);
    if let Some(form) = forms().find(|form| form.arity() == arguments.len()) {
        line.check_flags(form)?;
        let namespace = line.namespace.or(world.config.namespace.as_deref()).unwrap_or("default");
        let read_file = &|path: &str| world.files.read(path, disk);
        let mut call = Call {
            cluster: &mut world.cluster,
            watched: &mut world.watched,
            cause,
            namespace,
            line: &line,
            notices,
            read_file,
        };
        return (form.run)(&mut call, arguments);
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

/// An indented line for each form.
fn usage_table() -> String {
    const WIDEST: usize = 48;
    let widths = FORMS.iter().map(|form| form.usage().len());
    let width = widths.filter(|width| *width <= WIDEST).max().unwrap_or(0);
    let row = |form: &Form| match form.usage() {
        usage if usage.len() > width => format!("  {usage}\n  {:width$}  {}\n", "", form.summary),
        usage => format!("  {usage:width$}  {}\n", form.summary),
    };
    FORMS.iter().map(row).collect()
}

fn help() -> String {
    format!(
        "sim makes things happen to the cluster that kubectl cannot.\n\n{}\n\
         POD is NAME or pod/NAME, and SERVICE likewise. -n NAMESPACE says where to look.\n\
         CONTROLLER is one such as replicaset (or rs), scheduler, proxy or kubelet/node-1;\n\
         or a group: kubelet, manager or all.",
        usage_table()
    )
}
