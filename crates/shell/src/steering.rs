//! Variables that change what a program runs, writes or reaches.
//!
//! They are judged when set, because an agent's shell can keep them for later commands.

use sayso_core::{path, wildcard};

use crate::disk::{Look, Put};
use crate::hole::{self, UNSET};
use crate::shell::Shell;

#[derive(Clone, Copy)]
enum Steers {
    Nothing,
    /// The value is run as a command.
    Command,
    /// The value is a compiler or the like.
    Program,
    Listens,
    /// A database, which tests and servers are expected to use while it is local.
    Database,
    Writes,
    Reads,
    Reaches,
    /// Flags for a tool, harmless while they name no file or program.
    Flags,
    Anything,
}

/// The first group with a matching name counts.
const GROUPS: [(Steers, &str); 10] = [
    (Steers::Program, "CC CXX CPP LD AR"),
    (Steers::Listens, "HOST"),
    (Steers::Database, "*DATABASE_URL"),
    (
        Steers::Nothing,
        "GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_MERGE_AUTOEDIT GIT_CONFIG_NOSYSTEM \
         GIT_LFS_SKIP_SMUDGE GIT_CURL_VERBOSE GIT_FLUSH NO_PROXY no_proxy",
    ),
    (
        Steers::Command,
        "PAGER *_PAGER MANPAGER EDITOR *_EDITOR VISUAL BROWSER GIT_EXTERNAL_DIFF *_ASKPASS PROMPT_COMMAND",
    ),
    (
        Steers::Writes,
        "TMPDIR GOCACHE GOMODCACHE GOTMPDIR GOBIN GOCOVERDIR GOPATH CARGO_*TARGET_DIR GRADLE_USER_HOME UV_PROJECT_ENVIRONMENT \
         BUILD_PATH *_CACHE_DIR GOLANGCI_LINT_CACHE XDG_CACHE_HOME \
         PYTHONPYCACHEPREFIX COVERAGE_FILE HISTFILE SSLKEYLOGFILE DESTDIR PGDATA npm_config_cache",
    ),
    (Steers::Reads, "KUBECONFIG SSL_CERT_FILE"),
    (
        Steers::Reaches,
        "*_PROXY *_proxy DOCKER_HOST GH_HOST PGHOST MYSQL_HOST *_INDEX_URL UV_*INDEX GOPROXY \
          *_config_registry *_CONFIG_REGISTRY AWS_ENDPOINT_URL*",
    ),
    (
        Steers::Flags,
        "*NODE_OPTIONS *_node_options *RUSTFLAGS RUSTDOCFLAGS GOFLAGS PYTEST_ADDOPTS CFLAGS CXXFLAGS LDFLAGS CPPFLAGS MAKEFLAGS JAVA_OPTS \
         JAVA_TOOL_OPTIONS _JAVA_OPTIONS MAVEN_OPTS GRADLE_OPTS",
    ),
    (
        Steers::Anything,
        "LD_* DYLD_* GIT_* BASH_ENV BASH_FUNC_* BASH_CMDS BASH_ALIASES BASHOPTS SHELLOPTS SHELL ZDOTDIR PS0 PS1 PS4 CDPATH \
         EXECIGNORE POSIXLY_CORRECT GCONV_PATH LESSOPEN LESSCLOSE TAR_OPTIONS TAPE GREP_OPTIONS GZIP XZ_OPT ZIPOPT UNZIP \
         RIPGREP_CONFIG_PATH CURL_HOME WGETRC RSYNC_RSH RSYNC_CONNECT_PROG AWKPATH AWKLIBPATH PERL5OPT PERL5DB RUBYOPT \
         PYTHONSTARTUP PYTHONHOME PYTHONINSPECT *RUSTC *RUSTDOC *RUSTC_*WRAPPER CARGO_*_RUNNER CARGO_*_LINKER CARGO_ALIAS_* CARGO_HOME \
         XDG_CONFIG_HOME XDG_STATE_HOME *_config_script_shell *_CONFIG_SCRIPT_SHELL MAKEFILES SAYSO_* CLAUDE_CONFIG_DIR \
         CODEX_HOME GEMINI_CLI_* OPENCODE_* COPILOT_HOME",
    ),
];

