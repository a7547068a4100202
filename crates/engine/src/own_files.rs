//! A program's use of its own installation, configuration and cache, which is part of running it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use sayso_catalog::{Entry, Reader};
use sayso_core::policy::covers_path;
use sayso_core::{Places, path};

/// What any program may read on its way up.
pub const RUNTIME: [&str; 14] = [
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/group",
    "/sys",
    "/proc/filesystems",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys",
    "/var/cache",
    "/var/lib/locales",
    "/run/systemd",
];
/// Under the home folder. Nothing in these is run by a shell, a service or git.
pub const CACHES: [&str; 25] = [
    ".cache/pip",
    ".cache/uv",
    ".cache/pypoetry",
    ".cache/matplotlib",
    ".cache/fontconfig",
    ".cache/black",
    ".cache/pylint",
    ".cache/go-build",
    ".cache/golangci-lint",
    ".config/go/telemetry",
    ".cache/node",
    ".cache/yarn",
    ".cache/pnpm",
    ".cache/deno",
    ".cache/ccache",
    ".cache/mise",
    ".npm/_logs",
    ".npm/_cacache",
    ".npm/_update-notifier-last-checked",
    ".cargo/.package-cache",
    ".cargo/.package-cache-mutate",
    ".cargo/.global-cache",
    ".cargo/.global-cache-journal",
    ".gradle/daemon",
    ".gradle/caches",
];
const TOOLCHAIN_VARIABLES: [&str; 7] =
    ["RUSTUP_HOME", "CARGO_HOME", "GOROOT", "JAVA_HOME", "NVM_DIR", "VIRTUAL_ENV", "CONDA_PREFIX"];

/// `by` holds the files that the process was started from.
pub fn is_own_read(file: &str, by: &[String], places: &Places) -> bool {
    let is_own_process = path::is_within(file, "/proc/self") && !file.ends_with("/environ");
    let mut installed = by.iter().filter(|program| !places.is_agents(program));
    is_own_process
        || RUNTIME.iter().any(|runtime| path::is_within(file, runtime))
        || is_cache(file, places)
        || installed.any(|program| {
            is_installed_with(file, program, places) || configures(file, path::name(program), places)
        })
}

pub fn is_cache(file: &str, places: &Places) -> bool {
    let is_bytecode = !places.is_agents(file)
        && (path::name(file) == "__pycache__" || (file.contains("/__pycache__/") && file.contains(".pyc")));
    is_bytecode
        || path::relative(file, &places.home)
            .is_some_and(|inside| CACHES.iter().any(|cache| path::is_within(inside, cache)))
}

/// Whether `folder` is only there to hold a cache, as `~/.cache` is.
pub fn leads_to_cache(folder: &str, places: &Places) -> bool {
    path::relative(folder, &places.home)
        .is_some_and(|inside| !inside.is_empty() && CACHES.iter().any(|cache| path::is_within(cache, inside)))
}

/// `PREFIX/lib` belongs to `PREFIX/bin/program`.
fn is_installed_with(file: &str, program: &str, places: &Places) -> bool {
    file == program
        || path::parent(program)
            .is_some_and(|folder| installed_with(folder, places).any(|part| path::is_within(file, &part)))
}

/// The folder above a `bin`, unless that is the home folder or as broad as `~/.local`.
pub fn prefix_of<'a>(bin: &'a str, places: &Places) -> Option<&'a str> {
    let is_own =
        |prefix: &&str| !path::is_within(&places.home, prefix) && path::parent(prefix) != Some(&places.home);
    path::parent(bin).filter(|_| path::name(bin) == "bin").filter(is_own)
}

pub fn installed_with<'a>(bin: &'a str, places: &Places) -> impl Iterator<Item = String> + use<'a> {
    prefix_of(bin, places).into_iter().flat_map(|prefix| {
        ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"].map(|part| path::join(prefix, part))
    })
}

fn configures(file: &str, program: &str, places: &Places) -> bool {
    entry_of(program).is_some_and(|entry| {
        settings_of(program, &entry).iter().chain(&entry.keeps).any(|own| covers_path(own, file, places))
    })
}

/// Patterns for the files that configure a program.
pub fn settings_of(program: &str, entry: &Entry) -> Vec<String> {
    // These read whatever their script or command line says.
    let obeys =
        matches!(entry.reader, Some(Reader::Shell | Reader::Interpreter | Reader::Perl | Reader::Env))
            || matches!(program, "ssh" | "aws");
    let usual = [format!("~/.{program}rc"), format!("~/.{program}"), format!("~/.config/{program}")];
    usual.into_iter().filter(|_| !obeys).chain(entry.reads_own.iter().cloned()).collect()
}

/// Git's helpers are named `git-*`.
fn entry_of(program: &str) -> Option<Entry> {
    sayso_catalog::built_in(if program.starts_with("git-") { "git" } else { program })
}

/// Whether a write is a process's to itself, to a cache, or to the state that its program keeps.
pub fn is_own_write(file: &str, by: &[String], places: &Places) -> bool {
    let entries = by
        .iter()
        .filter(|program| !places.is_agents(program))
        .filter_map(|program| entry_of(path::name(program)));
    let mut kept = entries.flat_map(|entry| entry.keeps);
    path::is_within(file, "/proc/self")
        || is_cache(file, places)
        || (!places.is_agents(file) && kept.any(|own| covers_path(&own, file, places)))
}

/// The version managers and toolchains that Sayso's environment points to, wherever they are installed.
pub fn toolchains(places: &Places) -> Vec<String> {
    let search_path = std::env::var("PATH").unwrap_or_default();
    let managers = search_path
        .split(':')
        .filter(|folder| path::name(folder) == "shims")
        .filter_map(path::parent)
        .map(str::to_owned);
    let named = TOOLCHAIN_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
    let folders = managers
        .chain(named)
        .filter(|folder| folder.starts_with('/'))
        .map(|folder| crate::resolved(folder.as_ref()));
    folders.filter(|folder| !path::is_within(&places.home, folder)).collect()
}

/// Folders that hold other people's code, or what a build made of it.
pub const DEPENDENCIES: [&str; 6] =
    ["node_modules", "site-packages", "dist-packages", ".venv", "target", "__pycache__"];

pub fn is_dependency(file: &str, places: &Places) -> bool {
    let inside =
        places.roots.iter().chain([&places.home]).find_map(|root| path::relative(file, root)).unwrap_or(file);
    inside.split('/').any(|name| DEPENDENCIES.contains(&name))
}

/// Whether a file is another account's and cannot be opened, as `/etc/shadow` is, which the C library tries by habit.
pub fn is_closed_to_this_user(file: &str) -> bool {
    let Ok(found) = fs::metadata(file) else { return false };
    let is_strangers = fs::metadata("/proc/self").is_ok_and(|own| own.uid() != 0 && own.uid() != found.uid());
    // Opening a pipe would wait for its writer.
    is_strangers && (found.is_file() || found.is_dir()) && fs::File::open(file).is_err()
}
