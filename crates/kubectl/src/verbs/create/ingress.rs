//! `kubectl create ingress`

use setpoint_api::{Value, map};

use crate::call::Call;
use crate::command::Command;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, blank, finish, name, number_or_text};

pub const COMMAND: Command = Command {
    aliases: &["ing"],
    summary: "Create an Ingress",
    examples: &["shop --rule='shop.example.com/*=web:80'"],
    flags: &[
        &[
            Flag::text("rule", "HOST/PATH=SERVICE:PORT[,tls[=SECRET]]. A final * makes a prefix"),
            Flag::text("default-backend", "SERVICE:PORT, for requests that fit no rule"),
            Flag::text("class", "The IngressClass"),
            Flag::text("annotation", "KEY=VALUE. May be repeated"),
        ],
        COMMON_FLAGS,
    ],
    verb: Some(create_ingress),
    ..Command::named("ingress")
};

fn create_ingress(call: &mut Call) -> Result {
    let line = call.line();
    let mut ingress = blank(call, "Ingress", name(&line)?)?;
    let mut spec = map! {}.with("ingressClassName", line.text("class"));
    match line.text("default-backend").map(backend) {
        Some(None) => bail!("default-backend should be in format servicename:serviceport"),
        Some(backend) => spec.set("defaultBackend", backend),
        None if line.text("rule").is_none() => bail!(
            "not enough information provided: every ingress has to either specify a \
             default-backend (which catches all traffic) or a list of rules (which catch specific \
             paths)"
        ),
        None => {}
    }
    for rule in line.each("rule") {
        if add_rule(&mut spec, rule).is_none() {
            bail!(
                "rule {rule} is invalid and should be in format \
                 host/path=svcname:svcport[,tls[=secret]]"
            );
        }
    }
    for annotation in line.each("annotation") {
        let Some((key, value)) = annotation.split_once('=') else {
            bail!("annotation {annotation} is invalid and should be in format key=[value]");
        };
        ingress["metadata"]["annotations"][key] = value.into();
    }
    let ingress = ingress.with("spec", spec).with("status", map! { "loadBalancer" => map! {} });
    finish(call, ingress, Some("failed to create ingress:"))
}

fn backend(text: &str) -> Option<Value> {
    let (name, port) = text.split_once(':').filter(|(a, b)| !a.is_empty() && !b.is_empty())?;
    let port = number_or_text(port);
    let field = if port.as_int().is_some() { "number" } else { "name" };
    Some(map! { "service" => map! { "name" => name, "port" => map! { field => port } } })
}

fn add_rule(spec: &mut Value, rule: &str) -> Option<()> {
    let (route, tls) = rule.split_once(',').map_or((rule, None), |(route, tls)| (route, Some(tls)));
    let (url, service) = route.split_once('=')?;
    let (host, path) = url.split_at(url.find('/')?);
    let (path, path_type) = path.strip_suffix('*').map_or((path, "Exact"), |path| (path, "Prefix"));
    let path = map! { "backend" => backend(service)?, "path" => path, "pathType" => path_type };
    entry(&mut spec["rules"], "host", host)["http"]["paths"].items_mut().push(path);

    let Some(tls) = tls else { return Some(()) };
    let secret = tls.strip_prefix("tls")?.trim_start_matches('=');
    let is_covered = |known: &Value| known["hosts"].items().iter().any(|it| it == host);
    if !spec["tls"].items().iter().any(is_covered) && (secret, host) != ("", "") {
        let known = entry(&mut spec["tls"], "secretName", secret);
        if !host.is_empty() {
            known["hosts"].items_mut().push(host.into());
        }
    }
    Some(())
}

/// The list's item whose `field` is `wanted`, added if need be. An empty `wanted` is left unwritten.
fn entry<'a>(list: &'a mut Value, field: &str, wanted: &str) -> &'a mut Value {
    let items = list.items_mut();
    let at = items.iter().position(|item| item[field].str() == wanted).unwrap_or_else(|| {
        items.push(map! {}.with(field, Some(wanted).filter(|text| !text.is_empty())));
        items.len() - 1
    });
    &mut items[at]
}
