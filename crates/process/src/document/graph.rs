//! How the steps fit together.

use std::collections::{HashMap, HashSet};

use super::reader::Reader;
use super::step::{Branch, Kind, Link, Path, Person, Step};
use super::{Document, JOIN};

fn targets<'a>(links: impl Iterator<Item = &'a Link>) -> Vec<&'a str> {
    links.map(|link| link.to.as_str()).collect()
}

impl Reader {
    /// Fills in each default `next` and each step's branch, and checks the whole.
    pub fn connect(&mut self, document: &mut Document) {
        let below = Vec::from_iter(document.steps.iter().skip(1).map(|step| step.id.clone()));
        for (position, step) in document.steps.iter_mut().enumerate() {
            if *document.positions.entry(step.id.clone()).or_insert(position) != position
                && !step.id.is_empty()
            {
                self.fault(step.line, format!("the id `{}` is repeated", step.id));
            }
            match below.get(position) {
                _ if step.has_next_key || step.is(Kind::Finish) => {}
                Some(below) => step.next.push(Link { to: below.clone(), when: None, line: step.line }),
                None if step.kind.is_some() => {
                    self.fault(step.line, "the last step is no `finish`, and has no `next`")
                }
                None => {}
            }
        }
        let mut branches = self.branches(document);
        document.steps.iter_mut().for_each(|step| step.branch = branches.remove(&step.id));
        for step in &document.steps {
            self.links(document, step);
            if let Some(Person::Path(path)) = &step.person {
                self.declared(document, path, "person");
            }
            step.until.iter().for_each(|path| self.declared(document, path, "datetime"));
        }
        self.reach(document);
        self.cycles(document);
    }

    fn branches(&mut self, document: &Document) -> HashMap<String, Branch> {
        let mut branches = HashMap::new();
        for fork in &document.steps {
            let mut entered = HashSet::new();
            for link in &fork.entries {
                let Some(entry) = document.step(&link.to) else { continue };
                if !entered.insert(&link.to) || branches.contains_key(&entry.id) {
                    self.fault(
                        link.line,
                        format!("`{}` lies in a branch already, and branches share no steps", link.to),
                    );
                    continue;
                }
                // What strays from a branch is told once, where it strays.
                let is_free = |id: &&str| {
                    let is_inner = document
                        .step(id)
                        .is_some_and(|step| !step.is(Kind::Finish) && !step.is(Kind::Parallel));
                    is_inner
                        && !branches.contains_key(*id)
                        && !fork.entries.iter().chain(&fork.next).any(|link| link.to == *id)
                };
                let onward = |step| {
                    targets(Step::forward(step).filter(|_| step.has_next_key))
                        .into_iter()
                        .filter(is_free)
                        .collect()
                };
                let (members, branch) = (
                    document.reached(entry, onward),
                    Branch { fork: fork.id.clone(), entry: entry.id.clone() },
                );
                branches.extend(members.into_iter().map(|id| (id.to_owned(), branch.clone())));
            }
        }
        branches
    }

    fn links(&mut self, document: &Document, step: &Step) {
        let is_parallel = document.is_parallel();
        match &step.branch {
            _ if is_parallel && step.id == JOIN => {
                self.fault(step.line, "no step may be called `join` in a process with `parallel`")
            }
            Some(_) if step.is(Kind::Finish) || step.is(Kind::Parallel) => {
                return self.fault(step.line, format!("a branch cannot hold a `{}` step", step.kind_name()));
            }
            Some(_) if !step.has_next_key => {
                return self.fault(
                    step.line,
                    "a step in a branch must state its `next`, which is `join` for the last",
                );
            }
            _ => {}
        }
        let forward = step.forward().map(|link| (link, true));
        for (Link { to, line, .. }, may_join) in
            forward.chain(step.on_reject.iter().map(|link| (link, false)))
        {
            let fault = match document.step(to) {
                _ if to == JOIN && may_join && step.branch.is_some() => continue,
                None if to == JOIN => {
                    "`join` is only the `next` or `on_timeout` of a step in a branch".to_owned()
                }
                None => format!("there is no step `{to}`"),
                Some(target) if target.branch == step.branch => continue,
                Some(_) if step.branch.is_some() => {
                    format!("`{to}` lies outside this step's branch, which may lead only to `join`")
                }
                Some(_) => format!(
                    "`{to}` lies in a branch, which only its `parallel` list may enter; give this step another way on"
                ),
            };
            self.fault(*line, fault);
        }
        for Link { to, line, .. } in step.entries.iter().filter(|entry| document.step(&entry.to).is_none()) {
            self.fault(*line, format!("there is no step `{to}`"));
        }
    }

    fn declared(&mut self, document: &Document, Path { text, line, step, field }: &Path, kind: &str) {
        let fields = step.as_ref().map_or(Some(&document.inputs), |id| Some(&document.step(id)?.output));
        match fields.and_then(|fields| fields.get(field)) {
            None => self.fault(*line, format!("`{text}` is not declared")),
            Some(field) if field.kind == kind || field.kind.is_empty() => {}
            Some(field) => {
                self.fault(*line, format!("`{text}` has the type {}, and must have {kind}", field.kind))
            }
        }
    }

    fn reach(&mut self, document: &Document) {
        let Some(first) = document.steps.first() else { return };
        if first.branch.is_some() {
            self.fault(first.line, "the first step cannot lie in a branch");
        }
        let reached = document
            .reached(first, |step| targets(step.forward().chain(&step.on_reject).chain(&step.entries)));
        for step in
            document.steps.iter().filter(|step| !reached.contains(step.id.as_str()) && !step.id.is_empty())
        {
            self.fault(step.line, format!("`{}` cannot be reached from the first step", step.id));
        }
    }

    fn cycles(&mut self, document: &Document) {
        // A step that shares its id has been told already, and would seem to lead to itself.
        let is_single = |step: &&Step| document.steps.iter().filter(|other| other.id == step.id).count() == 1;
        let mut is_left = HashMap::from_iter(
            document.steps.iter().filter(|step| !is_single(step)).map(|step| (step.id.as_str(), true)),
        );
        for step in &document.steps {
            self.walk(document, step, &mut is_left);
        }
    }

    fn walk<'a>(&mut self, document: &'a Document, step: &'a Step, is_left: &mut HashMap<&'a str, bool>) {
        if is_left.contains_key(step.id.as_str()) {
            return;
        }
        is_left.insert(&step.id, false);
        for link in step.forward() {
            if is_left.get(link.to.as_str()) == Some(&false) {
                self.fault(
                    link.line,
                    format!(
                        "going from `{}` to `{}` makes a cycle, and only `on_reject` may loop",
                        step.id, link.to
                    ),
                );
            }
            document.step(&link.to).into_iter().for_each(|next| self.walk(document, next, is_left));
        }
        is_left.insert(&step.id, true);
    }
}
