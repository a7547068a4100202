//! The answers on a system that has no twin and no confinement.

use std::io;

use crate::{Confinement, Powers, Report, Twin, Unavailable, Warden};

pub fn rehearse(_: &Twin<'_>) -> Result<Report, Unavailable> {
    Err(Unavailable {
        cause: "the twin needs Linux on x86-64 or ARM64".to_owned(),
        fix: "add the rows that verdicts suggest for the scripts that you trust",
    })
}

pub fn powers(_: bool) -> Powers {
    Powers::default()
}

pub fn confine(_: &Confinement<'_>, _: &dyn Warden) -> io::Result<i32> {
    Err(io::Error::other("confinement needs Linux on x86-64 or ARM64"))
}

pub fn is_open_for_writing(_: &str) -> bool {
    false
}
