//! JSONPath templates, in the dialect that kubectl speaks.
