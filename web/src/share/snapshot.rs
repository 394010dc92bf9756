//! What a tab keeps for a reload: a line such as `setpoint-tab-1 playing`, then a line for each run.

const FORMAT: &str = "setpoint-tab-1";

pub struct Snapshot {
    pub is_playing: bool,
    /// The present one, then those set aside. Each is a title, a tab, and the saved run.
    pub runs: Vec<String>,
}

impl Snapshot {
    pub fn write(&self) -> String {
        let player = if self.is_playing { "playing" } else { "paused" };
        format!("{FORMAT} {player}\n{}", self.runs.join("\n"))
    }

    pub fn read(text: &str) -> Result<Snapshot, String> {
        let mut lines = text.lines();
        let Some((FORMAT, player)) = lines.next().and_then(|line| line.split_once(' ')) else {
            return Err("It was kept by another version of Setpoint.".into());
        };
        Ok(Snapshot { is_playing: player == "playing", runs: lines.map(String::from).collect() })
    }
}

#[cfg(test)]
mod tests {
    use setpoint::SavedRun;

    use super::Snapshot;
    use crate::share::parts_of;

    const VERSION_1: &str = include_str!("version-1.snapshot");

    #[test]
    fn version_1_is_read_and_written() {
        let snapshot = Snapshot::read(VERSION_1).unwrap();
        let (title, run) = parts_of(&snapshot.runs[0]);
        assert!(snapshot.is_playing && SavedRun::parse(run).is_ok());
        assert_eq!(title, "0:58, after the scene");
        assert_eq!(snapshot.write(), VERSION_1.trim_end());
    }

    #[test]
    fn a_later_version_is_refused() {
        assert!(Snapshot::read(&VERSION_1.replacen("tab-1", "tab-2", 1)).is_err());
    }
}
