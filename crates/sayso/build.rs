//! Links the program to start quickly, since loading it is most of a hook's time.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=hook.ld");
    println!("cargo::rerun-if-env-changed=SAYSO_PIE");
    let value = |key: &str| env::var(key).unwrap_or_default();
    let link = |argument: &str| println!("cargo::rustc-link-arg-bins={argument}");
    if value("CARGO_CFG_TARGET_OS") != "linux" || value("CARGO_CFG_TARGET_ENV") != "gnu" {
        return;
    }
    // The unwinder, in place of loading `libgcc_s`.
    link("-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");

    // Other linkers, and a user's own flags, may not agree with these.
    let is_usual = value("CARGO_CFG_TARGET_ARCH") == "x86_64"
        && value("RUSTC_LINKER").is_empty()
        && value("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if is_usual && value("PROFILE") == "release" {
        link(&format!("-T{}/hook.ld", value("CARGO_MANIFEST_DIR")));
        if value("SAYSO_PIE").is_empty() {
            link("-no-pie");
        }
    }
}
