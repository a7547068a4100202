//! Redirects: the files that they open, and where they send the streams.

use std::mem;

use sayso_syntax::ast::{Descriptor, Redirect, RedirectKind, Word};

use super::Failure;
use crate::disk::{Look, Put};
use crate::hole::{ANY, TOKEN, has_holes};
use crate::shell::Shell;

/// What a command's redirects did to its streams.
#[derive(Default)]
struct Streams {
    input: Option<String>,
    output_leaves: bool,
    /// Something else flows into the output.
    output_mixed: bool,
    files: Vec<String>,
    /// Each redirect that writes: the file and the way, if it takes the standard output.
    outputs: Vec<Option<(String, Put)>>,
}

impl Shell<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        work: impl FnOnce(&mut Self) -> Failure,
    ) -> Failure {
        if redirects.is_empty() {
            return work(self);
        }
        let mut streams = Streams::default();
        for redirect in redirects {
            self.redirect(redirect, &mut streams);
        }
        // A file that cannot be opened keeps the command from running.
        let unopened = (!streams.files.is_empty()).then(|| self.state.clone());
        let outer_input = streams.input.map(|input| self.input.replace(input));
        let output = match streams.outputs.as_slice() {
            [Some((file, put))] if !has_holes(file) => Some((self.locate(file, true), *put)),
            _ => None,
        };
        let had_downloaded = mem::take(&mut self.has_downloaded);
        let (printed, failure) = self.capture(work);
        if self.has_downloaded {
            streams.files.iter().for_each(|file| self.note_downloaded(file));
        }
        // `exec > file` prints nothing itself.
        if let Some(([path], put)) = output.as_ref().map(|(paths, put)| (paths.as_slice(), put))
            && !(printed.is_empty() || has_holes(&printed))
        {
            self.note_size(path, *put, printed.len() as u64);
        }
        self.has_downloaded |= had_downloaded;
        if let Some(outer_input) = outer_input {
            self.input = outer_input;
        }
        match (streams.output_leaves, streams.output_mixed) {
            (_, true) => self.print_unknown(),
            (false, false) => self.print(&printed),
            (true, false) => {}
        }
        match unopened {
            Some(unopened) => Some(unopened.join(failure.as_ref().unwrap_or(&self.state))),
            None => failure,
        }
    }

    fn redirect(&mut self, redirect: &Redirect, streams: &mut Streams) {
        let is = |number: u32| redirect.descriptor == Descriptor::Number(number);
        let is_default = redirect.descriptor == Descriptor::Default;
        if let Descriptor::Variable(name) = &redirect.descriptor {
            self.assign(name, TOKEN.into());
        }
        let input = match &redirect.kind {
            RedirectKind::Read(word) | RedirectKind::ReadWrite(word) => {
                if is(1) || is(2) {
                    self.opaque_inline("opens a file for reading in place of an output stream");
                }
                let mut content = ANY.into();
                for file in self.redirect_files(word, streams) {
                    self.read(&file, Look::Content);
                    if matches!(redirect.kind, RedirectKind::ReadWrite(_)) {
                        self.write(&file, Put::Replace);
                    }
                    content = self.content_of(&file);
                }
                content
            }
            RedirectKind::HereString(word) => self.expand_whole(word) + "\n",
            RedirectKind::HereDocument(body) => body.get().map_or(ANY.into(), |word| self.expand_whole(word)),
            RedirectKind::DuplicateInput(word) => {
                self.expand_whole(word);
                ANY.into()
            }
            RedirectKind::Write(word) | RedirectKind::Append(word) | RedirectKind::DuplicateOutput(word) => {
                streams.output_leaves |= is_default || is(1);
                let duplicates = matches!(redirect.kind, RedirectKind::DuplicateOutput(_));
                let put =
                    if matches!(redirect.kind, RedirectKind::Append(_)) { Put::Extend } else { Put::Replace };
                for file in self.redirect_files(word, streams) {
                    streams.outputs.push(((is_default || is(1)) && !duplicates).then(|| (file.clone(), put)));
                    if duplicates
                        && file.chars().all(|char| char.is_ascii_digit() || matches!(char, '-' | TOKEN))
                    {
                        streams.output_mixed |= (is_default || is(1)) && !matches!(file.as_str(), "2" | "-");
                        streams.output_mixed |= file == "1" && !streams.output_leaves;
                    } else {
                        streams.output_mixed |= file.starts_with("/dev/") && file != "/dev/null";
                        self.write(&file, put);
                    }
                }
                return;
            }
        };
        if is_default || is(0) {
            streams.input = Some(input);
        }
    }

    /// The files that a redirect names. A network address is connected to instead.
    fn redirect_files(&mut self, word: &Word, streams: &mut Streams) -> Vec<String> {
        if self.zsh && word.as_bare().is_some_and(|text| text.starts_with('!')) {
            self.opaque_inline("uses `>!`, which zsh reads differently");
        }
        let mut files = self.expand_words(std::slice::from_ref(word));
        files.retain(|file| {
            match file.strip_prefix("/dev/tcp/").or_else(|| file.strip_prefix("/dev/udp/")) {
                Some(address) => {
                    self.connect(&address.replacen('/', ":", 1), None);
                    false
                }
                None => true,
            }
        });
        let may_fail =
            |file: &&String| *file != "/dev/null" && !file.chars().all(|char| char.is_ascii_digit());
        streams.files.extend(files.iter().filter(may_fail).cloned());
        files
    }
}
