//! Amounts such as `250m` and `64Mi`.
