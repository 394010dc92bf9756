//! The terms that lessons explain in place.

use super::TextBlock;

/// A parsed glossary file, which has a `## heading` for each term.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Glossary {
    /// The terms, in the order of the file.
    #[doc(hidden)]
    pub terms: Vec<GlossaryTerm>,
}

/// One entry of a [`Glossary`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GlossaryTerm {
    /// The term's heading.
    pub name: String,
    /// Other words that link to the term.
    pub aliases: Vec<String>,
    /// The definition.
    pub text: Vec<TextBlock>,
}

impl Glossary {
    /// Finds a term by its name or an alias. Case is ignored, and a plural matches too.
    ///
    /// ```
    /// let text = "---\nsetpoint: 1\n---\n## Pod\nOne or more containers that run together.";
    /// let glossary = setpoint::lesson::Glossary::parse(text).unwrap();
    /// assert_eq!(glossary.get("pods").unwrap().name, "Pod");
    /// ```
    #[doc(hidden)]
    pub fn get(&self, term: &str) -> Option<&GlossaryTerm> {
        // A link's target cannot hold a space, so a hyphen stands for one.
        let folded = |word: &str| {
            // The ASCII path keeps Unicode's case tables out of the first lesson's download.
            let lower =
                if word.is_ascii() { word.to_ascii_lowercase() } else { word.to_lowercase() };
            lower.replace('-', " ")
        };
        let term = folded(term);
        let forms = [Some(term.as_str()), term.strip_suffix('s'), term.strip_suffix("es")];
        forms.into_iter().flatten().find_map(|form| {
            let is_named = |entry: &&GlossaryTerm| {
                entry.aliases.iter().chain([&entry.name]).any(|name| folded(name) == form)
            };
            self.terms.iter().find(is_named)
        })
    }
}
