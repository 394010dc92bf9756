//! Explains the commands of a counterexample in plain sentences.

use super::Counterexample;

impl Counterexample {
    /// Returns one sentence for each command, in order. Names are in backticks.
    pub fn story(&self) -> Vec<String> {
        let explain = |(_, command): &(u64, String)| {
            explain_command(command).unwrap_or_else(|| "Somebody gives a command.".into())
        };
        self.commands.iter().map(explain).collect()
    }
}

fn explain_command(command: &str) -> Option<String> {
    let share = |percent: &str| if percent == "100" { "All".into() } else { format!("{percent}%") };
    let words = Vec::from_iter(command.split(' ').map(|word| word.trim_matches('\'')));
    Some(match words[..] {
        ["sim", "start", file] if file.contains('.') => "The script starts.".into(),
        ["sim", "start", _] => "It is started again.".into(),
        ["sim", "stop", _] => "It is stopped.".into(),
        ["sim", "restart", _] => "It dies, and restarts.".into(),
        ["sim", "restart", _, "--after", "1"] => "It is set to die after its next write.".into(),
        ["sim", "restart", _, "--after", writes] => {
            format!("It is set to die after {writes} more writes.")
        }
        ["sim", "lag", _, delay] => format!("From now on, news reaches its cache {delay} late."),
        ["sim", "lag", _, delay, _] => {
            format!("From now on, news reaches its cache one change at a time, {delay} apart.")
        }
        ["sim", "fail", _, percent] => format!("{} of its requests are refused.", share(percent)),
        ["sim", "lose", _, percent] => {
            format!("{} of its requests take effect, but lose their replies.", share(percent))
        }
        ["sim", "heal"] => "All faults end.".into(),
        ["kubectl", "delete", object, ..] => format!("Somebody deletes `{object}`."),
        ["kubectl", "patch", object, .., patch] => {
            let change = patch.strip_prefix("{\"spec\":{\"")?.strip_suffix("}}")?;
            let (field, number) = change.split_once("\":")?;
            format!("Somebody sets `{field}` of `{object}` to {number}.")
        }
        ["echo", .., "create", "-f", "-"] => "Somebody makes the deleted object again.".into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_told_in_words() {
        for (command, words) in [
            ("sim start count.rhai", "The script starts."),
            ("sim start count", "It is started again."),
            ("sim fail count 100", "All of its requests are refused."),
            ("sim restart count --after 2", "It is set to die after 2 more writes."),
            ("kubectl delete pod/web-0 -n shop --wait=false", "Somebody deletes `pod/web-0`."),
            (
                r#"kubectl patch website/blog --type=merge -p '{"spec":{"replicas":0}}'"#,
                "Somebody sets `replicas` of `website/blog` to 0.",
            ),
        ] {
            assert_eq!(super::explain_command(command).as_deref(), Some(words));
        }
    }
}
