//! The syntax tree of a bash script. It keeps what decides a script's effects and drops the rest.

use std::cell::OnceCell;
use std::rc::Rc;

/// Chains separated by `;`, `&` or newlines.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Script {
    pub chains: Vec<Chain>,
}

/// Pipelines joined by `&&` and `||`.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Connector {
    And,
    Or,
}

/// Commands joined by `|` or `|&`. A leading `time` is dropped.
#[derive(Debug, Clone, PartialEq)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CommandKind {
    /// After `declare`, `export`, `local` and their like, `a=(1 2)` is the word `a=` plus [`Part::Array`].
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(Script),
    Group(Script),
    /// Each branch is a condition and its body.
    If {
        branches: Vec<(Script, Script)>,
        otherwise: Option<Script>,
    },
    /// `while` and `until`.
    While {
        until: bool,
        condition: Script,
        body: Script,
    },
    /// `for` and `select`. With no `in`, `words` is `None`.
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: Script,
    },
    /// `for ((header))`, with all three clauses in one word.
    ArithmeticFor {
        header: Word,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// `[[ ... ]]`: operands and operators in order, each operator as a bare word.
    Test(Vec<Word>),
    /// `(( ... ))`.
    Arithmetic(Word),
    Coproc(Box<Command>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Script,
    /// Ended by `;&` or `;;&`, so a later arm may run as well.
    pub falls_through: bool,
}

/// `name=value`, `name+=value` or `name[index]=value`. An array's value is one [`Part::Array`].
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Word,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Redirect {
    pub descriptor: Descriptor,
    pub kind: RedirectKind,
}

/// What stands before a redirect's operator.
#[derive(Debug, Clone, PartialEq)]
pub enum Descriptor {
    Default,
    Number(u32),
    /// `{name}>file`.
    Variable(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum RedirectKind {
    /// `<`
    Read(Word),
    /// `>`, `>|` and `&>`
    Write(Word),
    /// `>>` and `&>>`
    Append(Word),
    /// `<>`
    ReadWrite(Word),
    /// `<&`
    DuplicateInput(Word),
    /// `>&`, which writes a file when the word is not a descriptor.
    DuplicateOutput(Word),
    /// `<<<`
    HereString(Word),
    /// The body follows later in the text, so the cell is filled then; a parsed script has none empty.
    /// The word is one [`Part::Quoted`], or one [`Part::DoubleQuoted`] when the delimiter is bare.
    HereDocument(Rc<OnceCell<Word>>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    /// Unquoted text, in which braces, `~` and glob characters are live. Adjacent runs are merged.
    Bare(String),
    /// Text that stands for itself: single quotes, a backslash escape, or decoded `$'...'`.
    Quoted(String),
    /// Holds [`Part::Quoted`] text and expansions, never [`Part::Bare`].
    DoubleQuoted(Vec<Part>),
    Parameter(Box<Parameter>),
    /// `$(...)` or backticks.
    Command(Rc<Script>),
    /// `<(...)` or `>(...)`.
    Process(Rc<Script>),
    /// `$((...))` or `$[...]`.
    Arithmetic(Word),
    /// The elements of `(a b [k]=c)` in an assignment.
    Array(Vec<Word>),
}

/// `$name` or `${...}`.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// A variable's name, a position's digits, or one of `@*#?-$!`.
    pub name: String,
    pub index: Option<Word>,
    /// `${!name}`, `${!prefix*}` (index `*` or `@`) and `${!name[@]}`.
    pub indirect: bool,
    pub operation: Operation,
}

/// `or_empty` is the colon of `${a:-b}`.
#[derive(Debug, Clone, PartialEq)]
pub enum Operation {
    Value,
    /// `${#a}`
    Length,
    /// `${a:-word}`
    Default {
        or_empty: bool,
        word: Word,
    },
    /// `${a:=word}`
    Assign {
        or_empty: bool,
        word: Word,
    },
    /// `${a:?word}`
    Require {
        word: Word,
    },
    /// `${a:+word}`
    Alternative {
        or_empty: bool,
        word: Word,
    },
    /// `${a#pattern}`, `${a##pattern}`, `${a%pattern}` and `${a%%pattern}`
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    /// `${a/pattern/with}`, or `${a//pattern/with}` for `all`. An anchor stays in the pattern.
    Replace {
        all: bool,
        pattern: Word,
        with: Word,
    },
    /// `${a:offset:length}`, with all after the first colon in one arithmetic word.
    Slice(Word),
    /// `${a^pattern}`, `${a,,}` and their like.
    ChangeCase(Word),
    /// `${a@Q}`
    Transform(char),
}

impl Word {
    /// The word's text, when nothing in it is quoted or expanded.
    pub fn as_bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}
