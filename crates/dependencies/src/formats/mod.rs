//! The files that list dependencies, and the reader for each.

mod cargo;
pub mod go;
mod json_lines;
mod npm;
mod npm_locks;
mod pnpm;
mod pyproject;
pub mod requirements;
pub mod toml_lines;
mod toml_locks;
mod tree;
mod yarn;

use crate::layout;
use crate::listing::Listing;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ecosystem {
    Cargo,
    Npm,
    Python,
    Go,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    CargoToml,
    CargoLock,
    PackageJson,
    PackageLock,
    YarnLock,
    PnpmLock,
    PnpmWorkspace,
    Requirements,
    Setup,
    Pyproject,
    Pipfile,
    PipfileLock,
    PythonLock,
    GoMod,
}

#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("is binary or too large to read")]
    NoText,
    #[error("is not valid {0}: {1}")]
    Syntax(&'static str, String),
    #[error("has a line that is not understood: line {0}")]
    Line(usize),
    #[error("is a kind of lock file that Sayso does not read")]
    Foreign,
}

const FOREIGN_LOCKS: &[&str] = &[
    ".terraform.lock.hcl",
    "Cartfile.resolved",
    "Chart.lock",
    "Gemfile.lock",
    "Gopkg.lock",
    "MODULE.bazel.lock",
    "Package.resolved",
    "Podfile.lock",
    "bun.lock",
    "bun.lockb",
    "cabal.project.freeze",
    "composer.lock",
    "conan.lock",
    "conda-lock.yml",
    "deno.lock",
    "flake.lock",
    "gems.locked",
    "glide.lock",
    "gradle.lockfile",
    "mix.lock",
    "packages.lock.json",
    "paket.lock",
    "pixi.lock",
    "pubspec.lock",
    "renv.lock",
    "stack.yaml.lock",
];

/// Whether a package manager writes this file, in any ecosystem.
pub fn is_lock_file(path: &str) -> bool {
    Format::of(path).is_some_and(|format| format.is_lock() || path.ends_with(".lock"))
        || is_foreign_lock(path)
        || matches!(layout::file_name(path), "go.sum" | "go.work.sum")
}

pub fn is_foreign_lock(path: &str) -> bool {
    FOREIGN_LOCKS.contains(&layout::file_name(path))
}

impl Ecosystem {
    pub const ALL: [Self; 4] = [Self::Cargo, Self::Npm, Self::Python, Self::Go];

    pub fn of_source(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "rs" => Some(Self::Cargo),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::Npm),
            "py" | "pyi" => Some(Self::Python),
            "go" => Some(Self::Go),
            _ => None,
        }
    }
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        Some(match layout::file_name(path) {
            "Cargo.toml" => Self::CargoToml,
            "Cargo.lock" => Self::CargoLock,
            "package.json" => Self::PackageJson,
            "package-lock.json" | "npm-shrinkwrap.json" => Self::PackageLock,
            "yarn.lock" => Self::YarnLock,
            "pnpm-lock.yaml" => Self::PnpmLock,
            "pnpm-workspace.yaml" => Self::PnpmWorkspace,
            "setup.py" | "setup.cfg" => Self::Setup,
            "pyproject.toml" => Self::Pyproject,
            "Pipfile" => Self::Pipfile,
            "Pipfile.lock" => Self::PipfileLock,
            "poetry.lock" | "uv.lock" | "pdm.lock" | "pylock.toml" => Self::PythonLock,
            "go.mod" => Self::GoMod,
            _ if requirements::is_named(path) => Self::Requirements,
            _ => return None,
        })
    }

    pub fn ecosystem(self) -> Ecosystem {
        match self {
            Self::CargoToml | Self::CargoLock => Ecosystem::Cargo,
            Self::PackageJson | Self::PackageLock | Self::YarnLock => Ecosystem::Npm,
            Self::PnpmLock | Self::PnpmWorkspace => Ecosystem::Npm,
            Self::Requirements | Self::Setup | Self::Pyproject => Ecosystem::Python,
            Self::Pipfile | Self::PipfileLock | Self::PythonLock => Ecosystem::Python,
            Self::GoMod => Ecosystem::Go,
        }
    }

    pub fn is_lock(self) -> bool {
        use Format::*;
        matches!(self, CargoLock | PackageLock | YarnLock | PnpmLock | PipfileLock | PythonLock)
    }

    /// The name that all of a package's majors share.
    pub fn family(self, name: &str) -> &str {
        if self == Self::GoMod { go::family(name) } else { name }
    }

    pub fn parse(self, text: &str) -> Result<Listing, Unread> {
        Ok(match self {
            Self::CargoToml => cargo::manifest(&tree::toml(text)?),
            Self::CargoLock | Self::PythonLock => toml_locks::parse(self, &tree::toml(text)?),
            Self::PackageJson => npm::manifest(&tree::json(text)?),
            Self::PackageLock => npm_locks::parse(&tree::json(text)?),
            Self::PnpmLock => pnpm::lock(text)?,
            Self::PnpmWorkspace => npm::workspace(&tree::yaml(text)?),
            Self::Pyproject => pyproject::manifest(&tree::toml(text)?),
            Self::Pipfile => pyproject::pipfile(&tree::toml(text)?),
            Self::PipfileLock => pyproject::pipfile(&tree::json(text)?),
            Self::YarnLock | Self::Requirements | Self::GoMod | Self::Setup => {
                let is_understood = match self {
                    Self::YarnLock => yarn::is_understood,
                    Self::Requirements => requirements::is_understood,
                    Self::GoMod => go::is_understood,
                    _ => |_: &str| true,
                };
                match text.lines().position(|line| !is_understood(line)) {
                    Some(at) => return Err(Unread::Line(at + 1)),
                    None => self.scan(text),
                }
            }
        })
    }

    /// Reads what it can from lines that need not make a valid file.
    pub fn scan(self, text: &str) -> Listing {
        match self {
            Self::CargoToml | Self::Pyproject | Self::Pipfile => toml_lines::scan(self, text),
            Self::CargoLock | Self::PythonLock => toml_locks::scan(self, text),
            Self::PackageJson => json_lines::manifest(text),
            Self::PackageLock | Self::PipfileLock => json_lines::lock(self, text),
            Self::YarnLock => yarn::scan(text),
            Self::PnpmLock => pnpm::scan_lock(text),
            Self::PnpmWorkspace => pnpm::scan_workspace(text),
            Self::Requirements => requirements::scan(text),
            Self::Setup => requirements::scan_setup(text),
            Self::GoMod => go::scan(text),
        }
    }
}
