//! What a manifest or lock file says, whatever its format.

/// Stands for a name that lies outside the lines of a patch.
pub const UNNAMED: &str = "a package";

#[derive(Debug, Default)]
pub struct Listing {
    /// The package that a manifest describes.
    pub name: Option<String>,
    pub own_licences: Vec<String>,
    pub entries: Vec<Entry>,
    /// A lock file's packages, each with an expression.
    pub locked_licences: Vec<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    pub name: String,
    /// A version or a range. Empty if none is stated.
    pub version: String,
    pub origin: Origin,
    /// Tells apart one package's entries in one file, such as by table. Empty if unknown.
    pub slot: String,
    pub role: Role,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Origin {
    #[default]
    Registry,
    /// A repository or an archive, without its revision.
    Url(String),
    /// From the manifest's directory.
    Path(String),
    /// The workspace's package of this name.
    Member,
    /// Whatever the workspace's root has in this slot.
    Inherited(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Shipped,
    Dev,
    /// Offered for members to inherit.
    Shared,
    /// Takes the place of a dependency that may be declared elsewhere.
    Override,
}

impl Entry {
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.to_owned(), version: version.trim().to_owned(), ..Self::default() }
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub fn placed(self, slot: &str, role: Role) -> Self {
        Self { slot: slot.to_owned(), role, ..self }
    }

    /// Takes it from `url`. A tag such as `v2.1` there stands in for a missing version.
    pub fn with_url(mut self, url: &str) -> Self {
        let url = url.split("#egg=").next().unwrap_or(url);
        let url = url.split("#subdirectory=").next().unwrap_or(url);
        let path_starts = url.rfind('/').unwrap_or(0);
        let cut = url.find(['#', '?']).or_else(|| url.rfind('@').filter(|at| *at > path_starts));
        let (place, revision) = url.split_at(cut.unwrap_or(url.len()));
        let tag = revision.rsplit(['#', '@', '=', ':']).next().unwrap_or_default().trim_start_matches('v');
        let is_version = tag.contains('.') && tag.starts_with(|c: char| c.is_ascii_digit() || c == '^');
        if self.version.is_empty() && is_version {
            tag.clone_into(&mut self.version);
        }
        // The same repository is spelt with and without a scheme, a user and `.git`.
        let place = place.split_once("://").map_or(place, |(_, rest)| rest);
        let place =
            place.split_once('@').filter(|(user, _)| !user.contains('/')).map_or(place, |(_, rest)| rest);
        let place =
            place.replace("codeload.", "").replace("github:", "github.com/").replace(".com:", ".com/");
        let place = place.split("/tar.gz/").next().unwrap_or_default();
        self.with_origin(Origin::Url(place.trim_end_matches('/').trim_end_matches(".git").to_owned()))
    }

    pub fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Path(_) | Origin::Member)
    }
}
