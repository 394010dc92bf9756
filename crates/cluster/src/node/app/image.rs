//! The catalogue of known images, read from `images.txt`.

use std::sync::LazyLock;

use setpoint_api::typed::Container;
use setpoint_shell::closest;

const CATALOG: &str = include_str!("images.txt");

static ENTRIES: LazyLock<Vec<CatalogEntry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for block in CATALOG.split("\n\n").skip(1) {
        for word in block.lines().next().unwrap_or_default().split(' ') {
            let (name, argument) = word.split_once('+').map_or((word, None), |(a, b)| (a, Some(b)));
            entries.push(CatalogEntry { name, argument, block });
        }
    }
    entries
});

/// One of the image names on the first line of a catalogue block.
struct CatalogEntry {
    name: &'static str,
    argument: Option<&'static str>,
    block: &'static str,
}

/// An image whose name contains one of these words cannot be pulled.
const MISSING_IMAGE_WORDS: [&str; 5] =
    ["does-not-exist", "doesnotexist", "nonexistent", "non-existent", "no-such"];

/// An image's block of `key: value` lines in the catalogue. An unknown image has an empty block.
#[derive(Clone, Copy)]
pub struct Image(&'static str);

/// A word of an image's `is` line.
#[derive(Clone, Copy)]
pub enum ImageTrait {
    /// The image's own command is a shell.
    Shell,
    /// The image has only common programs, so an unknown one is missing.
    Bare,
    /// The image's server does not speak HTTP.
    NotHttp,
}

impl Image {
    pub fn of(container: &Container) -> Image {
        let (name, _) = name_and_tag(container);
        let mut arguments = container.command().iter().skip(1).chain(container.args());
        let argument = arguments.next().unwrap_or_default();
        let is_match = |entry: &&CatalogEntry| {
            entry.name == name && entry.argument.is_none_or(|expected| expected == argument)
        };
        Image(ENTRIES.iter().find(is_match).map_or("", |entry| entry.block))
    }

    pub fn is_known(self) -> bool {
        !self.0.is_empty()
    }

    pub fn has_trait(self, image_trait: ImageTrait) -> bool {
        let word = match image_trait {
            ImageTrait::Shell => "shell",
            ImageTrait::Bare => "bare",
            ImageTrait::NotHttp => "not-http",
        };
        self.lists("is", word)
    }

    pub fn lists(self, key: &str, word: &str) -> bool {
        self.words(key).any(|listed| listed == word)
    }

    pub fn value(self, key: &str) -> Option<&'static str> {
        self.values(key).next()
    }

    pub fn words(self, key: &str) -> impl Iterator<Item = &'static str> {
        self.value(key).into_iter().flat_map(|words| words.split(' '))
    }

    pub fn values(self, key: &str) -> impl Iterator<Item = &'static str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "))
    }
}

/// Returns `nginx` and `1.27` for the image `registry.example/library/nginx:1.27`.
pub fn name_and_tag(container: &Container) -> (&str, &str) {
    let reference = container.image().split('@').next().unwrap_or_default();
    let last_part = reference.rsplit('/').next().unwrap_or_default();
    last_part.split_once(':').unwrap_or((last_part, "latest"))
}

pub fn can_pull(container: &Container) -> bool {
    !MISSING_IMAGE_WORDS.iter().any(|word| container.image().contains(word))
        && !Image::of(container).lists("missing-tags", name_and_tag(container).1)
}

/// Returns the known name, or the tag `latest`, that the image appears to be a typo of.
pub fn typo_suggestion(container: &Container) -> Option<&'static str> {
    let (name, tag) = name_and_tag(container);
    let names = Vec::from_iter(
        ENTRIES.iter().filter(|entry| entry.argument.is_none()).map(|entry| entry.name),
    );
    let meant = closest(name, &names).filter(|meant| *meant != name);
    meant.or(closest(tag, &["latest"]).filter(|meant| *meant != tag))
}

pub fn has_valid_name(container: &Container) -> bool {
    let (name, tag) = name_and_tag(container);
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@".contains(c);
    container.image().chars().all(is_allowed)
        && !(name.is_empty() || tag.is_empty() || name.contains(|c: char| c.is_ascii_uppercase()))
}
