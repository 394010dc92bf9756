//! Embeds every scenario under `conformance/`, so that tests without a file system have them too.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=conformance");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("conformance");
    let mut paths = Vec::new();
    collect(&root, &mut paths)?;
    paths.sort();
    let mut table = String::new();
    for path in paths {
        let name = path.strip_prefix(&root)?.with_extension("");
        let name = name.to_string_lossy().replace('\\', "/");
        table += &format!("({name:?}, {:?}),\n", fs::read_to_string(path)?);
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("scenarios.rs"), format!("&[{table}]"))?;
    Ok(())
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "t") {
            paths.push(path);
        }
    }
    Ok(())
}
