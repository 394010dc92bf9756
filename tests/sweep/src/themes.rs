//! Reads `themes.txt`, whose header explains its format, and `troubles.txt`.

use std::sync::LazyLock;

pub static THEMES: LazyLock<Vec<Theme>> = LazyLock::new(|| {
    parse(concat!(include_str!("../themes.txt"), include_str!("../troubles.txt")))
});

#[derive(Default)]
pub struct Theme {
    pub group: String,
    pub variables: Vec<(String, String)>,
    pub opening: Vec<String>,
    pub commands: Vec<String>,
    pub closing: Vec<String>,
}

fn parse(text: &str) -> Vec<Theme> {
    let mut themes: Vec<Theme> = Vec::new();
    let joined = text.replace("\n    ", " ");
    for line in joined.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let heading =
            line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once(' '));
        if let Some((group, _name)) = heading {
            themes.push(Theme { group: group.into(), ..Theme::default() });
        } else if let Some(theme) = themes.last_mut() {
            theme.add(line);
        }
    }
    themes
}

impl Theme {
    fn add(&mut self, line: &str) {
        let definition =
            line.split_once(" =").filter(|(word, _)| word.chars().all(is_variable_char));
        if let Some((word, value)) = definition {
            self.variables.push((word.into(), value.trim_start().into()));
        } else if let Some(line) = line.strip_prefix("+ ") {
            self.opening.push(line.into());
        } else if let Some(line) = line.strip_prefix("- ") {
            self.closing.push(line.into());
        } else {
            self.commands.push(line.into());
        }
    }
}

pub fn is_variable_char(character: char) -> bool {
    character.is_ascii_uppercase() || character == '_'
}
