//! The command lines of `curl`, `wget`, `nc` and `nslookup`.

use std::time::Duration;

use super::{Errand, Tool};
use crate::network::dial::Dial;

/// A short name or `_`, a long name, and `=` if it takes a value. Those from `|` on change nothing here.
const CURL: &str = "s:silent S:show-error f:fail i:include I:head o:output= w:write-out= m:max-time= \
    _:connect-timeout= X:request= d:data= | L:location k:insecure v:verbose H:header= A:user-agent= 4:ipv4";
const WGET: &str = "q:quiet S:server-response O:output-document= T:timeout= _:spider | t:tries= \
    _:header= _:no-check-certificate U:user-agent=";
const NC: &str = "v:verbose w:wait= | z:zero n:nodns";

pub fn parse(program: &str, args: &[String]) -> Result<Errand, String> {
    let (tool, known) = match program {
        "curl" => (Tool::Curl, CURL),
        "wget" => (Tool::Wget, WGET),
        "nc" => (Tool::Nc, NC),
        _ => (Tool::Nslookup, ""),
    };
    let (options, operands) = split(args, known)?;
    let dial = match (tool, &operands[..]) {
        (Tool::Curl | Tool::Wget, [url]) => from_url(url)?,
        (Tool::Nc, [host, number]) => {
            Dial { host: host.to_string(), port: Some(port(number)?), path: None }
        }
        (Tool::Nslookup, [host] | [host, _]) => {
            Dial { host: host.to_string(), port: None, path: None }
        }
        (Tool::Nc, _) => return Err("give a host and a port".into()),
        _ => return Err("give one address".into()),
    };
    let mut errand = Errand { tool, dial, options, timeout: None, connect_timeout: None };
    let whole = ["max-time", "timeout", "wait"].iter().find_map(|it| errand.value(it));
    errand.timeout = time_limit(whole)?;
    errand.connect_timeout = time_limit(errand.value("connect-timeout"))?;
    Ok(errand)
}

/// Zero is no limit.
fn time_limit(seconds: Option<&str>) -> Result<Option<Duration>, String> {
    let Some(seconds) = seconds else { return Ok(None) };
    let millis = setpoint_api::duration::parse(&format!("{}s", seconds.trim_end_matches('s')));
    let millis = millis.map_err(|_| format!("{seconds:?} is not a number of seconds"))?;
    Ok((millis > 0).then(|| Duration::from_millis(millis.unsigned_abs())))
}

/// Options by their long names, and operands.
type Words<'a> = (Vec<(&'static str, String)>, Vec<&'a str>);

fn split<'a>(args: &'a [String], known: &'static str) -> Result<Words<'a>, String> {
    let (mut options, mut operands, mut args) = (Vec::new(), Vec::new(), args.iter());
    let find = |name: &str, is_long: bool| {
        let mut all = known.split(' ').filter_map(|option| option.split_once(':'));
        let found = all
            .find(|(short, long)| name == if is_long { long.trim_end_matches('=') } else { short });
        found.map(|(_, long)| (long.trim_end_matches('='), long.ends_with('=')))
    };
    while let Some(arg) = args.next() {
        let Some(mut rest) = arg.strip_prefix('-') else {
            operands.push(arg.as_str());
            continue;
        };
        while let Some(first) = rest.chars().next() {
            let (name, after) = match rest.strip_prefix('-') {
                Some(long) => long.split_once('=').unwrap_or((long, "")),
                None => rest.split_at(first.len_utf8()),
            };
            let (long, takes_value) = find(name, first == '-')
                .ok_or(format!("option {arg} is unknown or not simulated"))?;
            let value = match after {
                _ if !takes_value => "",
                "" => args.next().ok_or(format!("option {arg} requires an argument"))?,
                joined => joined,
            };
            options.push((long, value.to_owned()));
            rest = if takes_value { "" } else { after };
        }
    }
    Ok((options, operands))
}

fn from_url(url: &str) -> Result<Dial, String> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let usual = match scheme {
        "http" => "80",
        "https" => "443",
        _ => return Err(format!("the protocol {scheme:?} is not simulated")),
    };
    let (host, number) = authority.split_once(':').unwrap_or((authority, usual));
    if host.is_empty() {
        return Err(format!("{url:?} names no host"));
    }
    let path = format!("/{}", path.trim_start_matches('/'));
    Ok(Dial { host: host.into(), port: Some(port(number)?), path: Some(path) })
}

fn port(number: &str) -> Result<i64, String> {
    number.parse::<u16>().map(i64::from).map_err(|_| format!("bad port '{number}'"))
}
