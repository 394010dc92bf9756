//! The kinds that the API server knows.
