//! A program's use of its own installation, configuration and cache, which is part of running it.

use sayso_core::{Places, path};

/// What any program may read on its way up.
const RUNTIME: [&str; 14] = [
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
const CACHES: [&str; 25] = [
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
/// Programs, and their files under the home folder that are not named after them.
const CONFIGURATION: [(&str, &str); 8] = [
    ("git", ".gitconfig .gitignore .gitignore_global .gitattributes"),
    ("npm npx pnpm yarn", ".npmrc .yarnrc .yarnrc.yml .npm"),
    ("pip pip3", ".pip .config/pip"),
    ("curl wget", ".netrc"),
    ("mvn", ".m2"),
    ("zsh", ".zshenv"),
    ("mise asdf", ".tool-versions"),
    ("gcloud", ".config/gcloud"),
];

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
    let prefix = path::parent(program).filter(|folder| path::name(folder) == "bin").and_then(path::parent);
    let is_own =
        |prefix: &&str| !path::is_within(&places.home, prefix) && path::parent(prefix) != Some(&places.home);
    file == program
        || prefix.filter(is_own).is_some_and(|prefix| {
            ["lib", "lib64", "libexec", "include", "pyvenv.cfg"]
                .iter()
                .any(|part| path::is_within(file, &path::join(prefix, part)))
        })
}

fn configures(file: &str, program: &str, places: &Places) -> bool {
    let Some(inside) = path::relative(file, &places.home) else { return false };
    // A shell or an interpreter reads whatever its script says, and so do these.
    let obeys = ["sh", "bash", "dash", "zsh", "node", "perl", "ruby", "env", "ssh", "aws"].contains(&program)
        || program.starts_with("python");
    let usual = [format!(".{program}rc"), format!(".{program}"), format!(".config/{program}")];
    let listed = CONFIGURATION
        .iter()
        .filter(|(programs, _)| programs.split(' ').any(|name| name == program))
        .flat_map(|(_, files)| files.split(' '));
    usual.iter().map(String::as_str).filter(|_| !obeys).chain(listed).any(|own| path::is_within(inside, own))
}
