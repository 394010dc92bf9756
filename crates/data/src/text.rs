//! The shared, immutable string type that objects are made of.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use crate::bytes;
use crate::pool::InternPool;

/// The longest string that is pooled, which covers names, timestamps and most messages. The pool
/// outlives a run, so it must stay small.
pub(crate) const MAX_POOLED_LEN: usize = 100;

thread_local! {
    static POOL: RefCell<InternPool<Text>> = const { RefCell::new(InternPool::new()) };
}

/// An immutable string that is cheap to clone. Equal short strings usually share memory.
#[derive(Clone, Eq)]
pub struct Text(Rc<str>);

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        let make = || Text(text.into());
        if text.len() > MAX_POOLED_LEN {
            return make();
        }
        let is_match = |known: &Text| bytes::are_equal(known, text);
        POOL.with_borrow_mut(|pool| pool.get_or_insert_with(bytes::hash(text), is_match, make))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        text.as_str().into()
    }
}

impl From<&String> for Text {
    fn from(text: &String) -> Text {
        text.as_str().into()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> String {
        text.as_str().into()
    }
}

impl Default for Text {
    fn default() -> Text {
        "".into()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        std::ptr::eq(self.as_str(), other) || bytes::are_equal(self, other)
    }
}

macro_rules! compare_as_str {
    ($($one:ty, $other:ty => |$a:ident, $b:ident| $text:expr, $str:expr;)*) => {
        $(impl PartialEq<$other> for $one {
            fn eq(&self, $b: &$other) -> bool {
                let $a = self;
                <Text as PartialEq<str>>::eq($text, $str)
            }
        })*
    };
}

compare_as_str! {
    Text, Text => |a, b| a, b;
    Text, &str => |a, b| a, b;
    Text, String => |a, b| a, b;
    str, Text => |a, b| b, a;
    &str, Text => |a, b| b, a;
    String, Text => |a, b| b, a;
}

impl Ord for Text {
    fn cmp(&self, other: &Text) -> Ordering {
        if Rc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { bytes::compare(self, other) }
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Text) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_texts_share_their_memory_and_long_ones_are_equal_all_the_same() {
        for (length, is_shared) in [(MAX_POOLED_LEN, true), (MAX_POOLED_LEN + 1, false)] {
            let [one, other] = [(); 2].map(|()| Text::from("a".repeat(length)));
            assert_eq!(Rc::ptr_eq(&one.0, &other.0), is_shared);
            assert_eq!((one == other, one.cmp(&other)), (true, Ordering::Equal));
        }
    }
}
