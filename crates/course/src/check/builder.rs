//! Turns an action into the commands that a user would type, given the current state of the
//! cluster.

use setpoint_api::{Key, Object, Value};
use setpoint_run::world::ShellWorld;

use super::command::{CheckerCommand, CommandObject};
use super::history::HistoryAction;
use super::setup::CheckSetup;

const REPLICAS: &str = "replicas";

pub(super) struct CommandBuilder<'a> {
    pub setup: &'a CheckSetup,
    pub world: &'a ShellWorld,
    /// The objects that the script has created and that still exist.
    pub made: Vec<&'a Object>,
}

impl CommandBuilder<'_> {
    /// Returns no commands if the action has nothing to apply to.
    pub fn commands(&self, action: HistoryAction) -> Vec<CheckerCommand> {
        let cluster = &self.world.cluster;
        let name = &self.setup.controller;
        let is_running = cluster.copies_of(name).any(|copy| copy.is_running());
        let is_off = cluster.copies_of(name).any(|copy| copy.switched_off_by().is_some());
        Vec::from_iter(match action {
            HistoryAction::Lag { seconds, one_by_one } => {
                Some(CheckerCommand::Lag { seconds, one_by_one })
            }
            HistoryAction::Fail { percent } => Some(CheckerCommand::Fail { percent }),
            HistoryAction::Lose { percent } => Some(CheckerCommand::Lose { percent }),
            HistoryAction::Restart { after_writes } => {
                (is_running || after_writes > 0).then_some(CheckerCommand::Restart { after_writes })
            }
            HistoryAction::Stop => (!is_off).then_some(CheckerCommand::Stop),
            HistoryAction::Heal => {
                let heal = (!cluster.faults().is_empty()).then_some(CheckerCommand::Heal);
                return heal.into_iter().chain(is_off.then_some(CheckerCommand::Start)).collect();
            }
            HistoryAction::ChangeSpec { pick, number } => self.change_spec(pick, number),
            HistoryAction::Delete { pick } => {
                pick_from(self.reconciled(), pick).map(|(_, object)| self.delete_command(object))
            }
            HistoryAction::Recreate { pick } => self.recreate(pick),
            HistoryAction::DeleteChild { pick } => {
                pick_from(self.children(), pick).map(|child| self.delete_command(child))
            }
            HistoryAction::RescaleChild { pick } => {
                let counted = self
                    .children()
                    .filter_map(|child| Some((child, child["spec"][REPLICAS].as_int()?)));
                pick_from(counted, pick).map(|(child, count)| {
                    self.patch_command(child.key(), REPLICAS, i64::from(count == 0))
                })
            }
        })
    }

    /// The objects that the script reconciles, each as it was at the start and as it is now.
    fn reconciled(&self) -> impl Iterator<Item = (&Object, &Object)> {
        let stored = self.world.cluster.stored();
        let pairs = self
            .setup
            .objects
            .iter()
            .filter_map(|initial| Some((initial, stored.get(initial.key())?)));
        pairs.filter(|(_, now)| !now.is_deleting())
    }

    fn children(&self) -> impl Iterator<Item = &Object> {
        let stored = self.world.cluster.stored();
        let owned =
            self.reconciled().flat_map(|(_, owner)| stored.dependents_of_any_kind(owner.uid()));
        let unowned = self.made.iter().copied().filter(|child| child.controller().is_none());
        owned.chain(unowned).filter(|child| !child.is_deleting())
    }

    /// Changes an integer field of a spec. The value never exceeds the initial one, so that a goal
    /// can state an upper limit.
    fn change_spec(&self, pick: u64, number: u64) -> Option<CheckerCommand> {
        let fields = self.reconciled().flat_map(|(original, now)| {
            let entries = original["spec"].entries();
            entries.filter_map(move |(field, max)| {
                Some((now, field, max.as_int().filter(|initial| *initial > 0)?))
            })
        });
        let (object, field, max) = pick_from(fields, pick)?;
        let choices = (0..4).map(|less| max - less).chain([0]);
        let choices =
            choices.filter(|value| *value >= 0 && *value != object["spec"][field.as_str()].int());
        Some(self.patch_command(object.key(), field, pick_from(choices, number)?))
    }

    fn recreate(&self, pick: u64) -> Option<CheckerCommand> {
        let is_gone = |object: &&Object| self.world.cluster.stored().get(object.key()).is_none();
        let gone = self
            .setup
            .objects
            .iter()
            .filter(is_gone)
            .filter(|object| object.controller().is_none());
        let mut manifest = pick_from(gone, pick)?.to_value();
        let old = manifest.remove("metadata");
        let kept = ["name", "namespace", "labels"].map(|field| (field.into(), old[field].clone()));
        manifest.set(
            "metadata",
            Value::from_iter(
                kept.into_iter()
                    .filter(|(_, value): &(setpoint_api::Text, Value)| !value.is_null()),
            ),
        );
        manifest.remove("status");
        Some(CheckerCommand::Recreate { manifest })
    }

    fn patch_command(&self, key: &Key, field: &str, number: i64) -> CheckerCommand {
        let target = CommandObject::new(key, self.world.namespace());
        CheckerCommand::Patch { target, field: field.into(), number }
    }

    fn delete_command(&self, object: &Object) -> CheckerCommand {
        CheckerCommand::Delete(CommandObject::new(object.key(), self.world.namespace()))
    }
}

fn pick_from<T>(choices: impl Iterator<Item = T>, pick: u64) -> Option<T> {
    let mut choices = Vec::from_iter(choices);
    let index = pick.checked_rem(choices.len() as u64)?;
    Some(choices.swap_remove(index as usize))
}
