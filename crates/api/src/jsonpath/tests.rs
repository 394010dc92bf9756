//! Tests of JSONPath parsing and evaluation.

use crate::yaml;

use super::*;

fn pods() -> Value {
    let text = "items:
      - {name: a, labels: {k8s.io/app: web, tier: front}, ports: [80, 443, 8080], up: true}
      - {name: b, labels: {k8s.io/app: db}, ports: [5432], owner: {name: c}}";
    yaml::parse_value(text).unwrap()
}

fn render(template: &str) -> Result<String, String> {
    JsonPathTemplate::parse(template)?.render(&pods(), true)
}

#[test]
fn templates_print_what_kubectl_prints() {
    for (template, expected) in [
        ("names: {.items[*].name}", "names: a b"),
        ("{$.items[1].labels} {.items[1].ports}{.nope}", r#"{"k8s.io/app":"db"} [5432]"#),
        (r"{.items[*].labels.k8s\.io/app} {.items[0].labels['k8s\.io/app']}", "web db web"),
        ("{.items[0].labels.*}", "web front"),
        ("{..name}", "a b c"),
        ("{.items[*]['name', 'up']}", "a b true"),
        (
            "{.items[*].ports[-1]} {.items[0].ports[1:]} {.items[0].ports[::2]}",
            "8080 5432 443 8080 80 8080",
        ),
        (r#"{.items[?(@.labels.tier=="front")].name}{.items[?(@.name != ')')].name}"#, "aa b"),
        ("{.items[?(@.owner)].name} {.items[0].ports[?(@>=443)]}", "b 443 8080"),
        (
            r#"{range .items[*]}{.name}{range .ports[*]}:{@}{end}{"\n"}{end}."#,
            "a:80:443:8080\nb:5432\n.",
        ),
        ("{.items[*].ports[1:]}|{.items[1,0].ports[1:]}|{.}", "443 8080||"),
        ("{range .nope[*]}{.name}{end}done", "done"),
        (r"{'}\t\x41'}\n", "}\tA\\n"),
    ] {
        assert_eq!(render(template).as_deref(), Ok(expected), "{template}");
    }
}

#[test]
fn errors_match_kubectl() {
    for (template, message) in [
        ("{.items", "unclosed action"),
        ("{.items[}", "unterminated array"),
        ("{.items[x]}", "invalid array index x"),
        ("{.items[2]}", "array index out of bounds: index 2, length 2"),
        ("{.items[0].labels[*]}", "map[string]interface {} is not array or slice"),
        ("{.items[?(@.name==1)]}", "incompatible types for comparison"),
        ("{.items[?(@.name=='a'}", "unterminated filter"),
        ("{.items[?(@.name='a')]}", "unrecognized filter operator ="),
        ("{items}", "unrecognized identifier items"),
        ("{end}", "not in range, nothing to end"),
        ("{#}", "unrecognized character in action: U+0023 '#'"),
    ] {
        assert_eq!(render(template), Err(message.into()), "{template}");
    }
}

#[test]
fn a_missing_field_can_be_an_error() {
    let rendered = JsonPathTemplate::parse("{.items[*].nope}").unwrap().render(&pods(), false);
    assert_eq!(rendered, Err("nope is not found".into()));
}

#[test]
fn a_path_needs_neither_braces_nor_a_leading_dot() {
    for text in ["items[0].name", ".items[0].name", "{items[0].name}", "{.items[0].name}"] {
        assert_eq!(JsonPath::parse_relaxed(text).unwrap().find(&pods()), Ok(vec!["a".into()]));
    }
    assert!(JsonPath::parse_relaxed("{.a}{.b}").unwrap_err().starts_with("unexpected path string"));
}

#[test]
fn templates_that_would_exhaust_the_page_are_refused() {
    let nested = json::parse(&("[".repeat(61) + &"]".repeat(61))).unwrap();
    let doubling = JsonPathTemplate::parse(&format!("{{{}}}", "[0,0]".repeat(60))).unwrap();
    assert_eq!(doubling.render(&nested, true), Err("the path finds too much".into()));
    assert_eq!(render(&"{range @}".repeat(10_000)), Err("ranges are nested too deeply".into()));
}
