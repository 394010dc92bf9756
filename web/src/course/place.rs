//! The parts of the course, and the fragment of a URL that names each.

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Place {
    /// The first visit's offer, beside the sandbox's stage.
    Welcome,
    #[default]
    Sandbox,
    Catalogue,
    Lesson(String),
    /// The editor of lessons.
    Desk,
}

impl Place {
    /// With or without its `#`. `None` if it names nothing of ours.
    pub fn named(fragment: &str) -> Option<Place> {
        match fragment.trim_start_matches('#') {
            "" => Some(Place::Welcome),
            "sandbox" => Some(Place::Sandbox),
            "lessons" => Some(Place::Catalogue),
            "write" => Some(Place::Desk),
            other => other.strip_prefix("lesson=").map(|name| Place::Lesson(name.into())),
        }
    }

    pub fn fragment(&self) -> String {
        match self {
            Place::Welcome => String::new(),
            Place::Sandbox => "#sandbox".into(),
            Place::Catalogue => "#lessons".into(),
            Place::Lesson(name) => format!("#lesson={name}"),
            Place::Desk => "#write".into(),
        }
    }

    /// Whether the run on the screen is the learner's own.
    pub fn shows_sandbox(&self) -> bool {
        matches!(self, Place::Welcome | Place::Sandbox)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_addresses_keep_their_meaning() {
        for (fragment, place) in [
            ("", Place::Welcome),
            ("#sandbox", Place::Sandbox),
            ("#lessons", Place::Catalogue),
            ("#lesson=a-b", Place::Lesson("a-b".into())),
            ("#write", Place::Desk),
        ] {
            assert_eq!(place.fragment(), fragment);
            assert_eq!(Place::named(fragment), Some(place));
        }
        assert_eq!(Place::named("#elsewhere"), None);
    }
}
