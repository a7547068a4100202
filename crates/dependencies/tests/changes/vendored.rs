use crate::{said, whole};

#[test]
fn newly_copied_packages() {
    for (paths, expected) in [
        ("+node_modules/left-pad/a.js +node_modules/left-pad/lib/b.js", "vendors left-pad (2 files)"),
        ("node_modules/@a/b/x.js +node_modules/@a/c/x.js", "vendors @a/c (1 file)"),
        ("node_modules/a/x.js +node_modules/a/node_modules/b/x.js", "vendors b (1 file)"),
        ("vendor/github.com/a/b/x.go +vendor/github.com/a/c/d/x.go", "vendors github.com/a/c (1 file)"),
        ("vendor/github.com/a/b/x.go +vendor/github.com/a/b/v2/x.go", ""),
        ("vendor/go.opencensus.io/x.go +vendor/go.opencensus.io/trace/x.go", ""),
        ("+pip/_vendor/six.py +pip/_vendor/six-1.16.0.dist-info/RECORD", "vendors six (2 files)"),
        ("third_party/python/a/x.py +third_party/python/b/x.py", "vendors b (1 file)"),
        ("-vendor/serde-1.0.1/x.rs +vendor/serde-1.0.2/x.rs", ""),
        ("-vendor/jquery-2.1.min.js +vendor/jquery-3.7.min.js", ""),
        ("+vendor/modules.txt +vendor/README.md +src/vendor.rs", ""),
        ("+tests/fixtures/node_modules/a/x.js", ""),
        ("+src/external/api/x.ts", ""),
        ("+external/zlib/x.c +external/zlib/LICENSE", "vendors zlib (2 files)"),
    ] {
        let files: Vec<_> = paths.split(' ').map(|path| (path, "")).collect();
        assert_eq!(said(&whole(&files).vendored), expected, "{paths}");
    }
}
