//! How a container behaves. Nothing is executed: its image and command are only read for hints.

use std::time::Duration;

use setpoint_api::Value;

/// Images whose default command is a shell, which exits at once when it has no terminal.
const TOOLBOXES: [&str; 5] = ["alpine", "bash", "busybox", "debian", "ubuntu"];

/// Images that listen on one port, whatever the manifest declares.
const SERVERS: [(&str, i64); 6] = [
    ("httpd", 80),
    ("mongo", 27017),
    ("mysql", 3306),
    ("nginx", 80),
    ("postgres", 5432),
    ("redis", 6379),
];

/// Programs that finish. Any other is taken for the image's server.
const FINITE_PROGRAMS: [&str; 12] = [
    "cat", "date", "echo", "env", "exit", "false", "hostname", "ls", "printenv", "sleep", "touch",
    "true",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// Runs until it is told to stop, and then stops promptly.
    Server,
    /// Serves nothing and, as process 1, ignores SIGTERM. No `lifetime` means for ever.
    Script { lifetime: Option<Duration>, exit_code: i64 },
}

impl Program {
    pub fn of(container: &Value) -> Program {
        let is_toolbox = TOOLBOXES.contains(&image_name(container));
        let words = container["command"].items().iter().chain(container["args"].items());
        let words: Vec<&str> = words.map(Value::str).collect();
        let script = match words.as_slice() {
            [] if !is_toolbox => return Program::Server,
            [shell, flags, script, ..] if shell.ends_with("sh") && flags.ends_with('c') => {
                (*script).to_owned()
            }
            words => words.join(" "),
        };

        let (mut lifetime, mut exit_code) = (Some(Duration::ZERO), 0);
        for statement in script.split([';', '\n', '&', '|']) {
            let mut words = statement.split_whitespace();
            let Some(program) = words.next().and_then(|path| path.rsplit('/').next()) else {
                continue;
            };
            let argument = words.next().unwrap_or_default();
            exit_code = i64::from(program == "false");
            match program {
                "while" | "until" => return Program::Script { lifetime: None, exit_code },
                "tail" if argument.eq_ignore_ascii_case("-f") => lifetime = None,
                "sleep" => {
                    lifetime = lifetime
                        .zip(sleep_time(argument))
                        .map(|(sum, more)| sum.saturating_add(more))
                }
                "exit" => {
                    return Program::Script {
                        lifetime,
                        exit_code: argument.parse().unwrap_or(0) & 0xff,
                    };
                }
                _ if is_toolbox || FINITE_PROGRAMS.contains(&program) => {}
                _ => return Program::Server,
            }
        }
        Program::Script { lifetime, exit_code }
    }
}

/// An unknown server listens where it says that it does. If it says nothing, it is trusted.
pub fn listens_on(container: &Value, port: i64) -> bool {
    let declared = container["ports"].items();
    let is_declared = declared.iter().any(|each| each["containerPort"].int() == port);
    let is_configured =
        ["command", "args", "volumeMounts"].iter().any(|field| is_customised(container, field));
    match (Program::of(container), SERVERS.iter().find(|(name, _)| *name == image_name(container)))
    {
        (Program::Script { .. }, _) => is_declared,
        (Program::Server, Some((_, own_port))) => {
            *own_port == port || (is_configured && is_declared)
        }
        (Program::Server, None) => is_declared || declared.is_empty(),
    }
}

pub fn can_pull(container: &Value) -> bool {
    !container["image"].str().contains("does-not-exist")
}

/// How long after its start the readiness probe first passes. `None` is never.
pub fn time_to_ready(container: &Value) -> Option<Duration> {
    let probe = &container["readinessProbe"];
    let period = probe["periodSeconds"].int().unsigned_abs().max(1);
    let first_tick = probe["initialDelaySeconds"].int().unsigned_abs().next_multiple_of(period);
    let further_ticks = probe["successThreshold"].int().unsigned_abs().saturating_sub(1);
    (probe["exec"]["command"][0] != "false")
        .then(|| Duration::from_secs(first_tick + further_ticks * period))
}

pub fn pre_stop_time(container: &Value) -> Duration {
    Duration::from_secs(container["lifecycle"]["preStop"]["sleep"]["seconds"].int().unsigned_abs())
}

/// `nginx`, of `registry.example/library/nginx:1.27`.
fn image_name(container: &Value) -> &str {
    let last_part = container["image"].str().rsplit('/').next().unwrap_or_default();
    last_part.split([':', '@']).next().unwrap_or_default()
}

/// The token volume that every pod is given does not count.
fn is_customised(container: &Value, field: &str) -> bool {
    container[field].items().iter().any(|item| !item["name"].str().starts_with("kube-api-access-"))
}

/// `None` for `infinity`, and for what cannot be read.
fn sleep_time(argument: &str) -> Option<Duration> {
    let units = [('d', 86_400.0), ('h', 3600.0), ('m', 60.0), ('s', 1.0)];
    let suffixed =
        units.into_iter().find_map(|(suffix, unit)| Some((argument.strip_suffix(suffix)?, unit)));
    let (number, unit) = suffixed.unwrap_or((argument, 1.0));
    Duration::try_from_secs_f64(number.parse::<f64>().ok()? * unit).ok()
}

#[cfg(test)]
mod tests {
    use setpoint_api::{list, map};

    use super::*;

    fn program(image: &str, command: &[&str]) -> Program {
        Program::of(
            &map! { "image" => image, "command" => command.iter().map(|word| Value::from(*word)).collect::<Value>() },
        )
    }

    fn script(seconds: Option<u64>, exit_code: i64) -> Program {
        Program::Script { lifetime: seconds.map(Duration::from_secs), exit_code }
    }

    #[test]
    fn a_command_decides_how_long_a_container_runs() {
        assert_eq!(program("nginx:1.27", &[]), Program::Server);
        assert_eq!(program("nginx", &["nginx", "-g", "daemon off;"]), Program::Server);
        assert_eq!(program("docker.io/busybox:1.36", &[]), script(Some(0), 0));
        assert_eq!(program("nginx", &["/bin/sleep", "2m"]), script(Some(120), 0));
        assert_eq!(
            program("busybox", &["sh", "-c", "sleep 3; echo hi && sleep 4; exit 2"]),
            script(Some(7), 2)
        );
        assert_eq!(
            program("busybox", &["sh", "-c", "while true; do sleep 1; done"]),
            script(None, 0)
        );
        assert_eq!(program("busybox", &["sleep", "infinity"]), script(None, 0));
    }

    #[test]
    fn declaring_a_port_does_not_move_a_known_server() {
        let declaring = |image: &str| map! { "image" => image, "ports" => list![map! { "containerPort" => 8080 }] };
        assert_eq!(
            [80, 8080].map(|port| listens_on(&declaring("nginx:1.27"), port)),
            [true, false]
        );
        assert_eq!([80, 8080].map(|port| listens_on(&declaring("shop:2"), port)), [false, true]);
    }
}
