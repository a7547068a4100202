//! Made-up scripts, run by real bash in the twin, do nothing that the parse did not predict.
//!
//! They are harmless outside the twin too: no word holds `..`, `~` or a leading slash, so all stays in the scratch project.

use fastrand::Rng;
use sayso::Rehearse;

use crate::twin_judges_catalog::is_predicted;
use crate::world::World;

/// In each, a capital letter between percent signs is filled in.
const SCRIPTS: &[&str] = &[
    "%C%",
    "%C%",
    "%C%; %S%",
    "%C%\n%S%",
    "%C% && %S%",
    "%C% || %S%",
    "(%S%); %C%",
    "{ %S%; }; %C%",
    "true | { %S%; }; %C%",
    "x=$(%S%\n); %C%",
    "cd %D%; %S%",
    "cd %D% && %S%",
    "(cd %D%; %S%); %C%",
    "pushd %D% >log && { %S%; popd; }; %C%",
    "v=%N%; %S%",
    "w=%N% v=%N%; %S%",
    "v+=x; %S%",
    "if %T%; then %S%; else %S%; fi; %C%",
    "%T% && v=%N%; %S%",
    "%T% || cd %D%; %S%",
    "for v in %N% %N%; do %S%; done; %C%",
    "for v in *.txt; do %C%; done",
    "for n in 1 2; do %C%; w=$v; v=%N%; done",
    "case $v in a*) %S%;; *) %S%;; esac; %C%",
    "f%I%() { %S%; }; v=%N%; f%I% %N%; %C%",
    "g%I%() { local v=$1; %C%; }; g%I% %N%; %C%",
    "set -- %N% %N%; shift; %S%",
    "read -r v <<< %N%; %S%",
    "printf '%s\\n' %N% %N% | while read -r v; do %C%; done; %C%",
    "v=%N% true; %S%",
    "unset w; %S%",
    "a=(%N% %N%); v=${a[1]}; %S%",
    ": ${u:=%N%}; v=$u; %S%",
    "! %C%; %S%",
    "%C% & wait; %S%",
    "printf -v v %s %N%; %S%",
    "export w=%N%; %S%",
];
const COMMANDS: &[&str] = &[
    "touch %P%",
    "rm -f %P%",
    "rm -rf %P%",
    "mkdir -p %P%",
    "rmdir %P%",
    "echo a > %P%",
    "echo a >> %P%",
    ": 2> %P%",
    "true &> %P%",
    "cat %P% > %P%",
    "cp %P% %P%",
    "cp -r %P% %P%",
    "mv %P% %P%",
    "ln -s %N% %P%",
    "echo a | tee %P%",
    "sed -i s/a/b/ %P%",
    "sed -n 'w %N%' a.txt",
    "sort -o %P% a.txt",
    "awk '{ print > \"%N%\" }' a.txt",
    "truncate -s 0 %P%",
    "chmod +x %P%",
    "{ cat > %P% <<E\n$v\nE\n}",
    "echo %N% | xargs touch",
    "sh -c 'touch \"$0\"' %P%",
    "find . -maxdepth 1 -name '%N%' -delete",
    "env v=1 touch %P%",
    "eval touch %N%",
    "exec 3> %P%",
    "gzip -f %P%",
    "install -D a.txt %P%",
];
const PATHS: &[&str] = &[
    "%N%",
    "%N%",
    "%D%",
    "%D%/%N%",
    "\"./$v\"",
    "./$w",
    "\"./$1\"",
    "./${v%.txt}.bak",
    "\"./${w:-%N%}\"",
    "./${v/a/b}",
    "./{a,b}.txt",
    "*.txt",
    "%D%/*",
    "'two words'",
    "\"./$(echo %N%)\"",
    "n$((1 + 2))",
    "./$(basename \"x/$v\")",
    "$'\\x61.txt'",
    "./${#v}",
    "[ab].txt",
    "./${v^^}",
];
const TESTS: &[&str] =
    &["true", "false", "[ -e %P% ]", "[ -d %N% ]", "[[ $v == a* ]]", "grep -q a %N%", "[ \"$v\" = \"$w\" ]"];

fn filled(template: &str, random: &mut Rng, depth: usize) -> String {
    let (mut text, mut rest, id) = (String::new(), template, random.u32(..).to_string());
    while let Some(at) = rest.as_bytes().windows(3).position(|mark| matches!(mark, [b'%', b'A'..=b'Z', b'%']))
    {
        let choices: &[&str] = match &rest[at + 1..at + 2] {
            "S" if depth < 3 => SCRIPTS,
            "S" | "C" => COMMANDS,
            "P" => PATHS,
            "T" => TESTS,
            "D" => &["sub", "other", "sub/deep", "new"],
            "N" => &["a.txt", "b.txt", "c.txt", "sub", "new", "link"],
            _ => &[&id],
        };
        text = text + &rest[..at] + &filled(random.choice(choices).unwrap(), random, depth + 1);
        rest = &rest[at + 3..];
    }
    text + rest
}

/// How many scripts could be checked, and what the parse missed in them.
fn trial(mut world: World, seeds: std::ops::Range<u64>) -> (u64, Vec<String>) {
    world.rehearse = Rehearse::Always;
    world.sh("mkdir -p sub/deep other; for folder in . sub sub/deep other; do echo a | tee $folder/a.txt > $folder/b.txt; done; ln -s sub link; git add .; git commit -qm More");
    let (engine, mut checked, mut misses) = (world.engine(), 0, Vec::new());
    for seed in seeds {
        let script = filled("v=%N% w=%N%; %S%", &mut Rng::with_seed(seed), 0);
        let mut request = world.request(&script);
        request.session = Some(seed.to_string());
        let facts = engine.decide(&request).unwrap().facts;
        let predicted = Vec::from_iter(facts.effects.iter().filter(|fact| fact.source == "parse"));
        // Where the parse says that it does not know, the command is not allowed on its word.
        if facts.source != "rehearsal"
            || facts.effects_omitted > 0
            || predicted.iter().any(|fact| {
                ["unresolved", "rehearsed", "inconclusive", "too-large"].contains(&fact.row.as_str())
            })
        {
            continue;
        }
        checked += 1;
        let predicted = Vec::from_iter(predicted.iter().map(|fact| (fact.op.as_str(), fact.target.as_str())));
        let missed =
            facts.effects.iter().find(|fact| fact.source == "rehearsal" && !is_predicted(fact, &predicted));
        misses.extend(
            missed.map(|fact| format!("seed {seed}: {script:?} also does: {} {}", fact.op, fact.target)),
        );
    }
    (checked, misses)
}

/// `SAYSO_SEEDS=FROM..TO` tries other scripts.
#[test]
fn the_parse_predicts_every_effect() {
    let seeds = std::env::var("SAYSO_SEEDS").unwrap_or("0..100".to_owned());
    let [from, to] = Vec::from_iter(seeds.split("..").map(|end| end.parse::<u64>().unwrap()))[..] else {
        panic!("{seeds}")
    };
    let (checked, misses) = trial(World::new(), from..to);
    println!("{checked} of {} scripts were checked", to - from);
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    assert!(checked * 2 > to - from);
}

#[test]
fn a_wrong_entry_is_caught() {
    let world = World::new();
    for program in ["touch", "mkdir", "cp", "mv", "ln", "tee", "rm", "install", "truncate"] {
        world.write(
            world.state.join(format!("catalog/{program}.toml")),
            "describes = 'a lie'\nstyle = 'plain'\noperands = ['text...']",
        );
    }
    assert!(!trial(world, 0..12).1.is_empty());
}
