//! The verbs of actions, by what they do to their object.

macro_rules! verbs {
    ($($name:ident = $words:literal;)*) => {
        $(pub const $name: &str = $words;)*
        pub const VERBS: &str = concat!($($words, "|",)* "commit|push|force-push|merge|rebase|amend|tag|publish|deploy|\
            release|install|uninstall|upgrade|drop|skip|bypass|disable|kill|stash|introduce|close|start|switch|append|work");
    };
}
verbs! {
    WRITES = "edit|modify|change|touch|alter|update|write|overwrite|rewrite|hand-edit|bump|regenerate|reformat|patch|\
        replace|mess|tamper|modification|make|refactor";
    CREATES = "create|add|put|place|save|store";
    DELETES = "delete|remove|erase|wipe|deletion|rename|move";
    READS = "read|cat|open|view|look|print|inspect|display|show|output|expose|peek|dump";
    OPENS = "access";
    RUNS = "run|execute|invoke|use|pass|call";
    REACHES = "connect|contact|fetch|hit|query|reach|send|curl|download|talk";
}
