//! Tests of YAML parsing and printing. The expected values and messages are those of kubectl 1.34.

use super::*;
use crate::{list, map};

fn read(text: &str) -> String {
    let values = parse(text).into_iter().map(|document| json::compact(&document.unwrap().value));
    Vec::from_iter(values).join(" ")
}

fn error(text: &str) -> YamlError {
    parse(text).pop().unwrap().unwrap_err()
}

#[test]
fn plain_scalars_mean_what_they_do_in_yaml_1_1() {
    assert_eq!(
        read("[y, No, 'no', ~, 0644, 089, 0x1F, 1_000, 1e3, 1.10, 12:30, 2001-01-01, !!str 1]"),
        r#"[true,false,"no",null,420,89,31,1000,1000,1.1,"12:30","2001-01-01","1"]"#,
    );
}

#[test]
fn merge_keys_and_duplicates_apply_in_order() {
    let text = "- &a {b: 1, c: 1}\n- &d {b: 2, e: 2}\n- {c: 0, <<: [*a, *d], e: 3, e: 4}";
    assert_eq!(parse_value(text).unwrap()[2], map! { "b" => 1, "c" => 1, "e" => 4 });
}

#[test]
fn empty_documents_are_skipped_and_the_others_know_their_line() {
    let documents = parse("\u{feff}---\r\n# none\r\n--- # next\r\n\r\na: 1\r\n---\r\n---\r\nb: 2");
    assert_eq!(Vec::from_iter(documents.iter().flatten().map(|document| document.line)), [5, 8]);
}

