//! Generates the views of `src/typed` from the schema table.
//!
//! The output is a list of macro calls and one-line methods. What they mean is written by hand, in
//! `src/typed`.

mod choices;
mod emit;
mod table;

use std::path::PathBuf;
use std::{env, fs, io};

const SCHEMA: &str = include_str!("../src/schema/table.txt");
const EXTRA_TYPES: &str = include_str!("extra.txt");

fn main() -> io::Result<()> {
    // Cargo also runs this again when either table changes, since they are compiled into it.
    println!("cargo::rerun-if-changed=build");
    let table = table::Table::parse(&[SCHEMA, EXTRA_TYPES]);
    let source = emit::views(&table).map_err(io::Error::other)?;
    let directory = PathBuf::from(env::var("OUT_DIR").map_err(io::Error::other)?);
    fs::write(directory.join("typed.rs"), source)
}
