//! What each program prints, and its exit status.

use setpoint_script::Output;

use super::Visit;
use crate::network::dial::Trouble;
use crate::node::Page;

/// Writes a file.
type Save<'a> = &'a mut dyn FnMut(&str, &str) -> Result<(), String>;

impl Visit {
    pub(super) fn curl(&self, save: Save, out: &mut Output) -> u8 {
        let (errand, host, port) = (&self.errand, &self.errand.dial.host, self.port());
        let millis = self.duration.as_millis();
        let failed = format!(
            "Failed to connect to {host} port {port} after {millis} ms: Could not connect to server"
        );
        let result = match &self.answer.result {
            Ok(page) if page.status >= 400 && errand.has("fail") => {
                Err((22, format!("The requested URL returned error: {}", page.status)))
            }
            Ok(page) => {
                let (has_head, has_body) =
                    (errand.has("head") || errand.has("include"), !errand.has("head"));
                let head =
                    format!("{}\nContent-Length: {}\n\n", status_line(page), page.body.len());
                let text =
                    [if has_head { &head } else { "" }, if has_body { &page.body } else { "" }]
                        .concat();
                deliver(errand.value("output").unwrap_or("-"), &text, save, out)
                    .map_err(|why| (23, why))
            }
            Err(Trouble::Unresolved) => Err((6, format!("Could not resolve host: {host}"))),
            Err(Trouble::Refused) => Err((7, failed)),
            Err(Trouble::Unreachable) if errand.timeout.or(errand.connect_timeout).is_none() => {
                Err((28, failed))
            }
            Err(Trouble::Unreachable) => {
                Err((28, format!("Connection timed out after {millis} milliseconds")))
            }
            Err(Trouble::Silent) => Err((
                28,
                format!("Operation timed out after {millis} milliseconds with 0 bytes received"),
            )),
            Err(Trouble::Closed) => Err((52, "Empty reply from server".into())),
        };
        if let Some(format) = errand.value("write-out") {
            let code = format!("{:03}", self.answer.result.as_ref().map_or(0, |page| page.status));
            let seconds = format!("{}.{:03}000", millis / 1000, millis % 1000);
            let text = format.replace("%{http_code}", &code).replace("%{time_total}", &seconds);
            if text.contains("%{") {
                out.notices
                    .push("Of -w's variables, only http_code and time_total are simulated.".into());
            }
            out.stdout += &text.replace("\\n", "\n");
        }
        let Err((status, message)) = result else { return 0 };
        if !errand.has("silent") || errand.has("show-error") {
            out.stderr += &format!("curl: ({status}) {message}\n");
        }
        status
    }

    pub(super) fn wget(&self, save: Save, out: &mut Output) -> u8 {
        let (errand, host, address) = (&self.errand, &self.errand.dial.host, self.address());
        if !errand.has("quiet") && !address.is_empty() {
            out.stderr += &format!("Connecting to {host} ({address}:{})\n", self.port());
        }
        if let Some(page) =
            self.answer.result.as_ref().ok().filter(|_| errand.has("server-response"))
        {
            out.stderr += &format!("  {}\n", status_line(page));
        }
        let last_part = errand.dial.path.as_deref().and_then(|path| path.rsplit('/').next());
        let file = errand.value("output-document").or(last_part.filter(|name| !name.is_empty()));
        let result = match &self.answer.result {
            Ok(page) if page.status >= 400 => {
                Err(format!("server returned error: {}", status_line(page)))
            }
            Ok(_) if errand.has("spider") => Ok(()),
            Ok(page) => deliver(file.unwrap_or("index.html"), &page.body, save, out),
            Err(Trouble::Unresolved) => Err(format!("bad address '{host}'")),
            Err(Trouble::Refused) => {
                Err(format!("can't connect to remote host ({address}): Connection refused"))
            }
            Err(Trouble::Unreachable | Trouble::Silent) => Err("download timed out".into()),
            Err(Trouble::Closed) => Err("error getting response".into()),
        };
        result.map_err(|message| out.stderr += &format!("wget: {message}\n")).is_err().into()
    }

    pub(super) fn nc(&self, out: &mut Output) -> u8 {
        let host = &self.errand.dial.host;
        let target = format!("{host} ({}:{})", self.address(), self.port());
        out.stderr += &match self.answer.result {
            Err(Trouble::Unresolved) => format!("nc: bad address '{host}'\n"),
            _ if !self.errand.has("verbose") => String::new(),
            Ok(_) => format!("{target} open\n"),
            Err(Trouble::Refused) => format!("nc: {target}: Connection refused\n"),
            Err(_) => format!("nc: {target}: Connection timed out\n"),
        };
        self.answer.result.is_err().into()
    }

    pub(super) fn nslookup(&self, out: &mut Output) -> u8 {
        let name = &self.answer.name;
        out.stdout += "Server:\t\t10.96.0.10\nAddress:\t10.96.0.10:53\n\n";
        for address in &self.answer.addresses {
            out.stdout += &format!("Name:\t{name}\nAddress: {address}\n");
        }
        if self.answer.addresses.is_empty() {
            out.stdout += &format!("** server can't find {name}: NXDOMAIN\n");
        }
        self.answer.addresses.is_empty().into()
    }

    fn port(&self) -> i64 {
        self.errand.dial.port.unwrap_or_default()
    }

    /// Of a headless name's addresses, the one that was tried.
    fn address(&self) -> &str {
        let reached = self.answer.reached.as_ref().map(|(ip, _)| ip);
        let all = &self.answer.addresses;
        reached.filter(|ip| all.contains(ip)).or(all.first()).map_or("", |address| address)
    }
}

fn deliver(path: &str, text: &str, save: Save, out: &mut Output) -> Result<(), String> {
    if path != "-" {
        return save(path, text).map_err(|reason| format!("can't open '{path}': {reason}"));
    }
    out.stdout += text;
    Ok(())
}

fn status_line(page: &Page) -> String {
    let words = match page.status {
        200 => "OK",
        403 => "Forbidden",
        404 => "Not Found",
        _ => "Internal Server Error",
    };
    format!("HTTP/1.1 {} {words}", page.status)
}
