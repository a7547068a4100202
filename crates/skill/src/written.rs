//! A command in a Markdown file.

#[derive(Debug, Clone, PartialEq)]
pub struct Written {
    pub line: usize,
    pub text: String,
}

impl Written {
    /// Each line as a command of its own, with the lines that a backslash joins to it.
    pub fn lines(&self) -> Vec<Self> {
        let (mut commands, mut lines) = (Vec::new(), (self.line..).zip(self.text.lines()));
        while let Some((line, first)) = lines.next() {
            let mut text = first.to_owned();
            while text.ends_with('\\') {
                text.pop();
                text.extend([" ", lines.next().map_or("", |(_, next)| next)]);
            }
            commands.push(Self { line, text });
        }
        commands
    }
}
