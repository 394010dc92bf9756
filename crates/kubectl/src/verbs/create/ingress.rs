//! `kubectl create ingress`

use setpoint_api::{Value, map};

use crate::call::VerbCall;
use crate::command::KubectlCommand;
use crate::error::{Result, bail};
use crate::flags::Flag;
use crate::generator::{COMMON_FLAGS, create_and_print, int_or_string, name, new_object};

pub const COMMAND: KubectlCommand = KubectlCommand {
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
    ..KubectlCommand::named("ingress")
};

fn create_ingress(call: &mut VerbCall) -> Result {
    let line = call.line();
    let mut ingress = new_object(call, "Ingress", name(&line)?)?;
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
    for rule in line.values("rule") {
        if add_rule(&mut spec, rule).is_none() {
            bail!(
                "rule {rule} is invalid and should be in format \
                 host/path=svcname:svcport[,tls[=secret]]"
            );
        }
    }
    for annotation in line.values("annotation") {
        let Some((key, value)) = annotation.split_once('=') else {
            bail!("annotation {annotation} is invalid and should be in format key=[value]");
        };
        ingress["metadata"]["annotations"][key] = value.into();
    }
    let ingress = ingress.with("spec", spec).with("status", map! { "loadBalancer" => map! {} });
    create_and_print(call, ingress, Some("failed to create ingress:"))
}

fn backend(text: &str) -> Option<Value> {
    let (name, port) =
        text.split_once(':').filter(|(name, port)| !name.is_empty() && !port.is_empty())?;
    let port = int_or_string(port);
    let field = if port.as_int().is_some() { "number" } else { "name" };
    Some(map! { "service" => map! { "name" => name, "port" => map! { field => port } } })
}

fn add_rule(spec: &mut Value, rule: &str) -> Option<()> {
    let (route, tls) = rule.split_once(',').map_or((rule, None), |(route, tls)| (route, Some(tls)));
    let (url, service) = route.split_once('=')?;
    let (host, path) = url.split_at(url.find('/')?);
    let (path, path_type) = path.strip_suffix('*').map_or((path, "Exact"), |path| (path, "Prefix"));
    let path = map! { "backend" => backend(service)?, "path" => path, "pathType" => path_type };
    find_or_add(&mut spec["rules"], "host", host)["http"]["paths"].items_mut().push(path);

    let Some(tls) = tls else { return Some(()) };
    let secret = tls.strip_prefix("tls")?.trim_start_matches('=');
    let is_covered = |known: &Value| known["hosts"].items().iter().any(|name| name == host);
    if !spec["tls"].items().iter().any(is_covered) && (secret, host) != ("", "") {
        let known = find_or_add(&mut spec["tls"], "secretName", secret);
        if !host.is_empty() {
            known["hosts"].items_mut().push(host.into());
        }
    }
    Some(())
}

/// Returns the list item whose `field` equals `wanted`, and adds it if there is none. An empty
/// `wanted` is not written to the new item.
fn find_or_add<'a>(list: &'a mut Value, field: &str, wanted: &str) -> &'a mut Value {
    let items = list.items_mut();
    let index = items.iter().position(|item| item[field].str() == wanted).unwrap_or_else(|| {
        items.push(map! {}.with(field, Some(wanted).filter(|text| !text.is_empty())));
        items.len() - 1
    });
    &mut items[index]
}
