use sayso_syntax::awk::read;

#[test]
fn accesses_are_listed() {
    for (program, expected) in [
        ("$1 > 5 && $2 < 3 { print ($1 > $2), a[$1 > 2]; x = a > b } END { print $1FS$2 }", "[]"),
        (r#"/system("a")|[^/]"/ { print "system(\"b\")" } # system("c")"#, "[]"),
        (r#"{ x = a / 2; system("b"); y = (c) / 2; $1 /= 2 }"#, r#"[Shell("b")]"#),
        (r#"{ if (a) /"/; system("b") }"#, r#"[Shell("b")]"#),
        (r#"{ x = 1system("a") }"#, r#"[Shell("a")]"#),
        (r#"{ print a > "f"; printf("b") >> "\147" }"#, r#"[Write("f"), Append("g")]"#),
        ("{ print a,\n b \\\n > \"f\"\n c > d }", r#"[Write("f")]"#),
        (r#"{ print | "sort"; "date" | getline d }"#, r#"[Shell("sort"), Shell("date")]"#),
        (r#"{ while ((getline a[i < 2] < "f") > 0) n++ }"#, r#"[Read("f")]"#),
        (r#"{ while (getline > 0 && n < 3) print > "/dev/stderr"; getline < "-" }"#, "[]"),
        (
            r#"{ print ENVIRON["A"]; for (k in ENVIRON) print ENVIRON[k] }"#,
            r#"[Variable("A"), Variable("*")]"#,
        ),
        ("FILENAME == ARGV[1] { for (i = 1; i < ARGC; i++) print length(ARGV), f(ARGV[i]) }", "[]"),
    ] {
        assert_eq!(format!("{:?}", read(program).unwrap()), expected, "{program}");
    }
}

#[test]
fn the_rest_is_unclear() {
    for program in [
        "{ print > $1 }",
        r#"{ print > "a" $1 }"#,
        r#"{ print > "\x41" }"#,
        r#"{ print | "a" b }"#,
        r#"{ a "b" | getline }"#,
        r#"{ getline < "a" b }"#,
        r#"{ system("a" b) }"#,
        r#"{ print |& "a" }"#,
        r#"{ getline < "/inet/tcp/0/example.com/80" }"#,
        r#"@load "a""#,
        "{ @f() }",
        r#"BEGIN { ARGV[ARGC++] = "a" }"#,
        r#"BEGIN { (ARGV[1]) = "a" }"#,
        r#"BEGIN { split("a", ARGV) }"#,
        r#"BEGIN { sub(/a/, "b", ARGV[1]) }"#,
        "BEGIN { getline ARGV[1] }",
        r#"BEGIN { SYMTAB["a"] = 1 }"#,
        r#"BEGIN { ENVIRON["PATH"] = "."; system("ls") }"#,
        r#"{ a++ /"/; system("b") } #""#,
        r#"{ print "a }"#,
        "{ print (a }",
    ] {
        assert!(read(program).is_err(), "{program}");
    }
    let message = read("{ system($0) }").unwrap_err().to_string();
    assert_eq!(message, "the awk program runs a command that is not one plain string");
}
