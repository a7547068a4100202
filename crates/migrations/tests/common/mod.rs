use sayso_core::change::{Change, Finding, Snapshot, Text, Touched};
use sayso_migrations::{Records, Schema, read};

pub struct Files {
    paths: Vec<String>,
    texts: Vec<Text>,
}

impl Files {
    pub fn new(files: &[(&str, &str)], is_whole: bool) -> Self {
        let paths = files.iter().map(|(path, _)| path.to_string()).collect();
        Self {
            paths,
            texts: files.iter().map(|(_, text)| Text { content: text.to_string(), is_whole }).collect(),
        }
    }
}

impl Snapshot for Files {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<Text> {
        let (_, text) = self.paths.iter().zip(&self.texts).find(|(known, _)| *known == path)?;
        Some(text.clone()).filter(|text| !text.content.contains('\0'))
    }
}

/// The facts of a change that writes the files `new` over `old`.
pub fn change(old: &[(&str, &str)], new: &[(&str, &str)], is_whole: bool) -> Schema {
    let was = |path: &str| old.iter().any(|(known, _)| *known == path).then(|| path.to_owned());
    let files: Vec<_> =
        new.iter().map(|(path, _)| Touched { old: was(path), new: Some(path.to_string()) }).collect();
    let (base, head) = (Files::new(old, is_whole), Files::new(&[new, old].concat(), is_whole));
    read(Change { base: &base, head: &head, files: &files }, &["*_SECRET".into(), "users.bio".into()])
}

pub fn whats(findings: &[Finding]) -> String {
    findings.iter().map(|finding| finding.what.as_str()).collect::<Vec<_>>().join("; ")
}

/// The facts on one line: the losses, the personal columns and the rows, parted by `|`.
pub fn line(schema: &Schema) -> String {
    let rows = match schema.records {
        Records::Exactly(count) => count.to_string(),
        Records::Unknown(_) => "?".into(),
    };
    let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
    format!("{} | {} | {rows}", or_dash(whats(&schema.losses)), or_dash(whats(&schema.personal)))
}
