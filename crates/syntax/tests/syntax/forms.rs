//! Scripts, split by `%%` lines, in which `M1`, `M2`... are commands and `N1`, `N2`... are only text.

use sayso_syntax::parse;

use crate::walk::command_names;

pub fn valid() -> impl Iterator<Item = &'static str> {
    include_str!("valid.txt").split("\n%%\n")
}

pub fn invalid() -> impl Iterator<Item = &'static str> {
    include_str!("invalid.txt").split("\n%%\n")
}

#[test]
fn every_command_is_found_and_no_text_is_taken_for_one() {
    for form in valid() {
        let names = command_names(&parse(form).unwrap_or_else(|error| panic!("{form}\n{error}")));
        let joined = form.replace("\\\n", "");
        for n in 1..=9 {
            let (command, text) = (format!("M{n}"), format!("N{n}"));
            assert_eq!(names.contains(&command), joined.contains(&command), "{command} in {form}");
            assert!(!names.contains(&text), "{text} in {form}");
        }
    }
}

#[test]
fn invalid_scripts_are_refused() {
    for form in invalid().chain(["[[ ]]", "[[ a b ]]", "[[ -f ]]", "[[ ( a ]]", "[[ a == ]]", "[[ a"]) {
        assert!(parse(form).is_err(), "{form}");
    }
}

#[test]
fn scripts_with_no_single_meaning_are_refused() {
    for form in [
        "echo ${ a; }",
        "echo ${(e)x}",
        "echo ${a[}]}",
        "echo ${a@Z}",
        "!(a)",
        "a[ ; b ; ]",
        "a=1 >f b[ ; c ; ]=1",
        ">f >a[ #]; b",
        "coproc x a[ #]; b",
        "coproc $(a) [[ b ]]",
        "a {b[$(c)]}>f",
        "a=(1)b",
        r"a=([\$(b)]=1)",
        "a=([<(b)])",
        "echo $a{b,c}",
        "echo {$a,b}c",
        "echo $(( a $(case b in b) ;; esac) ))",
        "(( a ${b:-)} ; c ))",
        "((a # b\n) )",
        "((cat <<E\na\nE\n) )",
        "echo $((a); case b in b) c;; esac)",
        r#"echo "${a:-$'\x24(b)'}""#,
        r#"echo "${a:-"$"(b)}""#,
        r#"echo "${a:-'}"; b; "'}""#,
        r#"echo "$$(a "'$(b)'")""#,
        "cat <<$a\n$a",
        "a=$(cat <<E)\nb\nE",
        "a=$(cat <<E\nE b)\nE\n)",
        "cat <<E; a=(\nE\n)",
    ] {
        assert!(parse(form).is_err(), "{form}");
    }
}

#[test]
fn errors_name_the_cause_and_the_line() {
    for (text, message) in [
        ("echo \"a\nb", "line 1: a double quote is never closed"),
        ("a\nb $(c\nd", "line 2: a substitution is never closed"),
        ("a\ncat <<E\nb\n`c '`\nE", "line 4: a single quote is never closed"),
        ("if a; then\nb", "line 2: expected `fi`, found the end of the text"),
        ("a\ndone", "line 2: `done` is out of place"),
        ("a\n\0", "line 2: a script cannot hold a NUL byte"),
        (r"a $'\xff'", "line 1: a `$'` quote does not decode to UTF-8 text"),
    ] {
        assert_eq!(parse(text).unwrap_err().to_string(), message);
    }
}
