//! `kubectl get`

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, map};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::field_selector::FieldSelector;
use crate::flags::Flag;
use crate::manifests::FILENAME;
use crate::print::columns::Columns;
use crate::print::{OUTPUT, Printer, align, align_wider, sort, table};
use crate::targets::{self, ALL_NAMESPACES, BareType, FIELD_SELECTOR, SELECTOR, Selection};
use crate::watch::{Change, Printed, TIMEOUT, WATCH, Watch};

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
        WATCH,
        Flag::switch("watch-only", "Print each change, without listing first"),
        Flag::switch("output-watch-events", "Say of each change: ADDED, MODIFIED or DELETED"),
        TIMEOUT,
    ]],
    flags_not_simulated: "--chunk-size --raw --server-print --subresource",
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
    let lists_pods = selection.kinds.iter().any(|kind| kind.name == POD);
    let is_narrowed = selection.is_single || line.text("selector").is_some();
    if lists_pods
        && (!is_narrowed || objects.is_empty())
        && (call.namespace() == "kube-system" || line.is_on("all-namespaces"))
    {
        call.notice(
            "Most pods of kube-system are not simulated: here only the controller manager has \
             any. The rest of the control plane, DNS and the proxy work without.",
        );
    }
    if line.is_on("watch") || line.is_on("watch-only") {
        return watch(call, &selection, objects);
    } else if line.is_on("output-watch-events") {
        let mistake = "--output-watch-events option can only be used with --watch or --watch-only";
        return Err(line.usage_error(mistake));
    }
    if objects.is_empty() && (selection.is_single || line.is_on("ignore-not-found")) {
        return Ok(());
    }
    if let Some(field) = line.text("sort-by") {
        objects = sort::sorted(objects, field)?;
    }
    match (layout, objects.as_slice()) {
        (Layout::Tables, _) => print_tables(call, &selection, objects)?,
        (Layout::Columns(columns), _) => {
            call.cx.out.stdout +=
                &align(&columns.rows(&objects)?[line.is_on("no-headers").into()..]);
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
        let rows = table::rows(&kind, rows, call.now(), &line, with_kind);
        tables.push(align(&rows[line.is_on("no-headers").into()..]));
    }
    if tables.is_empty() && !call.has_failed() {
        call.remark(&selection.nothing_found(call));
    }
    call.cx.out.stdout += &tables.join(if line.is_on("no-headers") { "" } else { "\n" });
    Ok(())
}

fn watch(call: &mut Call, selection: &Selection, mut present: Vec<Object>) -> Result {
    let line = call.line();
    let ([kind], true) = (selection.kinds.as_slice(), selection.is_single || selection.is_listed)
    else {
        bail!("you may only specify a single resource type");
    };
    if call.has_failed() {
        return Ok(());
    }
    if line.text("sort-by").is_some() {
        call.remark(
            "warning: --watch requested, --sort-by will be ignored for watch events received",
        );
    }
    if line.is_on("watch-only") {
        present.clear();
    }
    let only = selection.targets.first().filter(|_| selection.is_single).map(|it| it.key.clone());
    let namespace = (kind.namespaced && !line.is_on("all-namespaces")).then(|| call.namespace());
    let labels = Selector::parse(line.text("selector").unwrap_or_default())?;
    let kind = kind.clone();
    let covers = move |object: &Object| match &only {
        Some(key) => object.key() == key,
        None => {
            let fields = line.text("field-selector").unwrap_or_default();
            object.kind() == kind.name
                && namespace.as_ref().is_none_or(|namespace| object.namespace() == namespace)
                && labels.matches(object.labels())
                && FieldSelector::parse(fields, &kind).is_ok_and(|fields| fields.matches(object))
        }
    };
    Watch { covers: Box::new(covers), show: Box::new(show_changes) }.start(call, present)
}

fn show_changes(call: &mut Call, printed: &mut Printed, changes: &[Change]) -> Result {
    let line = call.line();
    let says_how = line.is_on("output-watch-events");
    let objects: Vec<Object> = changes.iter().map(|(_, object)| object.clone()).collect();
    let mut rows = match layout(call)? {
        Layout::Tables => {
            let kind = call.kind(objects[0].kind())?;
            table::rows(&kind, &objects, call.now(), &line, line.is_on("show-kind"))
        }
        Layout::Columns(columns) => columns.rows(&objects)?,
        Layout::Objects(printer) => {
            let mut printer = printer.continuing(printed.is_begun);
            let is_wrapped = says_how && printer.shows_content();
            return changes.iter().try_for_each(|(how, object)| {
                let event = map! { "type" => *how, "object" => object.to_value() };
                printer.print(call, if is_wrapped { &event } else { object }, "")
            });
        }
    };
    if says_how {
        let column = ["EVENT"].into_iter().chain(changes.iter().map(|(how, _)| *how));
        rows.iter_mut().zip(column).for_each(|(row, cell)| row.insert(0, cell.into()));
    }
    let first = usize::from(printed.is_begun || line.is_on("no-headers"));
    call.cx.out.stdout += &align_wider(&rows[first..], &mut printed.widths);
    Ok(())
}