/// Flags that load or run what their value names.
const LOADING_FLAGS: [&str; 10] =
    ["require", "import", "loader", "exec", "linker", "agent", "plugin", "eval", "wrapper", "inspect"];

impl Shell<'_> {
    pub fn steer(&mut self, name: &str, value: &str) {
        let inert = matches!(value, "" | "/dev/null") || value.contains(UNSET);
        match name {
            "PATH" => return self.steer_path(value),
            "GLOBIGNORE" => return self.state.wide_globs = true,
            "HOME" if value != self.scene.places.home => {
                return self.opaque_inline("sets HOME, so programs take their configuration from elsewhere");
            }
            "path" | "cdpath" | "fpath" if self.zsh => {
                return self.opaque_inline("sets a variable that zsh ties to a search path");
            }
            _ if inert || !name.contains(|char: char| char.is_ascii_uppercase() || char == '_') => return,
            _ => {}
        }
        let group =
            GROUPS.iter().find(|(_, names)| names.split(' ').any(|pattern| wildcard::matches(pattern, name)));
        match group.map_or(Steers::Nothing, |(steers, _)| *steers) {
            Steers::Nothing => {}
            Steers::Command => self.run_hook(value),
            Steers::Writes => {
                self.write(value, if name.ends_with("FILE") { Put::Replace } else { Put::Folder })
            }
            Steers::Reads => self.read(value, Look::Names),
            Steers::Reaches if matches!(value, "off" | "direct") => {}
            Steers::Reaches => {
                value.split(',').filter(|host| *host != "direct").for_each(|host| self.connect(host, None))
            }
            Steers::Program if self.is_toolchain(value) || value == "ar" => {}
            Steers::Program => self.run_hook(value),
            Steers::Listens if value == "0.0.0.0" => self.listen(value),
            Steers::Database
                if value.contains("://")
                    && !["sqlite", "localhost", "127.0.0.1"].iter().any(|local| value.contains(local)) =>
            {
                self.connect(value, None)
            }
            Steers::Listens | Steers::Database => {}
            Steers::Flags if is_plain_flags(value) => {}
            Steers::Flags | Steers::Anything => {
                self.opaque_inline(&format!("sets {name}, which changes what programs run"))
            }
        }
    }

    /// Runs a command that a program would call with arguments of its own.
    pub fn run_hook(&mut self, command: &str) {
        if !matches!(command.trim(), "" | "cat" | "less" | "more" | "true" | "false" | ":") {
            self.capture(|shell| shell.child_shell(|shell| shell.run_text(command)));
            self.opaque_inline(&format!("has a program call `{command}`"));
        }
    }

    /// A folder that the agent can write to may stand in for any program.
    fn steer_path(&mut self, value: &str) {
        let inherited = self.scene.machine.variable("PATH").unwrap_or_default();
        for folder in value.split(':').filter(|folder| !inherited.split(':').any(|known| known == *folder)) {
            let is_open = hole::has_holes(folder) || {
                let resolved = self.locate(&path::absolute(&self.cwd(), folder), true);
                resolved
                    .iter()
                    .any(|folder| self.scene.places.is_agents(folder) && !self.is_project_tools(folder))
            };
            if is_open {
                self.opaque_inline(&format!("puts `{folder}` on the PATH, which changes what programs run"));
            }
        }
    }
}

fn is_plain_flags(value: &str) -> bool {
    let is_plain = |char: char| char.is_ascii_alphanumeric() || " -_=,+:".contains(char);
    value.chars().all(is_plain)
        && !LOADING_FLAGS.iter().any(|flag| value.contains(flag))
        && !value.split(' ').any(|word| word == "-r")
}
