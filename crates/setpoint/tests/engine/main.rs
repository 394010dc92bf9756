//! What the cluster does beyond the recorded scenarios, told in the learner's commands.

mod accounts;
mod api_server;
mod autoscaler;
#[path = "../common/mod.rs"]
mod common;
mod containers;
mod custom;
mod daemon_set;
mod deployment;
mod faults;
mod garbage;
mod jobs;
mod manager;
mod metrics;
mod namespaces;
mod network;
mod nodes;
mod pitfalls;
mod probes;
mod quota;
mod replica_set;
mod rollouts;
mod scheduler;
mod services;
mod stateful_set;
mod volumes;

use setpoint::Run;

struct Story(Run);

impl Story {
    #[track_caller]
    fn new(script: &str) -> Story {
        let mut story = Story(Run::new(1));
        story.run(script);
        story
    }

    /// What the script prints. All its commands must succeed.
    #[track_caller]
    fn run(&mut self, script: &str) -> String {
        common::stdout(&mut self.0, script).trim_end().into()
    }

    #[track_caller]
    fn refusal(&mut self, command: &str) -> String {
        let outcome = self.0.execute(command).remove(0);
        assert_ne!(outcome.status, 0, "{outcome:#?}");
        outcome.stderr.trim_end().into()
    }

    /// A field of one object, or of each of a list, separated by spaces.
    #[track_caller]
    fn field(&mut self, what: &str, path: &str) -> String {
        let each = if what.contains('/') { "" } else { ".items[*]" };
        self.run(&format!("kubectl get {what} -o jsonpath='{{{each}{path}}}'"))
    }

    #[track_caller]
    fn count(&mut self, what: &str) -> usize {
        self.run(&format!("kubectl get {what} -o name")).lines().count()
    }

    fn advance(&mut self, ms: u64) {
        self.0.advance(ms);
    }
}

/// The command that applies a workload named `web`. `more` goes into its spec, `pod` into its pods'.
fn workload(kind: &str, replicas: u32, more: &str, pod: &str) -> String {
    format!(
        "kubectl apply -f - <<EOF
apiVersion: apps/v1
kind: {kind}
metadata: {{name: web}}
spec: {{replicas: {replicas}, selector: {{matchLabels: {{app: web}}}}, {more}
  template: {{metadata: {{labels: {{app: web}}}}, spec: {{{pod} containers: [{{name: web, image: 'nginx:1.27'}}]}}}}}}
EOF
"
    )
}

fn sorted(words: &str) -> Vec<&str> {
    let mut words: Vec<&str> = words.split_whitespace().collect();
    words.sort_unstable();
    words
}

/// The command that applies a pod named `app` with this spec, whose lines must be indented.
fn pod(annotations: &str, spec: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
apiVersion: v1
kind: Pod
metadata: {{name: app, labels: {{app: app}}, annotations: {{{annotations}}}}}
spec: {spec}
EOF
"
    )
}

/// Looking at the pod named `app`.
impl Story {
    /// READY, STATUS and RESTARTS.
    #[track_caller]
    fn row(&mut self) -> String {
        self.run("kubectl get pod app --no-headers | awk '{print $2, $3, $4}'")
    }

    #[track_caller]
    fn row_after(&mut self, seconds: u64) -> String {
        self.advance(seconds * 1000);
        self.row()
    }

    #[track_caller]
    fn expect_event(&mut self, words: &str) {
        let events = self.field("events", ".message");
        assert!(events.contains(words), "no {words:?} in {events}");
    }

    /// Setpoint's own remarks on a command, whether or not it succeeds.
    fn notices(&mut self, command: &str) -> String {
        self.0.execute(command).remove(0).notices.join(" ")
    }
}
