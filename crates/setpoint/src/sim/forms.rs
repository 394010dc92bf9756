//! Every way to call `sim`, and the help that lists them.

use super::{Call, controllers, expect, explain, faults, manager, metrics, nodes};
use super::{inside, owners, scripts, traffic};

/// One way to call `sim`. A subcommand may have several, told apart by their number of arguments.
pub struct Form {
    pub name: &'static str,
    /// Those in brackets are flags: `[--quietly]`, `[--after N]`.
    pub parameters: &'static [&'static str],
    summary: &'static str,
    /// Is given as many arguments as there are other parameters, and gives the text to print.
    pub run: fn(&mut Call, &[&str]) -> Result<String, String>,
}

pub const FORMS: &[Form] = &[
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
        summary: "say of each workload, and all in trouble, whether waiting will help",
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
    pub fn usage(&self) -> String {
        [&["sim", self.name], self.parameters].concat().join(" ")
    }

    pub fn arity(&self) -> usize {
        self.parameters.iter().filter(|parameter| !parameter.starts_with('[')).count()
    }
}

pub fn help() -> String {
    format!(
        "sim makes things happen to the cluster that kubectl cannot.\n\n{}\n\
         POD is NAME or pod/NAME, and SERVICE likewise. -n NAMESPACE says where to look.\n\
         CONTROLLER is one such as replicaset (or rs), scheduler, proxy or kubelet/node-1;\n\
         or a group: kubelet, manager or all.",
        usage_table()
    )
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
