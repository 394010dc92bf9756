//! Takes the pictures of the README and the docs from the site in `dist/`.
//!
//! The first argument is the folder to write to. Any others name the only pictures to take.

mod capture;
mod pictures;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use pictures::PICTURES;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args().skip(1);
    let folder = PathBuf::from(args.next().ok_or("name the folder to write to")?);
    let wanted: Vec<String> = args.collect();
    let is_known = |name: &String| PICTURES.iter().any(|(known, _)| name == known);
    if let Some(unknown) = wanted.iter().find(|name| !is_known(name)) {
        return Err(format!("there is no picture called {unknown}").into());
    }

    for (name, prepare) in PICTURES {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            let path = folder.join(name).with_extension("webp");
            let image = prepare().capture()?;
            fs::write(&path, &image)?;
            println!("{}: {} kB", path.display(), image.len() / 1000);
        }
    }
    Ok(())
}
