//! What a sed or awk program touches besides its input and output.

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Access {
    Read(String),
    Write(String),
    Append(String),
    /// A command line handed to `sh -c`.
    Shell(String),
    /// An environment variable that is read, or `*` for all of them.
    Variable(String),
}

impl Access {
    fn is_standard_stream(&self) -> bool {
        match self {
            Self::Read(path) | Self::Write(path) | Self::Append(path) => {
                matches!(path.as_str(), "/dev/stdin" | "/dev/stdout" | "/dev/stderr")
            }
            Self::Shell(_) | Self::Variable(_) => false,
        }
    }
}

/// Drops repeats and the standard streams, and keeps the order.
pub(crate) fn distinct(mut accesses: Vec<Access>) -> Vec<Access> {
    let mut seen = std::collections::HashSet::new();
    accesses.retain(|access| !access.is_standard_stream() && seen.insert(access.clone()));
    accesses
}
