//! Compiles `profiles/*.toml`, so that deciding parses no built-in rows.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use sayso_core::policy::{Origin, PROFILES, Sheet};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    for name in PROFILES.into_iter().chain(["every-skill"]) {
        let sheet = Sheet {
            origin: Origin::Profile,
            ..Sheet::read_skills(name, &fs::read(format!("profiles/{name}.toml"))?)?
        };
        fs::write(PathBuf::from(env::var("OUT_DIR")?).join(name), postcard::to_stdvec(&sheet)?)?;
    }
    Ok(())
}
