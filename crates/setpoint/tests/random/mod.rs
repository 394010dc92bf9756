//! Seeded scripts of ordinary commands, mistakes and faults, for property tests.

/// Makes the same commands from the same seed. Some of them are refused, as a learner's are.
pub struct Commands {
    state: u64,
}

const CONTROLLERS: &[&str] = &[
    "replicaset",
    "replicaset",
    "deployment",
    "endpointslice",
    "garbagecollector",
    "scheduler",
    "kubelet",
    "kubelet/node-1",
    "proxy",
];

/// Some time, so that a command may meet a cluster at rest or in mid-reaction.
const PAUSES: &[&str] = &["0", "0.02", "0.1", "0.5", "1", "3", "12", "45"];

/// Words in capitals are filled in by [`Commands::fill`].
const ORDINARY: &[&str] = &[
    "kubectl scale WORKLOAD --replicas=COUNT",
    "kubectl scale WORKLOAD --replicas=COUNT",
    "kubectl delete POD --wait=false",
    "kubectl delete POD --wait=false",
    "kubectl delete POD --force --grace-period=0",
    "kubectl label POD app=APP --overwrite",
    "kubectl run lone-COUNT --image=IMAGE --labels=app=APP",
    "kubectl run once-COUNT --image=busybox --restart=Never -- sh -c 'sleep 20; exit COUNT'",
    "kubectl set image deployment/api '*=IMAGE'",
    "kubectl set image deployment/api '*=IMAGE'",
    "kubectl set selector service SERVICE app=APP",
    "kubectl delete WORKLOAD --wait=false --cascade=CASCADE",
    "kubectl create deployment api --image=nginx:1.27 --replicas=COUNT",
    r#"kubectl patch deployment api -p '{"spec":{"paused":TRUTH}}'"#,
    r#"kubectl patch deployment api -p '{"spec":{"template":{"spec":{"nodeSelector":DISK}}}}'"#,
    r#"kubectl patch service SERVICE -p '{"spec":{"ports":[{"port":80,"targetPort":TARGET}]}}'"#,
    r#"kubectl patch POD --type=merge -p '{"metadata":{"finalizers":HOLD}}'"#,
    "kubectl label node node-1 disk=ssd",
    "sim ready POD TRUTH",
    "sim crash POD",
    "sim traffic SERVICE COUNT",
];

const FAULTS: &[&str] = &[
    "sim lag CONTROLLER DELAY",
    "sim lag CONTROLLER DELAY --one-by-one",
    "sim pause CONTROLLER",
    "sim resume CONTROLLER",
    "sim restart CONTROLLER",
    "sim restart CONTROLLER --after 2",
    "sim fail CONTROLLER PERCENT",
    "sim lose CONTROLLER PERCENT",
    "sim expectations replicaset off",
    "sim manager stop",
    "sim manager start",
    "sim manager kill",
    "sim manager cut",
    "sim slow CONTROLLER DELAY",
    "sim heal",
];

const CHOICES: &[(&str, &[&str])] = &[
    ("WORKLOAD", &["replicaset/web", "deployment/api"]),
    ("SERVICE", &["web", "api"]),
    ("COUNT", &["0", "1", "2", "3", "5"]),
    ("APP", &["web", "api", "debug"]),
    ("IMAGE", &["nginx:1.27", "nginx:1.28", "nginx:1.29", "nginx:does-not-exist", "busybox"]),
    ("CASCADE", &["background", "foreground", "orphan"]),
    ("TRUTH", &["true", "false"]),
    ("DISK", &["null", r#"{"disk":"ssd"}"#]),
    ("TARGET", &["80", "8080", r#""http""#]),
    ("HOLD", &["null", r#"["example.com/hold"]"#]),
    ("CONTROLLER", CONTROLLERS),
    ("DELAY", &["1s", "5s", "20s"]),
    ("PERCENT", &["30", "60", "100"]),
    ("POD", &["$(kubectl get pods -o name | head -n PLACE | tail -n 1)"]),
    ("PLACE", &["1", "2", "3", "4", "5", "6"]),
];

impl Commands {
    pub fn new(seed: u32) -> Commands {
        Commands { state: seed.into() }
    }

    /// The opening scene and a Deployment, then `length` commands with a `sleep` before each.
    pub fn script(&mut self, length: usize) -> String {
        let mut script = format!(
            "{}kubectl create deployment api --image=nginx:1.27 --replicas=2\n\
             kubectl expose deployment api --port=80\n",
            setpoint::OPENING_SCENE
        );
        for _ in 0..length {
            script += &format!("sleep {}\n{}\n", self.pick(PAUSES), self.command());
        }
        script
    }

    /// One line, which never blocks. One in four sets or lifts a fault.
    pub fn command(&mut self) -> String {
        let patterns = if self.below(4) == 0 { FAULTS } else { ORDINARY };
        let pattern = self.pick(patterns);
        self.fill(pattern)
    }

    /// SplitMix64.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % bound
    }

    fn fill(&mut self, pattern: &str) -> String {
        CHOICES
            .iter()
            .fold(pattern.into(), |text, (word, choices)| text.replace(word, self.pick(choices)))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len() as u64) as usize]
    }
}
