//! The HTML that puts a lesson or a saved run in someone else's page.

/// The placeholder URL that is used when this copy of Setpoint has no setpoint.js beside it.
pub const EXAMPLE_SITE: &str = "https://example.com/setpoint/";

/// What a lab is to show.
#[derive(Clone)]
pub struct Snippet {
    pub site: String,
    /// An empty value stands for the bare attribute.
    pub attributes: Vec<(&'static str, String)>,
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
        html + "></setpoint-lab></div>\n"
    }

    pub fn frame(&self) -> String {
        let attributes = self.attributes.iter();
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
        Snippet { site: "/lab/".into(), attributes }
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
    fn a_frame_carries_the_attributes_after_the_hash() {
        let frame = snippet().frame();
        let address = "/lab/embed.html#saved-run=&amp;src=%22%C3%A9%22+%26+%3C1%2B1%3E";
        assert!(frame.starts_with(&format!("<iframe src=\"{address}\" title=")), "{frame}");
    }
}
