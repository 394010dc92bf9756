//! `kubectl edit`: hands the objects to an editor, and sends what was changed as a patch.

use std::rc::Rc;

use setpoint_api::{Key, Object, Reason, Request, Value, map, patch, yaml};

use crate::call::{Call, VALIDATE};
use crate::command::Command;
use crate::error::{Result, bail};
use crate::hint::{self, Hint, Place};
use crate::manifests::{self, FILENAME};
use crate::print::Printer;
use crate::targets::{self, BareType};

pub const COMMAND: Command = Command {
    summary: "Change objects in an editor",
    examples: &["deployment web"],
    flags: &[&[FILENAME, VALIDATE]],
    flags_not_simulated: "--field-manager -o --output --output-patch --save-config \
        --show-managed-fields --subresource --windows-line-endings",
    verb: Some(edit),
    ..Command::named("edit")
};

const HEADER: &str = "\
# Please edit the object below. Lines beginning with a '#' will be ignored,
# and an empty file will abort the edit. If an error occurs while saving this file will be
# reopened with the relevant failures.
#
";

/// What a command wants edited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// `deployment/web`
    pub subject: String,
    pub text: String,
    /// Why the last attempt was refused, in Kubernetes' words. It is also at the top of the text.
    pub refusal: Option<String>,
    pub hints: Vec<Hint>,
}

/// Why an attempt was refused. The hints count lines from the end of the header.
#[derive(Default)]
struct Refusals {
    lines: Vec<String>,
    hints: Vec<Hint>,
}

fn edit(call: &mut Call) -> Result {
    call.validate_fields()?;
    let selection = targets::resolve(call, &call.line().words, BareType::MeansAll)?;
    let objects: Rc<[Object]> = selection.fetch(call).into_iter().map(|found| found.1).collect();
    let document = match &*objects {
        _ if call.has_failed() => return Ok(()),
        [] => bail!("edit cancelled, no objects found"),
        [only] => only.to_value(),
        several => map! { "apiVersion" => "v1", "kind" => "List", "metadata" => map! {} }
            .with("items", Value::from_iter(several.iter().map(Object::to_value))),
    };
    open(call, objects, yaml::print(&document), Refusals::default());
    Ok(())
}

fn open(call: &mut Call, objects: Rc<[Object]>, body: String, refusals: Refusals) {
    let refusal = Some(refusals.lines.join("\n")).filter(|text| !text.is_empty());
    let complaint = refusal.iter().flat_map(|text| text.lines()).map(|line| format!("# {line}\n"));
    let header: String = [HEADER.into()]
        .into_iter()
        .chain(complaint)
        .chain(refusal.as_ref().map(|_| "#\n".into()))
        .collect();
    let shift = |hint: Hint| Hint { line: hint.line + header.lines().count() as u32, ..hint };
    let subject = match &*objects {
        [only] => only.key().to_string(),
        several => format!("{} objects", several.len()),
    };
    let was_refused = refusal.is_some();
    let hints = refusals.hints.into_iter().take(hint::MOST).map(shift).collect();
    call.await_editor(
        Draft { subject, text: header + &body, refusal, hints },
        move |call, saved| {
            let saved = saved.map_or_else(|| body.clone(), without_header);
            let is_unchanged = saved.trim_end() == body.trim_end();
            if was_refused && (is_unchanged || saved.trim().is_empty()) {
                keep_copy(call, &body);
                bail!("Edit cancelled, no valid changes were saved.");
            } else if is_unchanged {
                call.remark("Edit cancelled, no changes made.");
            } else if saved.trim().is_empty() {
                call.remark("Edit cancelled, saved file was empty.");
            } else {
                let refusals =
                    save(call, &objects, &saved).inspect_err(|_| keep_copy(call, &saved))?;
                if !refusals.lines.is_empty() {
                    open(call, objects.clone(), saved, refusals);
                }
            }
            Ok(())
        },
    );
}

fn without_header(text: &str) -> String {
    text.lines().skip_while(|line| line.starts_with('#')).flat_map(|line| [line, "\n"]).collect()
}

fn keep_copy(call: &mut Call, text: &str) {
    let path = format!("/tmp/kubectl-edit-{}.yaml", call.now().millis());
    call.remark(&format!("A copy of your changes has been stored to {path:?}"));
    call.cx.out.file = Some((path, text.into()));
}

/// An error ends the command. Refusals reopen the editor.
fn save(call: &mut Call, objects: &[Object], text: &str) -> Result<Refusals> {
    let (text, mut edited) = (Rc::<str>::from(text), Vec::new());
    for document in yaml::parse(&text) {
        match document {
            Ok(document) => edited.extend(manifests::objects_in(document, &text)),
            Err(error) => {
                let why = error.message.trim_start_matches("error converting YAML to JSON: ");
                let lines = vec![format!("The edited file failed validation: {why}")];
                return Ok(Refusals { lines, hints: vec![hint::on_syntax(&error)] });
            }
        }
    }
    let original_of = |value: &Value| {
        let is_same =
            |it: &&Object| *it.key() == Key::of(value) && it["apiVersion"] == value["apiVersion"];
        objects
            .iter()
            .find(is_same)
            .ok_or("At least one of apiVersion, kind and name was changed".to_owned())
    };
    edited.iter().try_for_each(|(value, _)| original_of(value).map(drop))?;
    let mut refusals = Refusals::default();
    for (value, place) in &edited {
        send(call, original_of(value)?, value, place, &mut refusals)?;
    }
    Ok(refusals)
}

fn send(
    call: &mut Call,
    original: &Object,
    edited: &Value,
    place: &Place,
    refusals: &mut Refusals,
) -> Result {
    let (kind, mut printer) = (call.kind(original.kind())?, Printer::new(call)?);
    let change = patch::three_way(original, edited, original, kind.schema());
    if change.entries().is_empty() {
        return printer.print(call, original, "skipped");
    }
    let refusal = match call.send(Request::Patch(original.key().clone(), kind.patch_of(change))) {
        Ok(object) => return printer.print(call, &object, "edited"),
        Err(refusal) if matches!(refusal.reason, Reason::Invalid | Reason::BadRequest) => refusal,
        Err(refusal) => return Err(refusal.into()),
    };
    let subject = format!("{} {:?}", kind.resource(), original.name());
    call.remark(&format!("error: {subject} is invalid"));
    refusals.lines.push(format!("{subject} was not valid:"));
    refusals.lines.extend(refusal.causes.iter().map(|cause| format!("* {cause}")));
    refusals.lines.extend(refusal.causes.is_empty().then(|| format!("* {refusal}")));
    let advice = hint::on_refusal(edited, &kind, &refusal).into_iter();
    refusals.hints.extend(advice.map(|advice| place.hint(advice)));
    Ok(())
}
