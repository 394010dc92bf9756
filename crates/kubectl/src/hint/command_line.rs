//! Hints about the arguments of a command line.

use setpoint_api::kinds::Kinds;

use crate::error::Error;
use crate::spelling::{edit_distance, resembles};

/// Kinds that a real 1.34 server has and this one lacks, and their short names.
const NOT_SIMULATED: &[&str] = &[
    "apiservice",
    "binding",
    "certificatesigningrequest",
    "csr",
    "componentstatus",
    "cs",
    "csidriver",
    "csinode",
    "csistoragecapacity",
    "deviceclass",
    "flowschema",
    "ipaddress",
    "ip",
    "localsubjectaccessreview",
    "mutatingwebhookconfiguration",
    "prioritylevelconfiguration",
    "resourceclaim",
    "resourceclaimtemplate",
    "resourceslice",
    "runtimeclass",
    "selfsubjectaccessreview",
    "selfsubjectreview",
    "selfsubjectrulesreview",
    "servicecidr",
    "subjectaccessreview",
    "tokenreview",
    "validatingadmissionpolicy",
    "validatingadmissionpolicybinding",
    "validatingwebhookconfiguration",
    "volumeattachment",
    "volumeattributesclass",
    "vac",
];

/// Whether a word that names no kind here would name one on a real cluster.
pub fn is_not_simulated(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    NOT_SIMULATED.iter().any(|name| {
        let plural = match name.strip_suffix('y') {
            Some(stem) => format!("{stem}ies"),
            None => format!("{name}{}s", if name.ends_with('s') { "e" } else { "" }),
        };
        word == *name || word == plural
    })
}

pub fn unknown_type(word: &str) -> Error {
    let resource = word.split('.').next().unwrap_or_default();
    match is_not_simulated(resource) {
        true => Error::not_simulated(&format!("the resource type {resource:?}")),
        false => Error::UnknownResource(resource.into()),
    }
}

/// Suggests the kind that was probably meant, if the error is about an unknown resource type.
pub fn on_error(error: &Error, kinds: &Kinds) -> Option<String> {
    let Error::UnknownResource(typed) = error else { return None };
    let names =
        kinds.iter().flat_map(|kind| [kind.plural.to_string(), kind.name.to_ascii_lowercase()]);
    let similar = names.filter(|name| name != typed && resembles(typed, name));
    let suggestion = similar
        .min_by_key(|name| (edit_distance(typed, name), name.len().abs_diff(typed.len())))?;
    Some(format!("Did you mean `{suggestion}`?"))
}

/// Returns a hint if a flag begins with a typographic dash, and so would be read as a name.
pub fn on_dashes(args: &[String]) -> Option<String> {
    let mut own = args.iter().take_while(|arg| *arg != "--");
    let word = own.find(|arg| {
        arg.starts_with(|first| matches!(first, '\u{2010}'..='\u{2015}' | '\u{2212}'))
    })?;
    Some(format!(
        "`{word}` starts with a long dash, as word processors make. Retype it as `-` or `--`."
    ))
}
