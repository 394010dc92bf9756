//! The starting point that all the histories of one check share.

use setpoint_api::{Object, Text};
use setpoint_insight::facts::scripts::SCRIPT_EXTENSION;
use setpoint_insight::goal::GoalEvaluator;
use setpoint_run::{Run, RunInternals};

use super::Plan;
use super::command::CheckerCommand;

pub(super) struct CheckSetup {
    pub plan: Plan,
    /// The run with the script saved, but not yet started.
    pub run: Run,
    /// The name under which the script is saved.
    pub file: String,
    /// The name of the scripted controller.
    pub controller: String,
    pub owned_kinds: Vec<Text>,
    /// The objects that the script is to reconcile, as they were at the start.
    pub objects: Vec<Object>,
    /// The plan's goals, each with its description.
    pub goals: Vec<(String, GoalEvaluator)>,
}

impl CheckSetup {
    pub fn new(run: &Run, file: &str, source: &str, plan: &Plan) -> Result<CheckSetup, String> {
        let mut run = run.clone();
        run.interrupt();
        run.add_text_file(file, source)?;
        let stem = file.strip_suffix(SCRIPT_EXTENSION);
        let stem = stem.ok_or(format!("{file}: a script's name ends in {SCRIPT_EXTENSION}"))?;
        let name = stem.rsplit('/').next().unwrap_or(stem).to_owned();
        let start = CheckerCommand::StartScript { file: file.into() }.text(&name);
        let mut started = run.clone();
        let stderr =
            started.execute(&start).pop().map(|outcome| outcome.stderr).unwrap_or_default();
        let script = started.cluster().copies_of(&name).find_map(|copy| copy.script());
        let Some(program) = script.map(|script| script.program).filter(|_| stderr.is_empty())
        else {
            return Err(stderr.trim_start_matches("error: ").trim_end().into());
        };
        let kind = &program.reconciles;
        if started.cluster().script_in_charge_of(kind).is_none() {
            let built_in = kind.to_ascii_lowercase();
            return Err(format!(
                "the built-in controller would do this script's work: run `sim stop {built_in}` first"
            ));
        }
        let is_user_object =
            |object: &&Object| !object.namespace().starts_with("kube-") && !object.is_deleting();
        let objects =
            Vec::from_iter(run.cluster().stored().list(kind).filter(is_user_object).cloned());
        if objects.is_empty() {
            return Err(format!("there is no {kind} for it to reconcile: create one first"));
        }
        let mut goals = Vec::new();
        for (description, goal) in &plan.goals {
            let mut judge = GoalEvaluator::parse(goal, "default")?;
            if let Some(error) = judge.find_error(started.cluster()) {
                return Err(format!("{goal}: {error}"));
            }
            judge.observe(run.cluster(), &|command| run.state().run_on_copy(command));
            goals.push((description.clone(), judge));
        }
        let owns = program.owns.clone();
        Ok(CheckSetup {
            plan: plan.clone(),
            run,
            file: file.into(),
            controller: name,
            owned_kinds: owns,
            objects,
            goals,
        })
    }
}
