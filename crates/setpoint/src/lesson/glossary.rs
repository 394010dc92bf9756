//! The terms that lessons explain in place.

use super::Block;

/// A file with a `## heading` for each term.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Glossary {
    /// In the order of the file.
    #[doc(hidden)]
    pub terms: Vec<Term>,
}

/// One entry of a [`Glossary`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Term {
    /// Its heading.
    pub name: String,
    /// Other words that lead to it.
    pub aliases: Vec<String>,
    /// What it means.
    pub text: Vec<Block>,
}

impl Glossary {
    /// The entry that has this name or alias, in any case, or whose plural this is.
    ///
    /// ```
    /// let text = "---\nsetpoint: 1\n---\n## Pod\nOne or more containers that run together.";
    /// let glossary = setpoint::lesson::Glossary::parse(text).unwrap();
    /// assert_eq!(glossary.get("pods").unwrap().name, "Pod");
    /// ```
    #[doc(hidden)]
    pub fn get(&self, term: &str) -> Option<&Term> {
        // A link's target cannot hold a space, so a hyphen stands for one.
        let folded = |word: &str| {
            // Unicode's tables are thus no part of the first lesson's download.
            let lower =
                if word.is_ascii() { word.to_ascii_lowercase() } else { word.to_lowercase() };
            lower.replace('-', " ")
        };
        let term = folded(term);
        let forms = [Some(term.as_str()), term.strip_suffix('s'), term.strip_suffix("es")];
        forms.into_iter().flatten().find_map(|form| {
            let is_named =
                |it: &&Term| it.aliases.iter().chain([&it.name]).any(|it| folded(it) == form);
            self.terms.iter().find(is_named)
        })
    }
}
