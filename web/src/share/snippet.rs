//! The HTML that puts a lesson or a scene in someone else's page.

/// Stands in for the address of a copy that has no setpoint.js beside it.
pub const EXAMPLE_SITE: &str = "https://example.com/setpoint/";

/// What a lab is to show.
#[derive(Clone)]
pub struct Snippet {
    pub site: String,
    /// An empty value stands for the bare attribute.
    pub attributes: Vec<(&'static str, String)>,
    /// Of a scene.
    pub text: Option<String>,
}

impl Snippet {
    pub fn element(&self) -> String {
        let mut html = format!("<script src=\"{}setpoint.js\"></script>\n", escaped(&self.site));
        // Markdown leaves alone what is in a `<div>`, until a blank line.
        html += "<div><setpoint-lab";
        for (name, value) in &self.attributes {
            html += &format!(" {name}");
            if !value.is_empty() {
                html += &format!("=\"{}\"", escaped(value).replace('"', "&quot;"));
            }
        }
        html += ">";
        if let Some(text) = &self.text {
            html += "<pre>";
            for line in escaped(text.trim()).lines() {
                html.extend([if line.trim().is_empty() { "&#10;" } else { "\n" }, line]);
            }
            html += "\n</pre>";
        }
        html + "</setpoint-lab></div>\n"
    }

    pub fn frame(&self) -> String {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, value));
        let all = attributes.chain(self.text.iter().map(|text| ("text", text)));
        let parameters = all.map(|(name, value)| format!("{name}={}", percent_encoded(value)));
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

    fn scene(text: &str) -> Snippet {
        let attributes = vec![("scene", String::new()), ("seed", "7".to_owned())];
        Snippet { site: "/lab/".into(), attributes, text: Some(text.into()) }
    }

    #[test]
    fn a_scene_stays_text_and_holds_no_blank_line() {
        assert_eq!(
            scene("echo '</pre>' && true\n\n\nsleep 1\n").element(),
            "<script src=\"/lab/setpoint.js\"></script>\n<div><setpoint-lab scene seed=\"7\"><pre>\n\
             echo '&lt;/pre>' &amp;&amp; true&#10;&#10;\nsleep 1\n</pre></setpoint-lab></div>\n"
        );
    }

    #[test]
    fn a_frame_carries_the_scene_after_the_hash() {
        let frame = scene("echo \"é\" & 1+1").frame();
        let address = "/lab/embed.html#scene=&amp;seed=7&amp;text=echo+%22%C3%A9%22+%26+1%2B1";
        assert!(frame.starts_with(&format!("<iframe src=\"{address}\" title=")), "{frame}");
    }
}
