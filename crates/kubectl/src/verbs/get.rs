//! `kubectl get`

use setpoint_api::Object;

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::columns::Columns;
use crate::print::{OUTPUT, Printer, sort, table};
use crate::targets::{self, ALL_NAMESPACES, BareType, FIELD_SELECTOR, SELECTOR, Selection};

pub const COMMAND: Command = Command {
    mistaken_as: &["list", "ps"],
    summary: "List objects, or print them whole",
    examples: &["pods -l app=web -o wide", "deployments,services", "pod/NAME -o yaml"],
    flags: &[&[
        Flag { help: "wide, yaml, json, name, jsonpath=… or custom-columns=…", ..OUTPUT },
        SELECTOR,
        FIELD_SELECTOR,
        ALL_NAMESPACES,
        FILENAME,
        Flag::switch("show-labels", "Add a column with all labels"),
        Flag::text("label-columns", "Add a column for each of these labels").short('L'),
        Flag::switch("show-kind", "Put the kind before each name"),
        Flag::text("sort-by", "Sort by a field: .metadata.creationTimestamp"),
        Flag::switch("no-headers", "Leave out the header row"),
        Flag::switch("ignore-not-found", "Succeed even if a named object is missing"),
    ]],
    flags_not_simulated: "-w --watch --watch-only --output-watch-events --chunk-size --raw \
        --server-print --subresource",
    verb: Some(get),
    ..Command::named("get")
};

const FORMATS: &str = "custom-columns,custom-columns-file,go-template,go-template-file,json,\
    jsonpath,jsonpath-as-json,jsonpath-file,name,template,templatefile,wide,yaml";

enum Layout {
    Tables,
    Columns(Columns),
    Objects(Printer),
}

fn get(call: &mut Call) -> Result {
    let line = call.line();
    if line.words.is_empty() && line.text("filename").is_none() {
        call.remark(
            "You must specify the type of resource to get. Use \"kubectl api-resources\" for a \
             complete list of supported resources.\n",
        );
        return Err(line.usage_error(
            "Required resource not specified.\nUse \"kubectl explain <resource>\" for a detailed \
             description of that resource (e.g. kubectl explain pods).",
        ));
    }
    let layout = layout(call)?;
    let selection = targets::resolve(call, &line.words, BareType::MeansAll)?;
    let mut objects: Vec<Object> =
        selection.fetch(call).into_iter().map(|(_, object)| object).collect();
    if objects.is_empty() && (selection.is_single || line.is_on("ignore-not-found")) {
        return Ok(());
    }
    if let Some(field) = line.text("sort-by") {
        objects = sort::sorted(objects, field)?;
    }
    match (layout, objects.as_slice()) {
        (Layout::Tables, _) => print_tables(call, &selection, objects)?,
        (Layout::Columns(columns), _) => {
            call.cx.out.stdout += &columns.render(&objects, !line.is_on("no-headers"))?;
        }
        (Layout::Objects(mut printer), [only]) if selection.is_single => {
            printer.print(call, only, "")?;
        }
        (Layout::Objects(mut printer), _) => {
            printer.print_list(call, objects.iter().map(Object::to_value).collect())?;
        }
    }
    Ok(())
}

fn layout(call: &Call) -> Result<Layout> {
    let line = call.line();
    let output = line.text("output").unwrap_or_default();
    match output.split_once('=').unwrap_or((output, "")) {
        ("" | "wide", "") => Ok(Layout::Tables),
        _ if line.is_on("show-labels") => {
            bail!("--show-labels option cannot be used with {output} printer")
        }
        ("custom-columns", spec) => Columns::parse(spec).map(Layout::Columns),
        _ => Printer::among(call, FORMATS).map(Layout::Objects),
    }
}

/// One table for each run of objects of one kind.
fn print_tables(call: &mut Call, selection: &Selection, mut objects: Vec<Object>) -> Result {
    let line = call.line();
    let with_kind = selection.kinds.len() > 1 || line.is_on("show-kind");
    if line.text("sort-by").is_some() {
        // Sorting has mixed the kinds.
        objects.sort_by_key(|object| selection.kinds.iter().position(|k| k.name == object.kind()));
    }
    let mut tables = Vec::new();
    for rows in objects.chunk_by(|a, b| a.kind() == b.kind()) {
        let kind = call.kind(rows[0].kind())?;
        tables.push(table::render(&kind, rows, call.now(), &line, with_kind));
    }
    if tables.is_empty() && !call.has_failed() {
        call.remark(&selection.nothing_found(call));
    }
    call.cx.out.stdout += &tables.join(if line.is_on("no-headers") { "" } else { "\n" });
    Ok(())
}
