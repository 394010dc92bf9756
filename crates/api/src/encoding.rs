//! Turns the bytes of a file into text, however it was saved.
