use sayso_syntax::patch::{FileChange, read};

#[test]
fn changes_are_listed() {
    for (patch, expected) in [
        (
            "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n\\ No newline\n+b\n\\ No newline\n@@ -5,0 +5 @@ f\n+c\n",
            "a/f>b/f",
        ),
        ("--- f g\t2024-01-31 12:00:00\r\n+++ h 2024-01-31 12:00:00.5 +0100\r\n", "f g>h"),
        ("--- /dev/null\n+++ \"b/\\303\\251\\t\"\n", "->b/é\t"),
        ("--- a\n+++ b\n@@ -1,2 +1,2 @@\n\n--- c\n+++ d\n--- e\n+++ /dev/null\n", "a>b e>-"),
        (
            "Subject: x\n---\n f | 1 +\n\ndiff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n-- \n2.4\n",
            "a/f>b/f",
        ),
        ("diff --git a/f g b/h i\nsimilarity index 100%\nrename from f g\nrename to h i\n", "a/f g>b/h i"),
        ("diff --git a/f \"b/\\147\"\ncopy from f\ncopy to \"\\147\"\n", "a/f>b/g"),
        ("diff --git a/f g b/f g\nold mode 100644\nnew mode 100755\n", "a/f g>b/f g"),
        (
            "diff --git a/f b/f\nnew file mode 100644\nindex 0..120000\nGIT binary patch\nliteral 1\nIc$@\n",
            "->b/f",
        ),
        ("diff --git a/f b/f\ndeleted file mode 120000\n", "a/f>-"),
        ("diff --git a/f b/f\n--- a/g\n+++ b/g\n", "a/f>b/f a/g>b/g"),
        ("Index: g\n====\n--- f\n+++ f\n", "f>f g>g"),
    ] {
        let name = |name: &Option<String>| name.clone().unwrap_or("-".into());
        let show = |change: &FileChange| format!("{}>{}", name(&change.old), name(&change.new));
        assert_eq!(read(patch).unwrap().iter().map(show).collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn the_rest_is_unclear() {
    assert_eq!(read("hello\n").unwrap_err().to_string(), "the patch has no file header");
    for rest in [
        "diff --git a/f b/f\nnew file mode 120000\n",
        "diff --git a/f b/f\nindex 1..2 120000\n",
        "diff --git a/f b/f\ntext\nnew mode 120000\n",
        "diff --git a/f b/g\nrename from f\nrename to h\n",
        "diff --git a/f g b/h i\n",
        "*** f\n--- g\n***************\n",
        "Index: f\n1a\ntext\n.\n",
        "Index: f\n@@ -1 +1 @@\n-a\n+b\n",
        "  --- f\n  +++ f\n",
        "--- f g\n+++ f g\n",
        "@@ -1 +1 @@\n-a\n-b\n",
        "@@ @@\n",
    ] {
        assert!(read(&format!("--- a\n+++ a\n{rest}")).is_err(), "{rest}");
    }
}
