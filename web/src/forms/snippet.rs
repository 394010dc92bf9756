//! The HTML that puts a lesson or a saved run in someone else's page.

/// The placeholder URL that is used when this copy of Setpoint has no setpoint.js beside it.
pub const EXAMPLE_SITE: &str = "https://example.com/setpoint/";

/// What a lab is to show.
#[derive(Clone)]
pub struct Snippet {
    pub site: String,
    /// An empty value stands for the bare attribute.
    pub attributes: Vec<(&'static str, String)>,
    /// The Markdown of a lesson that the site does not hold.
    pub text: Option<String>,
}

impl Snippet {
    pub fn element(&self) -> String {
        let mut html = format!("<script src=\"{}setpoint.js\"></script>\n", escaped(&self.site));
        // Markdown does not process the content of a `<div>`, up to a blank line.
        html += "<div><setpoint-lab";
        for (name, value) in &self.attributes {
            html += &format!(" {name}");
            if !value.is_empty() {
                html += &format!("=\"{}\"", escaped(value).replace('"', "&quot;"));
            }
        }
        html += ">";
        if let Some(text) = &self.text {
            // A blank line would end the `<div>` in Markdown, so its line break is an entity.
            let lines = Vec::from_iter(text.lines().map(escaped));
            let body = lines.iter().fold(String::new(), |body, line| {
                let line_break = if line.trim().is_empty() { "&#10;" } else { "\n" };
                body + line_break + line
            });
            html += &format!("<pre>{body}\n</pre>");
        }
        html + "</setpoint-lab></div>\n"
    }

    pub fn frame(&self) -> String {
        let text = self.text.clone().map(|text| ("text", text));
        let attributes = self.attributes.iter().chain(&text);
        let parameters =
            attributes.map(|(name, value)| format!("{name}={}", percent_encoded(value)));
        let address = format!("{}embed.html#{}", self.site, Vec::from_iter(parameters).join("&"));
        let rest = r#"title="Setpoint: a simulated Kubernetes cluster" width="100%" height="750""#;
        format!("<iframe src=\"{}\" {rest}></iframe>\n", escaped(&address))
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn percent_encoded(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-._/:".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet() -> Snippet {
        let attributes = vec![("saved-run", String::new()), ("src", "\"é\" & <1+1>".to_owned())];
        Snippet { site: "/lab/".into(), attributes, text: None }
    }

    #[test]
    fn an_attribute_stays_text() {
        assert_eq!(
            snippet().element(),
            "<script src=\"/lab/setpoint.js\"></script>\n<div><setpoint-lab saved-run \
             src=\"&quot;é&quot; &amp; &lt;1+1>\"></setpoint-lab></div>\n"
        );
    }

    #[test]
    fn a_lessons_text_has_no_blank_line_and_no_markup() {
        let snippet = Snippet { text: Some("a\n\n \n</pre>".into()), ..snippet() };
        assert!(
            snippet.element().contains("><pre>\na&#10;&#10; \n&lt;/pre>\n</pre></setpoint-lab>")
        );
        assert!(snippet.frame().contains("&amp;text=a%0A%0A+%0A%3C/pre%3E\""));
    }

    #[test]
    fn a_frame_carries_the_attributes_after_the_hash() {
        let frame = snippet().frame();
        let address = "/lab/embed.html#saved-run=&amp;src=%22%C3%A9%22+%26+%3C1%2B1%3E";
        assert!(frame.starts_with(&format!("<iframe src=\"{address}\" title=")), "{frame}");
    }
}
