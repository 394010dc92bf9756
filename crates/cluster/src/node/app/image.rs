//! The catalogue of images, which is `images.txt`.

use std::sync::LazyLock;

use setpoint_api::Value;
use setpoint_script::closest;

const CATALOGUE: &str = include_str!("images.txt");

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for block in CATALOGUE.split("\n\n").skip(1) {
        for word in block.lines().next().unwrap_or_default().split(' ') {
            let (name, argument) = word.split_once('+').map_or((word, None), |(a, b)| (a, Some(b)));
            entries.push(Entry { name, argument, block });
        }
    }
    entries
});

/// One of the names at the head of a block.
struct Entry {
    name: &'static str,
    argument: Option<&'static str>,
    block: &'static str,
}

/// Words by which people name an image that they want not to exist.
const ABSENT_WORDS: [&str; 5] =
    ["does-not-exist", "doesnotexist", "nonexistent", "non-existent", "no-such"];

/// A block of the catalogue. That of an unknown image is empty.
#[derive(Clone, Copy)]
pub struct Image(&'static str);

impl Image {
    pub fn of(container: &Value) -> Image {
        let (name, _) = name_and_tag(container);
        let arguments =
            container["command"].items().iter().skip(1).chain(container["args"].items());
        let argument = arguments.map(Value::str).next().unwrap_or_default();
        let is_it =
            |entry: &&Entry| entry.name == name && entry.argument.is_none_or(|it| it == argument);
        Image(ENTRIES.iter().find(is_it).map_or("", |entry| entry.block))
    }

    pub fn is_known(self) -> bool {
        !self.0.is_empty()
    }

    pub fn is(self, quality: &str) -> bool {
        self.lists("is", quality)
    }

    pub fn lists(self, key: &str, word: &str) -> bool {
        self.words(key).any(|each| each == word)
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

/// `nginx` and `1.27`, of `registry.example/library/nginx:1.27`.
pub fn name_and_tag(container: &Value) -> (&str, &str) {
    let reference = container["image"].str().split('@').next().unwrap_or_default();
    let last_part = reference.rsplit('/').next().unwrap_or_default();
    last_part.split_once(':').unwrap_or((last_part, "latest"))
}

pub fn can_pull(container: &Value) -> bool {
    !ABSENT_WORDS.iter().any(|word| container["image"].str().contains(word))
        && !Image::of(container).lists("missing-tags", name_and_tag(container).1)
}

/// The known name, or the tag `latest`, that the image misses by a slip of the fingers.
pub fn near_miss(container: &Value) -> Option<&'static str> {
    let (name, tag) = name_and_tag(container);
    let names = Vec::from_iter(ENTRIES.iter().filter(|it| it.argument.is_none()).map(|it| it.name));
    let meant = closest(name, &names).filter(|meant| *meant != name);
    meant.or(closest(tag, &["latest"]).filter(|meant| *meant != tag))
}

pub fn has_valid_name(container: &Value) -> bool {
    let (name, tag) = name_and_tag(container);
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@".contains(c);
    container["image"].str().chars().all(is_allowed)
        && !(name.is_empty() || tag.is_empty() || name.contains(|c: char| c.is_ascii_uppercase()))
}
