//! `kubectl create job` and `kubectl create cronjob`

use setpoint_api::{Request, Value, list, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::{CommandLine, Flag};
use crate::generator::{COMMON_FLAGS, create_and_print, name, new_object};

pub const JOB: KubectlCommand = KubectlCommand {
    summary: "Create a Job",
    examples: &["hello --image=busybox -- echo hello", "now --from=cronjob/nightly"],
    flags: &[&[IMAGE, Flag::text("from", "Copy the job of cronjob/NAME")], COMMON_FLAGS],
    verb: Some(create_job),
    ..KubectlCommand::named("job")
};

pub const CRON_JOB: KubectlCommand = KubectlCommand {
    aliases: &["cj"],
    summary: "Create a CronJob",
    examples: &["nightly --image=busybox --schedule='0 3 * * *' -- date"],
    flags: &[
        &[
            IMAGE,
            Flag::text("schedule", "When to run, in cron's format"),
            Flag::text("restart", "OnFailure (default) or Never"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_cron_job),
    ..KubectlCommand::named("cronjob")
};

const IMAGE: Flag = Flag::text("image", "The image to run");

fn create_job(call: &mut VerbCall) -> Result {
    let line = call.line();
    let mut job = new_object(call, "Job", name(&line)?)?.with("status", map! {});
    match (line.text("image"), line.text("from")) {
        (Some(_), None) => job["spec"] = job_spec(&line, "Never")?,
        (None, Some(_)) if line.args.len() > 1 => bail!("cannot specify --from and command"),
        (None, Some(from)) => copy_from(call, from, &mut job)?,
        _ => bail!("either --image or --from must be specified"),
    }
    create_and_print(call, job, Some("failed to create job:"))
}

fn copy_from(call: &mut VerbCall, from: &str, job: &mut Value) -> Result {
    let Some((kind, name)) = from.split_once('/') else {
        bail!("resource(s) were provided, but no name was specified");
    };
    let source = call.send(Request::get(call.key(&call.kind(kind)?, name)))?;
    if source.kind() != "CronJob" {
        bail!("unknown object type *v1.{}", source.kind());
    }
    let template = &source["spec"]["jobTemplate"];
    let mut annotations = template["metadata"]["annotations"].clone();
    annotations["cronjob.kubernetes.io/instantiate"] = "manual".into();
    let mut owner = source.controller_reference();
    owner.clear_block_owner_deletion();
    job["metadata"].set("annotations", annotations);
    job["metadata"].set("labels", &template["metadata"]["labels"]);
    job["metadata"].set("ownerReferences", list![owner]);
    job.set("spec", &template["spec"]);
    Ok(())
}

fn create_cron_job(call: &mut VerbCall) -> Result {
    let line = call.line();
    if line.text("image").or(line.text("schedule")).is_none() {
        bail!(r#"required flag(s) "image", "schedule" not set"#);
    }
    let job = job_spec(&line, line.text("restart").unwrap_or("OnFailure"))?;
    let spec = map! {
        "schedule" => line.required("schedule")?,
        "jobTemplate" => map! { "metadata" => map! { "name" => name(&line)? }, "spec" => job },
    };
    let cron_job =
        new_object(call, "CronJob", name(&line)?)?.with("spec", spec).with("status", map! {});
    create_and_print(call, cron_job, Some("failed to create cronjob:"))
}

fn job_spec(line: &CommandLine, restart_policy: &str) -> Result<Value> {
    let command: Vec<Value> = line.args.iter().skip(1).map(|word| word.as_str().into()).collect();
    let container =
        map! { "image" => line.required("image")?, "name" => name(line)?, "resources" => map! {} }
            .with("command", (!command.is_empty()).then_some(command));
    let pod = map! { "containers" => list![container], "restartPolicy" => restart_policy };
    Ok(map! { "template" => map! { "metadata" => map! {}, "spec" => pod } })
}