#[test]
fn a_brace_opens_json_or_yaml() {
    assert_eq!(read("{\n\t\"a\": 1\n}{\"b\": 2}"), r#"{"a":1} {"b":2}"#);
    assert_eq!(read("{\"a\": 1}\n---\n{b: 2}"), r#"{"a":1} {"b":2}"#);
    assert_eq!(read("{a: 1,}"), r#"{"a":1}"#);
    assert_eq!(
        error(r#"{"a":"b" "c":1}"#).message,
        "json: offset 10: invalid character '\"' after object key:value pair",
    );
}

#[test]
fn brackets_and_quotes_need_no_indentation() {
    let text = "a:\n  b: [\n  \"x\",\nz\n  ]\n  c: 'it''s\nhere'#note";
    assert_eq!(read(text), r#"{"a":{"b":["x","z"],"c":"it's here"}}"#);
}

#[test]
fn errors_have_go_yamls_message_and_the_real_line() {
    for (text, message, line) in [
        ("a: b: c", "mapping values are not allowed in this context", 1),
        ("a:\n\tb: 1", "line 2: found character that cannot start any token", 2),
        ("a:\n  b: 1\n\tc: 2", "line 3: found a tab character that violates indentation", 3),
        ("a:\n  b: 1\n c: 2", "line 2: did not find expected key", 3),
        ("a:\n  - b\n  c: 2", "line 2: did not find expected '-' indicator", 3),
        ("a: 1\nb:c\n\nd: 1", "line 4: could not find expected ':'", 2),
        ("a: 1\nb: \"c\nd: 1", "line 4: found unexpected end of stream", 4),
        ("a: 1\nb: 'it's'", "line 1: did not find expected key", 2),
        ("a: [1, 2\nb: 1", "line 1: did not find expected ',' or ']'", 2),
        (
            "a: 1\nb: */5 * * * *",
            "line 2: did not find expected alphabetic or numeric character",
            2,
        ),
        ("a: 1\n%b: 1", "line 2: found unexpected non-alphabetical character", 2),
        ("a: *b", "unknown anchor 'b' referenced", 1),
        ("a: 1\n---\nb: 1\nc: d: e", "line 2: mapping values are not allowed in this context", 4),
    ] {
        let error = error(text);
        let message = format!("error converting YAML to JSON: yaml: {message}");
        assert_eq!((error.message, error.line), (message, line), "{text}");
    }
}

#[test]
fn causes_that_are_hard_to_see_get_a_hint() {
    for (text, cause) in [
        ("a:\n\tb: 1", "tab"),
        ("a: 1\nb:\u{a0}2\nc: 3", "non-breaking"),
        ("a: “b: c”", "curly"),
        ("a: {{ .Values.name }}", "template"),
    ] {
        assert!(error(text).hint.unwrap().contains(cause), "{text}");
    }
    assert_eq!(error("a: b: c").hint, None);
}

#[test]
fn inputs_that_would_exhaust_the_page_are_refused() {
    let chain = |links: u32, link: &dyn Fn(u32) -> String| {
        let links = (0..links).map(|index| format!("k{0}: &k{0} [{1}]\n", index + 1, link(index)));
        format!("k0: &k0 x\n{}", String::from_iter(links))
    };
    for (text, cause) in [
        (chain(30, &|index| format!("*k{index},").repeat(9)), "excessive aliasing"),
        (chain(200, &|index| format!("*k{index}")), "max depth"),
        ("a: &a [*a]".into(), "contains itself"),
        ("[".repeat(10_000), "max depth"),
        ("- ".repeat(10_000), "max depth"),
        ("- a\n".repeat(10_001), "members"),
        ("a: 1\n".repeat(10_001), "members"),
        (format!(r#"{{"a":[{}0]}}"#, "0,".repeat(10_000)), "members"),
        ("a".repeat(MAX_BYTES + 1), "limit"),
    ] {
        assert!(error(&text).message.contains(cause), "{cause}");
    }
}

#[test]
fn printing_matches_kubectl() {
    let long = "word ".repeat(17) + "end";
    let value = map! {
        "a10" => list![map! { "b" => list![1], "c" => map! {} }, list![Value::Null, 2]],
        "a2" => list!["", "true", "12:30", "2026-01-01T00:00:00Z", "a: b", "*", "25%", "a\tb"],
        "block" => list!["a\n\nb\n", " a\nb", "a \nb"],
        "long" => long,
    };
    let expected = r#"a2:
- ""
- "true"
- "12:30"
- "2026-01-01T00:00:00Z"
- 'a: b'
- '*'
- 25%
- "a\tb"
a10:
- b:
  - 1
  c: {}
- - null
  - 2
block:
- |
  a

  b
- |2-
   a
  b
- "a \nb"
long: word word word word word word word word word word word word word word word word
  word end
"#;
    assert_eq!(print(&value), expected);
}

/// Generates repeatable strings from characters that are significant in YAML.
fn awkward_strings() -> impl Iterator<Item = String> {
    let pieces =
        Vec::from_iter("word| | |  |\n|\t|:|#|'|\"|\\|- |é|😀|1|[|]|{|}|,|*a|&a|>".split('|'));
    let mut state = 1_u32;
    (0..2000).map(move |round| {
        let pick_piece = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            pieces[(state >> 16) as usize % (3 + round % (pieces.len() - 2))]
        };
        (0..round % 67).map(pick_piece).collect()
    })
}

#[test]
fn what_is_printed_reads_back_the_same() {
    for text in awkward_strings() {
        let value = map! { "list" => list![map! { &text => text.as_str(), "~" => 1 }], "z" => 1 };
        assert_eq!(parse_value(&print(&value)), Ok(value), "{text:?}");
    }
}

#[test]
fn an_error_in_any_text_points_into_it() {
    for text in awkward_strings().map(|text| format!("a: {text}")) {
        for error in parse(&text).into_iter().filter_map(Result::err) {
            assert!((1..=text.lines().count() + 1).contains(&(error.line as usize)), "{text:?}");
        }
    }
}

#[test]
fn an_error_has_the_reason_that_fits_the_mistake() {
    for (text, reason) in [
        ("a: b: c", YamlErrorReason::MisplacedPair),
        ("a:\n  b: 1\n c: 2", YamlErrorReason::Misaligned),
        ("a: 1\nb\nc: 2", YamlErrorReason::MissingColon),
        ("a: 'b", YamlErrorReason::Unclosed),
        ("a: [b", YamlErrorReason::Unclosed),
        ("{\"a\": 1", YamlErrorReason::Unclosed),
        ("a: &a [*a]", YamlErrorReason::RecursiveAlias),
        ("a: @b", YamlErrorReason::ReservedCharacter),
        ("a: *.example.com", YamlErrorReason::ReservedCharacter),
        ("a: 1\n--- b", YamlErrorReason::TextAfterSeparator),
        // The message quotes the text, whose words must not choose the reason.
        ("a: !!int anchor", YamlErrorReason::Other),
    ] {
        assert_eq!(error(text).reason, reason, "{text}");
    }
}
