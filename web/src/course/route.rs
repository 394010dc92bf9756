//! The pages of the course, and the URL fragment of each.

#[derive(Clone, Debug, Default, PartialEq)]
pub enum CourseRoute {
    /// The welcome panel of a first visit, beside the sandbox's stage.
    Welcome,
    #[default]
    Sandbox,
    Catalogue,
    Lesson(String),
    /// The lesson editor, with its preview.
    LessonEditor,
}

impl CourseRoute {
    /// Parses a fragment, with or without its `#`. Returns `None` if it is not one of the course's.
    pub fn from_fragment(fragment: &str) -> Option<CourseRoute> {
        match fragment.trim_start_matches('#') {
            "" => Some(CourseRoute::Welcome),
            "sandbox" => Some(CourseRoute::Sandbox),
            "lessons" => Some(CourseRoute::Catalogue),
            "write" => Some(CourseRoute::LessonEditor),
            other => other.strip_prefix("lesson=").map(|name| CourseRoute::Lesson(name.into())),
        }
    }

    pub fn fragment(&self) -> String {
        match self {
            CourseRoute::Welcome => String::new(),
            CourseRoute::Sandbox => "#sandbox".into(),
            CourseRoute::Catalogue => "#lessons".into(),
            CourseRoute::Lesson(name) => format!("#lesson={name}"),
            CourseRoute::LessonEditor => "#write".into(),
        }
    }

    /// Whether the run on the screen is the learner's own.
    pub fn shows_sandbox(&self) -> bool {
        matches!(self, CourseRoute::Welcome | CourseRoute::Sandbox)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_addresses_keep_their_meaning() {
        for (fragment, route) in [
            ("", CourseRoute::Welcome),
            ("#sandbox", CourseRoute::Sandbox),
            ("#lessons", CourseRoute::Catalogue),
            ("#lesson=a-b", CourseRoute::Lesson("a-b".into())),
            ("#write", CourseRoute::LessonEditor),
        ] {
            assert_eq!(route.fragment(), fragment);
            assert_eq!(CourseRoute::from_fragment(fragment), Some(route));
        }
        assert_eq!(CourseRoute::from_fragment("#elsewhere"), None);
    }
}
