//! What all the histories of one check begin from.

use setpoint_api::{Object, Text};

use super::Plan;
use crate::goal::Judge;
use crate::{Run, interpreter, quote};

pub(super) struct Subject {
    pub plan: Plan,
    /// With the script saved, and about to be started.
    pub run: Run,
    pub start: String,
    /// The controller's.
    pub name: String,
    pub owns: Vec<Text>,
    /// What it is to reconcile, as it was set up.
    pub objects: Vec<Object>,
    /// The plan's, each with its plain words.
    pub goals: Vec<(String, Judge)>,
}

impl Subject {
    pub fn new(run: &Run, file: &str, source: &str, plan: &Plan) -> Result<Subject, String> {
        let mut run = run.clone();
        run.interrupt();
        run.add_file(file, source.as_bytes())?;
        let stem = file.strip_suffix(interpreter::ENDING);
        let stem =
            stem.ok_or(format!("{file}: a script's name ends in {}", interpreter::ENDING))?;
        let name = stem.rsplit('/').next().unwrap_or(stem).to_owned();
        let (start, mut started) = (format!("sim start {}", quote(file)), run.clone());
        let refusal = started.execute(&start).pop().map(|it| it.stderr).unwrap_or_default();
        let script = started.cluster().copies_of(&name).find_map(|copy| copy.script());
        let Some(program) = script.map(|it| &it.program).filter(|_| refusal.is_empty()) else {
            return Err(refusal.trim_start_matches("error: ").trim_end().into());
        };
        let kind = &program.reconciles;
        if started.cluster().script_in_charge_of(kind).is_none() {
            let rival = kind.to_ascii_lowercase();
            return Err(format!(
                "the built-in controller would do this script's work: run `sim stop {rival}` first"
            ));
        }
        let is_fair_game = |it: &&Object| !it.namespace().starts_with("kube-") && !it.is_deleting();
        let objects =
            Vec::from_iter(run.cluster().stored().list(kind).filter(is_fair_game).cloned());
        if objects.is_empty() {
            return Err(format!("there is no {kind} for it to reconcile: create one first"));
        }
        let mut goals = Vec::new();
        for (words, goal) in &plan.goals {
            let mut judge = Judge::parse(goal, "default")?;
            if let Some(mistake) = judge.mistake(started.cluster()) {
                return Err(format!("{goal}: {mistake}"));
            }
            judge.observe(run.cluster(), &|command| run.state().try_aside(command));
            goals.push((words.clone(), judge));
        }
        let owns = program.owns.clone();
        Ok(Subject { plan: plan.clone(), run, start, name, owns, objects, goals })
    }
}
