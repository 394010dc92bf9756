//! A command of a history, as it is typed and as it is told in a counterexample's story.

use setpoint_api::{Key, Value, json, map};
use setpoint_shell::quote;

/// The `sim` commands are all about the script's controller.
pub(super) enum CheckerCommand {
    StartScript {
        file: String,
    },
    Start,
    Stop,
    Restart {
        after_writes: u64,
    },
    Lag {
        seconds: u64,
        one_by_one: bool,
    },
    Fail {
        percent: u64,
    },
    Lose {
        percent: u64,
    },
    Heal,
    Delete(CommandObject),
    /// Sets an integer field of the object's spec.
    Patch {
        target: CommandObject,
        field: String,
        number: i64,
    },
    Recreate {
        manifest: Value,
    },
}

/// The object of a kubectl command.
pub(super) struct CommandObject {
    /// Its kind and name: `pod/web-0`.
    name: String,
    /// Its namespace, if the command has to give it.
    namespace: Option<String>,
}

impl CheckerCommand {
    /// The command as a user would type it.
    pub fn text(&self, controller: &str) -> String {
        match self {
            Self::StartScript { file } => format!("sim start {}", quote(file)),
            Self::Start => format!("sim start {controller}"),
            Self::Stop => format!("sim stop {controller}"),
            Self::Restart { after_writes: 0 } => format!("sim restart {controller}"),
            Self::Restart { after_writes } => {
                format!("sim restart {controller} --after {after_writes}")
            }
            Self::Lag { seconds, one_by_one } => {
                let flag = if *one_by_one { " --one-by-one" } else { "" };
                format!("sim lag {controller} {seconds}s{flag}")
            }
            Self::Fail { percent } => format!("sim fail {controller} {percent}"),
            Self::Lose { percent } => format!("sim lose {controller} {percent}"),
            Self::Heal => "sim heal".into(),
            Self::Delete(target) => format!("kubectl delete {} --wait=false", target.arguments()),
            Self::Patch { target, field, number } => {
                let patch = json::compact(&map! { "spec" => map! { field.as_str() => *number } });
                format!("kubectl patch {} --type=merge -p {}", target.arguments(), quote(&patch))
            }
            Self::Recreate { manifest } => {
                format!("echo {} | kubectl create -f -", quote(&json::compact(manifest)))
            }
        }
    }

    /// What the command does, in a plain sentence. Names are in backticks.
    pub fn sentence(&self) -> String {
        let share =
            |percent: u64| if percent == 100 { "All".into() } else { format!("{percent}%") };
        match self {
            Self::StartScript { .. } => "The script starts.".into(),
            Self::Start => "It is started again.".into(),
            Self::Stop => "It is stopped.".into(),
            Self::Restart { after_writes: 0 } => "It dies, and restarts.".into(),
            Self::Restart { after_writes: 1 } => "It is set to die after its next write.".into(),
            Self::Restart { after_writes } => {
                format!("It is set to die after {after_writes} more writes.")
            }
            Self::Lag { seconds, one_by_one: false } => {
                format!("From now on, news reaches its cache {seconds}s late.")
            }
            Self::Lag { seconds, one_by_one: true } => {
                format!(
                    "From now on, news reaches its cache one change at a time, {seconds}s apart."
                )
            }
            Self::Fail { percent } => format!("{} of its requests are refused.", share(*percent)),
            Self::Lose { percent } => {
                format!("{} of its requests take effect, but lose their replies.", share(*percent))
            }
            Self::Heal => "All faults end.".into(),
            Self::Delete(target) => format!("Somebody deletes `{}`.", target.name),
            Self::Patch { target, field, number } => {
                format!("Somebody sets `{field}` of `{}` to {number}.", target.name)
            }
            Self::Recreate { .. } => "Somebody makes the deleted object again.".into(),
        }
    }
}

impl CommandObject {
    pub fn new(key: &Key, terminal_namespace: &str) -> CommandObject {
        let is_elsewhere = !["", terminal_namespace].contains(&key.namespace.as_str());
        CommandObject {
            name: format!("{}/{}", key.kind.to_ascii_lowercase(), key.name),
            namespace: is_elsewhere.then(|| key.namespace.to_string()),
        }
    }

    fn arguments(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{} -n {namespace}", quote(&self.name)),
            None => quote(&self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_typed_and_told_in_words() {
        let target = |kind: &str, namespace: &str, name: &str| {
            CommandObject::new(&Key::new(kind, namespace, name), "default")
        };
        let blog = target("Website", "default", "blog");
        for (command, text, sentence) in [
            (
                CheckerCommand::StartScript { file: "count.rhai".into() },
                "sim start count.rhai",
                "The script starts.",
            ),
            (
                CheckerCommand::StartScript { file: "a b/count.rhai".into() },
                "sim start 'a b/count.rhai'",
                "The script starts.",
            ),
            (CheckerCommand::Start, "sim start count", "It is started again."),
            (
                CheckerCommand::Fail { percent: 100 },
                "sim fail count 100",
                "All of its requests are refused.",
            ),
            (
                CheckerCommand::Restart { after_writes: 2 },
                "sim restart count --after 2",
                "It is set to die after 2 more writes.",
            ),
            (
                CheckerCommand::Delete(target("Pod", "shop", "web-0")),
                "kubectl delete pod/web-0 -n shop --wait=false",
                "Somebody deletes `pod/web-0`.",
            ),
            (
                CheckerCommand::Patch { target: blog, field: "replicas".into(), number: 0 },
                r#"kubectl patch website/blog --type=merge -p '{"spec":{"replicas":0}}'"#,
                "Somebody sets `replicas` of `website/blog` to 0.",
            ),
        ] {
            assert_eq!([command.text("count"), command.sentence()], [text, sentence]);
        }
    }
}
