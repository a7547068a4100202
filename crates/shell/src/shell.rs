//! The interpreter's memory, its limits, and the ways it records effects and doubts.

use std::cell::OnceCell;
use std::collections::HashSet;

use sayso_core::{DoubtKind, Effect, Op, hash};

use crate::disk::Overlay;
use crate::flow::{Frame, Pick};
use crate::git::GitMemory;
use crate::hole::{self, ANY, Holes};
use crate::scene::{Reading, Scene};
use crate::state::State;

/// Work is counted in steps, so that the same command always stops at the same point.
const BASE_STEPS: usize = 2_000_000;
const STEPS_PER_BYTE: usize = 20;
pub const COMMAND_STEPS: usize = 10;
pub const FILE_STEPS: usize = 20;
const STEPS_BETWEEN_CLOCK_CHECKS: usize = 4096;

pub struct Shell<'a> {
    pub scene: &'a Scene<'a>,
    pub state: State,
    pub frame: Frame,
    pub picks: Vec<Pick>,
    pub holes: Holes,
    pub overlay: Overlay,
    /// Paths that may have been deleted or moved away.
    pub removed: HashSet<String>,
    pub git: GitMemory,
    /// A runner may have cleaned away what can be made again.
    pub has_run_project: bool,
    /// Git, an archive or a hard link may have changed files that no write names.
    pub has_unnamed_writes: bool,
    /// Variables that were only tested so far.
    pub tested: Vec<String>,
    /// `set -x` prints even what is only tested.
    pub traces: bool,
    /// The variables whose setting was opaque.
    pub steering: Vec<String>,
    /// What the current command would read, if it is known to be anything.
    pub input: Option<String>,
    /// What has been printed since the nearest pipe or substitution began.
    pub output: String,
    /// Inside a project's own script, whose opaque parts are what `project.run` means.
    pub in_runner: bool,
    /// Inside a tool that puts the project's programs on the `PATH`.
    pub in_project_tools: bool,
    /// Expansions are only being tested, so no variable is exposed.
    pub is_testing: bool,
    pub has_downloaded: bool,
    /// Code that the parse cannot see was started, by a command that is not yet among the reading's launchers.
    pub runs_code: bool,
    /// How many simple commands the current one was started by.
    pub launch_depth: usize,
    /// How often a host has been reached, and a package installed.
    pub connects: usize,
    pub installs: usize,
    /// Whether every host that the current program has reached is this machine. `None` before the first.
    pub is_only_local: Option<bool>,
    pub zsh: bool,
    pub depth: usize,
    pub reading: Reading,
    recorded: HashSet<Effect>,
    steps_left: usize,
    text: &'a str,
    text_hash: OnceCell<String>,
}

impl<'a> Shell<'a> {
    pub fn new(scene: &'a Scene<'a>, text: &'a str) -> Self {
        Self {
            scene,
            state: State { cwd: vec![scene.cwd.to_owned()], ..State::default() },
            frame: Frame::default(),
            picks: Vec::new(),
            holes: Holes::default(),
            overlay: Overlay::default(),
            removed: HashSet::new(),
            git: GitMemory::default(),
            has_run_project: false,
            has_unnamed_writes: false,
            tested: Vec::new(),
            traces: false,
            steering: Vec::new(),
            input: None,
            output: String::new(),
            in_runner: false,
            in_project_tools: false,
            is_testing: false,
            has_downloaded: false,
            runs_code: false,
            launch_depth: 0,
            connects: 0,
            installs: 0,
            is_only_local: None,
            zsh: scene.zsh,
            depth: 0,
            reading: Reading::default(),
            recorded: HashSet::new(),
            steps_left: BASE_STEPS + STEPS_PER_BYTE * text.len(),
            text,
            text_hash: OnceCell::new(),
        }
    }

    pub fn is_blind(&self) -> bool {
        self.scene.machine.is_blind()
    }

    /// The whole command, as it was written.
    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn finish(mut self) -> Reading {
        self.reading.launchers.extend(self.runs_code.then(Vec::new));
        self.reading
    }

    pub fn record(&mut self, mut effect: Effect) {
        effect.by_runner = self.in_runner;
        if self.scene.follows_branch && effect.branch.is_none() {
            effect.branch = self.switched_branch();
        }
        self.connects += usize::from(effect.op == Op::Connect && !self.in_runner);
        self.installs += usize::from(effect.op == Op::Act && effect.target == "package.install");
        self.runs_code |= effect.runs_project() || effect.doubt_kind() == Some(DoubtKind::Opaque);
        if self.recorded.insert(effect.clone()) {
            self.reading.effects.push(effect);
        }
    }

    pub fn act(&mut self, name: &str) {
        // A row for posting to a dev server must not let data out to every allowed host.
        let name =
            if name == "http.write" && self.is_only_local == Some(true) { "http.write.local" } else { name };
        self.record(Effect::new(Op::Act, name));
    }

    /// Takes `steps` from the budget. Once it says no, the command asks, so callers may stop anywhere.
    pub fn spend(&mut self, steps: usize) -> bool {
        let before = self.steps_left;
        self.steps_left = before.saturating_sub(steps);
        let is_due = before / STEPS_BETWEEN_CLOCK_CHECKS != self.steps_left / STEPS_BETWEEN_CLOCK_CHECKS;
        if is_due && self.scene.machine.out_of_time() {
            self.steps_left = 0;
        }
        if self.steps_left == 0 && before > 0 {
            self.too_large("touches too many files, or repeats too much, to examine in time");
        }
        self.steps_left > 0
    }

    pub fn stop(&mut self) {
        self.steps_left = 0;
    }

    pub fn too_large(&mut self, why: &str) {
        self.record(Effect::new(Op::Run, "bash").doubted(DoubtKind::TooLarge, why));
    }

    pub fn unreadable(&mut self, why: &str) {
        self.record(Effect::new(Op::Run, "bash").doubted(DoubtKind::Unreadable, hole::show(why)));
    }

    /// A part that cannot be seen into. `name` is what a row would allow it by.
    pub fn opaque(&mut self, name: &str, why: &str) {
        if hole::has_holes(name) || name.contains(char::is_control) {
            self.opaque_inline(why);
        } else if !self.in_runner {
            self.record(Effect::new(Op::Run, name).doubted(DoubtKind::Opaque, hole::show(why)));
        }
    }

    /// An opaque part that has no name but the whole command's text.
    pub fn opaque_inline(&mut self, why: &str) {
        let name = format!("inline@{}", self.text_hash.get_or_init(|| hash::of_bytes(self.text.as_bytes())));
        self.opaque(&name, why);
    }

    pub fn print(&mut self, text: &str) {
        self.output.push_str(text);
    }

    pub fn print_unknown(&mut self) {
        self.output.push(ANY);
    }

    /// Runs `work` and takes what it prints.
    pub fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let outer = std::mem::take(&mut self.output);
        let result = work(self);
        (std::mem::replace(&mut self.output, outer), result)
    }

    /// Runs `work`, whose output may not happen or may repeat, and is thus unknown.
    pub fn printing_unsurely<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (printed, result) = self.capture(work);
        if !printed.is_empty() {
            self.print_unknown();
        }
        result
    }

    /// The working folder. Inside a simple command there is exactly one.
    pub fn cwd(&self) -> String {
        match self.state.cwd.as_slice() {
            [only] => only.clone(),
            _ => ANY.into(),
        }
    }
}
