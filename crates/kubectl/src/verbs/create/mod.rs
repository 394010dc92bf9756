//! `kubectl create`: from manifests, or from a few flags through one of the generators here.

mod data;
mod deployment;
mod ingress;
mod job;
mod policy;
mod rbac;
mod service;
mod token;

use setpoint_api::{Object, map};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Error, Result, bail};
use crate::generator::{COMMON_FLAGS, blank, finish, name, send};
use crate::manifests::{self, FILENAME, Manifest};
use crate::print::Printer;
use crate::targets::SELECTOR;

pub const COMMAND: Command = Command {
    summary: "Create objects, from manifests or from flags",
    examples: &["-f web.yaml", "deployment web --image=nginx:1.27 --replicas=3"],
    flags: &[&[FILENAME, SELECTOR], COMMON_FLAGS],
    flags_not_simulated: "--edit --raw --windows-line-endings",
    subcommands: &[
        data::CONFIG_MAP,
        deployment::COMMAND,
        Command {
            aliases: &["ns"],
            summary: "Create a namespace",
            examples: &["shop"],
            flags: &[COMMON_FLAGS],
            verb: Some(create_namespace),
            ..Command::named("namespace")
        },
        data::SECRET,
        service::COMMAND,
        Command {
            aliases: &["sa"],
            summary: "Create a ServiceAccount",
            examples: &["builder"],
            flags: &[COMMON_FLAGS],
            verb: Some(create_service_account),
            ..Command::named("serviceaccount")
        },
        job::JOB,
        job::CRON_JOB,
        ingress::COMMAND,
        policy::QUOTA,
        policy::DISRUPTION_BUDGET,
        policy::PRIORITY_CLASS,
        rbac::ROLE,
        rbac::ROLE_BINDING,
        rbac::CLUSTER_ROLE,
        rbac::CLUSTER_ROLE_BINDING,
        token::COMMAND,
    ],
    verb: Some(create),
    ..Command::named("create")
};

fn create(call: &mut Call) -> Result {
    let mut printer = Printer::new(call)?;
    let manifests = manifests::read_validated(call)?;
    if manifests.is_empty() && !call.has_failed() {
        bail!("no objects passed to create");
    }
    for manifest in &manifests {
        if let Some(object) = call.attempt(|call| from_manifest(call, manifest)) {
            printer.print(call, &object, "created")?;
        }
    }
    Ok(())
}

pub fn from_manifest(call: &mut Call, manifest: &Manifest) -> Result<Object> {
    let mut value = manifest.value.clone();
    // What `get -o yaml` printed can be fed back, though the server refuses a version.
    value["metadata"].remove("resourceVersion");
    let created = send(call, value).inspect_err(|refusal| manifest.advise_on(call, refusal));
    created.map_err(|refusal| Error::when("creating", &manifest.source, refusal))
}

fn create_namespace(call: &mut Call) -> Result {
    let namespace = blank(call, "Namespace", name(&call.line())?)?;
    finish(call, namespace.with("spec", map! {}).with("status", map! {}), None)
}

fn create_service_account(call: &mut Call) -> Result {
    let account = blank(call, "ServiceAccount", name(&call.line())?)?;
    finish(call, account, Some("failed to create serviceaccount:"))
}
