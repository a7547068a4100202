//! Seeded random input, built from the fragments that matter to each reader.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sayso_syntax::ast::{Part, Word};
use sayso_syntax::{awk, expand_braces, parse, patch, sed};

use crate::walk::command_names;

/// `fragments` are separated by `¦`.
fn text(fragments: &'static str) -> impl Strategy<Value = String> {
    let known = prop::sample::select(fragments.split('¦').collect::<Vec<_>>()).prop_map(String::from);
    let fragment = prop_oneof![30 => known, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(fragment, 0..14).prop_map(|fragments| fragments.concat())
}

const BASH: &str = "a¦é¦ ¦\n¦\\¦'¦\"¦`¦$¦$(¦${a¦$((¦$'¦(¦)¦{ ¦}¦[¦]¦;¦&¦|¦<¦>¦<<a¦=¦#¦:-¦/¦@¦!¦[[ ¦ ]]¦ =~ ¦\
    if ¦then ¦fi¦case a in ¦esac¦for a ¦do ¦done¦coproc ¦\\x¦\\u¦\\c¦7";

proptest! {
    #![proptest_config(Config {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn bash_never_panics(text in text(BASH)) {
        if let Ok(script) = parse(&text) {
            command_names(&script);
        }
    }

    #[test]
    fn braces_keep_to_their_limit(text in text("{¦}¦,¦..¦a¦Z¦0¦9¦-¦é¦9223372036854775807")) {
        let words = expand_braces(&Word { parts: vec![Part::Bare(text)] }, 20);
        prop_assert!(words.unwrap_or_default().len() <= 20);
    }

    #[test]
    fn sed_never_panics(text in text("s¦y¦/¦\\¦[¦]¦:¦;¦\n¦w¦e¦a¦{¦}¦1¦,¦ ¦é")) {
        let _ = sed::read(&text);
    }

    #[test]
    fn awk_never_panics(text in text("print ¦getline ¦ARGV¦\"a\"¦\"¦/¦\\¦(¦)¦[¦]¦<¦>¦|¦\n¦1¦e¦é")) {
        let _ = awk::read(&text);
    }

    #[test]
    fn patch_never_panics(text in text("diff --git ¦\n--- ¦\n+++ ¦\nrename from ¦\n@@ -1 +1 @@¦\n¦a/¦é¦ ¦\"¦\\7")) {
        let _ = patch::read(&text);
    }
}
