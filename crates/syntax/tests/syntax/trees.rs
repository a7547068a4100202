//! The exact shape of what is parsed. See `walk::show` for the notation.

use sayso_syntax::ast::*;
use sayso_syntax::parse;

use crate::walk::{first_command, show, show_all, target, words};

#[test]
fn words_keep_their_quoting() {
    for (text, expected) in [
        (r#"a'b'\c"d$e"~* '' """#, r#"a‹bc›"‹d›${e}"~* ‹› """#),
        (r#"a "\a\$\"" $"b" $ "$" c\"#, r#"a "‹\a$"›" "‹b›" $ "‹$›" c‹\›"#),
        ("a\r b\\\nc 'd\\\ne'", "a\r bc ‹d\\\ne›"),
        (r"$'\x41\101\u00e9\xc3\xa9\cA\e\q\x' $'a\0b'c", "‹AAéé\x01\x1b\\q\\x› ‹a›c"),
        ("a @(b c|$d).e $f{,.bak} ${g}{h,i}", "a @(b c|${d}).e ${f}{,.bak} ${g}{h,i}"),
        ("$10 ${10} $$ ${#} ${##} ${#a[@]}", "${1}0 ${10} ${$} ${#} ${# Length} ${a[@] Length}"),
        ("${!} ${!a} ${!a*} ${!a[@]}", "${!} ${indirect a} ${indirect a[*]} ${indirect a[@]}"),
        ("${a:-*} ${a=b} ${a:?c} ${a+d}", "${a Default+ *} ${a Assign b} ${a Require c} ${a Alternative d}"),
        (r#""${a:-*'b'}" "${a%%*'b'}""#, r#""${a Default+ ‹*'b'›}" "${a Suffix+ *‹b›}""#),
        (r"${a/#b/c/d} ${a////_} ${a/\/}", "${a Replace #b c/d} ${a Replace+ / _} ${a Replace ‹/› }"),
        ("${a: -1:2} ${a^^} ${a@P} ${#:-0}", "${a Slice  -1:2} ${a Case } ${a Transform P} ${# Default+ 0}"),
        ("$(( (1) + $a )) $[b[1]] $(<f)", "$(( (1) + ${a} )) $((b[1])) $()"),
        ("local a=(1 [b c]=$(d)) e+=()", "local a=(1 [b c]=$(d)) e+=()"),
        ("[[ ! -f a&&(b<c||d =~ ^(e f|g)|$h) ]]", "! -f a && ( b < c || d =~ ^(e f|g)|${h} )"),
        ("a 99999999999>f", "a 99999999999"),
    ] {
        assert_eq!(show_all(&words(text)), expected);
    }
}

#[test]
fn redirects_keep_their_descriptor_and_target() {
    for (text, descriptor, kind, expected) in [
        ("<a", Descriptor::Default, "Read(", "a"),
        ("2>|a", Descriptor::Number(2), "Write(", "a"),
        ("&>>a", Descriptor::Default, "Append(", "a"),
        ("{fd}<>a", Descriptor::Variable("fd".into()), "ReadWrite(", "a"),
        ("0<&-", Descriptor::Number(0), "DuplicateInput(", "-"),
        (">& a", Descriptor::Default, "DuplicateOutput(", "a"),
        ("<<<a", Descriptor::Default, "HereString(", "a"),
        ("<<-E\n\t\"a\\\n\tb\\\" $c\n\tE", Descriptor::Default, "HereDocument(", "\"‹\"a\tb\\\" ›${c}‹\n›\""),
        ("<<'E'\n$a\nE\r\n E", Descriptor::Default, "HereDocument(", "‹$a\nE\r\n E\n›"),
        ("<<E", Descriptor::Default, "HereDocument(", "\"\""),
    ] {
        let redirect = &first_command(text).redirects[0];
        assert_eq!((&redirect.descriptor, show(target(redirect)).as_str()), (&descriptor, expected));
        assert!(format!("{:?}", redirect.kind).starts_with(kind), "{text}");
    }
}

#[test]
fn assignments_come_only_before_the_first_word() {
    let CommandKind::Simple { assignments, words } = first_command("a= b[1]+=c d=(e) f g=h").kind else {
        panic!()
    };
    let describe = |a: &Assignment| {
        format!("{} {:?} {} {}", a.name, a.index.as_ref().map(show), a.append, show(&a.value))
    };
    let found: Vec<_> = assignments.iter().map(describe).collect();
    assert_eq!(found, ["a None false ", "b Some(\"1\") true c", "d None false (e)"]);
    assert_eq!(show_all(&words), "f g=h");
}

#[test]
fn chains_keep_their_operators() {
    let script = parse("! a | time b && ! ! c || d & e").unwrap();
    let [first, second] = script.chains.as_slice() else { panic!() };
    assert!(first.background && !second.background);
    assert!(first.first.negated && first.first.commands.len() == 2);
    let rest: Vec<_> = first.rest.iter().map(|(connector, next)| (*connector, next.negated)).collect();
    assert_eq!(rest, [(Connector::And, false), (Connector::Or, false)]);
    assert_eq!(crate::walk::command_names(&script), ["a", "time", "c", "d", "e"]);
}

#[test]
fn case_arms_say_whether_they_fall_through() {
    let CommandKind::Case { arms, .. } = first_command("case a in b) ;& c) ;;& d) ;; e) esac").kind else {
        panic!()
    };
    assert_eq!(arms.iter().map(|arm| arm.falls_through).collect::<Vec<_>>(), [true, true, false, false]);
}
