//! The options that `curl`, `wget` and `nc` accept.

/// What an option sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Silent,
    ShowError,
    Fail,
    Include,
    Head,
    Output,
    WriteOut,
    Timeout,
    ConnectTimeout,
    Method,
    Data,
    Quiet,
    ServerResponse,
    Spider,
    Verbose,
    /// The option is accepted, and has no effect.
    Ignored,
}

pub struct ClientOption {
    pub short: Option<&'static str>,
    pub long: &'static str,
    pub takes_value: bool,
    pub setting: Setting,
}

pub const CURL: &[ClientOption] = &[
    flag(Some("s"), "silent", Setting::Silent),
    flag(Some("S"), "show-error", Setting::ShowError),
    flag(Some("f"), "fail", Setting::Fail),
    flag(Some("i"), "include", Setting::Include),
    flag(Some("I"), "head", Setting::Head),
    valued(Some("o"), "output", Setting::Output),
    valued(Some("w"), "write-out", Setting::WriteOut),
    valued(Some("m"), "max-time", Setting::Timeout),
    valued(None, "connect-timeout", Setting::ConnectTimeout),
    valued(Some("X"), "request", Setting::Method),
    valued(Some("d"), "data", Setting::Data),
    flag(Some("L"), "location", Setting::Ignored),
    flag(Some("k"), "insecure", Setting::Ignored),
    flag(Some("v"), "verbose", Setting::Ignored),
    valued(Some("H"), "header", Setting::Ignored),
    valued(Some("A"), "user-agent", Setting::Ignored),
    flag(Some("4"), "ipv4", Setting::Ignored),
];

pub const WGET: &[ClientOption] = &[
    flag(Some("q"), "quiet", Setting::Quiet),
    flag(Some("S"), "server-response", Setting::ServerResponse),
    valued(Some("O"), "output-document", Setting::Output),
    valued(Some("T"), "timeout", Setting::Timeout),
    flag(None, "spider", Setting::Spider),
    valued(Some("t"), "tries", Setting::Ignored),
    valued(None, "header", Setting::Ignored),
    flag(None, "no-check-certificate", Setting::Ignored),
    valued(Some("U"), "user-agent", Setting::Ignored),
];

pub const NC: &[ClientOption] = &[
    flag(Some("v"), "verbose", Setting::Verbose),
    valued(Some("w"), "wait", Setting::Timeout),
    flag(Some("z"), "zero", Setting::Ignored),
    flag(Some("n"), "nodns", Setting::Ignored),
];

const fn flag(short: Option<&'static str>, long: &'static str, setting: Setting) -> ClientOption {
    ClientOption { short, long, takes_value: false, setting }
}

const fn valued(short: Option<&'static str>, long: &'static str, setting: Setting) -> ClientOption {
    ClientOption { short, long, takes_value: true, setting }
}
