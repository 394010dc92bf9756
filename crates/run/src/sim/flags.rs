//! Splits the arguments of a `sim` command into flags and positional words.

use super::SimForm;

#[derive(Default)]
pub(super) struct SimCommandLine<'a> {
    pub words: Vec<&'a str>,
    pub namespace: Option<&'a str>,
    /// Each flag with its value. The value is empty if the flag takes none.
    flags: Vec<(&'a str, &'a str)>,
}

impl<'a> SimCommandLine<'a> {
    pub fn parse(args: &'a [String], forms: &[SimForm]) -> Result<SimCommandLine<'a>, String> {
        let mut line = SimCommandLine::default();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if arg.strip_prefix('-').is_none_or(|rest| rest.starts_with(char::is_numeric)) {
                line.words.push(arg);
                continue;
            }
            let (name, attached) = match (arg.split_once('='), arg.strip_prefix("-n")) {
                (Some((name, value)), _) => (name, Some(value)),
                (None, Some(value)) if !value.is_empty() => ("-n", Some(value)),
                _ => (arg, None),
            };
            let mut value = || {
                attached.or_else(|| args.next()).ok_or(format!("flag needs an argument: {name}"))
            };
            if name == "-n" || name == "--namespace" {
                line.namespace = Some(value()?).filter(|namespace| !namespace.is_empty());
                continue;
            }
            match forms.iter().find_map(|form| takes_value(form, name)) {
                Some(true) => line.flags.push((name, value()?)),
                Some(false) if attached.is_none() => line.flags.push((name, "")),
                Some(false) => return Err(format!("{name} takes no value")),
                None => return Err(format!("unknown flag: {name}. `sim help` lists the flags.")),
            }
        }
        Ok(line)
    }

    pub fn check_flags(&self, form: &SimForm) -> Result<(), String> {
        match self.flags.iter().find(|(name, _)| takes_value(form, name).is_none()) {
            Some((name, _)) => Err(format!("{name} is not a flag of `{}`", form.usage())),
            None => Ok(()),
        }
    }

    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty()
    }

    /// The flag's last value, if it was given.
    pub fn flag(&self, name: &str) -> Option<&'a str> {
        self.flags.iter().rfind(|(given, _)| *given == name).map(|(_, value)| *value)
    }
}

/// Whether the flag takes a value, or `None` if the form has no such flag.
fn takes_value(form: &SimForm, flag: &str) -> Option<bool> {
    form.parameters.iter().find_map(|parameter| {
        let mut words = parameter.strip_prefix('[')?.strip_suffix(']')?.split(' ');
        (words.next()? == flag).then(|| words.next().is_some())
    })
}
