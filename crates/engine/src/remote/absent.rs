//! A machine that cannot be seen. Paths are only text, and nothing on this disk is looked at.

use std::time::Instant;

use sayso_core::machine::{Change, Copies, Files, Git, Kind, Node, Strays, Unknown};
use sayso_core::{Loss, Places, Request, path};

/// Stands for a home folder that the working folder does not reveal.
const SOME_HOME: &str = "/home/~";

pub struct Absent<'a> {
    pub places: &'a Places,
    pub cwd: &'a str,
    pub deadline: Instant,
}

/// The workspace is the working folder unless the request names its roots.
pub fn places_of(request: &Request) -> Places {
    let named =
        if request.workspace.is_empty() { std::slice::from_ref(&request.cwd) } else { &request.workspace };
    let mut roots: Vec<String> = named.iter().map(|root| path::absolute("/", root)).collect();
    let is_home = |folder: &&str| {
        *folder == "/root" || matches!(path::parent(folder), Some("/home" | "/Users" | "/var/home"))
    };
    let home =
        roots.iter().flat_map(|root| path::ancestors(root)).find(is_home).unwrap_or(SOME_HOME).to_owned();
    roots.retain(|root| !path::is_within(&home, root) && root != "/Users");

    Places {
        temporary: Places::TEMPORARY.map(str::to_owned).into(),
        sayso: [".local/state/sayso", ".config/sayso"].map(|folder| path::join(&home, folder)).into(),
        session: Places::session_of(request.session.as_deref()),
        home,
        roots,
    }
}

fn unseen<T>() -> Result<T, Unknown> {
    Err(Unknown("the service cannot see the repository".to_owned()))
}

impl Files for Absent<'_> {
    fn node(&self, file: &str) -> Option<Node> {
        let Places { roots, home, temporary, .. } = self.places;
        let mut known = roots.iter().chain([home]).chain(temporary).map(String::as_str).chain([self.cwd]);
        let is_repository =
            path::name(file) == ".git" && roots.iter().any(|root| path::parent(file) == Some(root));
        (is_repository || known.any(|folder| path::is_within(folder, file))).then_some(Node::Folder)
    }

    fn list(&self, _: &str) -> Result<Vec<(String, Kind)>, Unknown> {
        unseen()
    }

    fn text(&self, _: &str) -> Option<String> {
        None
    }

    fn digest(&self, _: &str) -> Option<String> {
        None
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| self.places.home.clone())
    }

    fn out_of_time(&self) -> bool {
        Instant::now() > self.deadline
    }

    fn is_blind(&self) -> bool {
        true
    }
}

impl Copies for Absent<'_> {
    fn is_regenerable(&self, _: &str) -> bool {
        false
    }

    fn looks_disposable(&self, _: &str) -> bool {
        false
    }

    fn loss(&self, file: &str, _: &str) -> Option<Loss> {
        Some(Loss {
            subject: file.to_owned(),
            why: "may be the only copy, which the service cannot see".to_owned(),
        })
    }
}

impl Git for Absent<'_> {
    fn changes(&self, _: &str, _: &[String]) -> Result<Vec<Change>, Unknown> {
        unseen()
    }

    fn strays(&self, _: &str, _: &[String], _: Strays) -> Result<Vec<String>, Unknown> {
        unseen()
    }

    fn tracked(&self, _: &str, _: &[String]) -> Result<Vec<String>, Unknown> {
        unseen()
    }

    fn files_of(&self, _: &str, _: &str) -> Result<Vec<String>, Unknown> {
        unseen()
    }

    fn is_revision(&self, _: &str, _: &str) -> bool {
        false
    }

    fn stash_count(&self, _: &str) -> Result<usize, Unknown> {
        unseen()
    }

    fn commits_only_on(&self, _: &str, _: &[String], _: Option<&str>) -> Result<usize, Unknown> {
        unseen()
    }

    fn branch(&self, _: &str) -> Option<String> {
        None
    }

    fn remote_urls(&self, _: &str, _: Option<&str>, _: bool) -> Vec<String> {
        Vec::new()
    }

    fn remotes(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
