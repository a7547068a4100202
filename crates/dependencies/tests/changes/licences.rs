use sayso_dependencies::is_denied;

use crate::Proposal;

#[test]
fn denial() {
    for (expression, pattern, expected) in [
        ("GPL-3.0-only", "gpl-*", true),
        ("GPL-2.0+", "GPL-2.0", true),
        ("GPL-2.0", "GPL-2.0-only", true),
        ("GPL-2.0-or-later", "GPL-3*", false),
        ("MIT OR GPL-2.0", "GPL-*", false),
        ("MIT AND GPL-2.0", "GPL-*", true),
        ("(MIT OR GPL-2.0) AND ISC", "GPL-*", false),
        ("MIT OR GPL-2.0 AND ISC", "GPL-*", false),
        ("(MIT OR ISC) AND (GPL-2.0 WITH Classpath-exception-2.0)", "GPL-*", true),
        ("LGPL-2.1-or-later", "GPL-*", false),
        ("AGPL-3.0", "GPL-*", false),
        ("MIT/Apache-2.0", "MIT", false),
        ("MIT, GPL", "GPL-3*", true),
        ("Commercial or GPL", "GPL-*", false),
        ("GPLv3", "GPL-3.0", true),
        ("GNU GPL v2", "GPL-3*", false),
        ("GPL v2 or later", "GPL-*", true),
        ("GPL v2 or v3", "GPL-3*", false),
        ("GPL v2 or v3", "GPL-*", true),
        ("GNU/GPL", "GPL-*", true),
        ("AGPL", "AGPL-*", true),
        ("GNU Affero General Public License v3", "AGPL-3.0", true),
        ("GNU Affero General Public License v3", "GPL-*", false),
        ("License :: OSI Approved :: GNU General Public License v2 or later (GPLv2+)", "GPL-2.0", true),
        ("License :: OSI Approved :: GNU Library or Lesser General Public License (LGPL)", "GPL-*", false),
        ("GNU Lesser General Public License v3 or later (LGPLv3+)", "LGPL-3.0", true),
        ("https://www.gnu.org/licenses/gpl-3.0.html", "GPL-3.0", true),
        ("LicenseRef-Closed", "LicenseRef-*", true),
        ("NOASSERTION", "NOASSERTION", true),
        ("((GPL-3.0", "GPL-*", true),
        ("", "*", false),
    ] {
        assert_eq!(is_denied(expression, &[pattern.to_owned()]), expected, "{expression} against {pattern}");
    }
}

const GPL: &str =
    "GNU GENERAL PUBLIC LICENSE\n   Version 3, 29 June 2007\nthe GNU Affero General Public License";
const MPL: &str = "Mozilla Public License Version 2.0\nunder the terms of the GNU General Public License";
const LGPL: &str =
    "GNU LESSER GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007\nthe GNU General Public License";

#[test]
fn brought_in() {
    let locked = "{\"packages\": {\n  \"node_modules/a\": {\n-    \"version\": \"1.0.0\",\n+    \"version\": \"1.1.0\",\n";
    for (path, lines, expected) in [
        ("package-lock.json", &*format!("{locked}    \"license\": \"GPL-3.0\"\n}}}}}}"), ""),
        (
            "package-lock.json",
            &format!("{locked}-    \"license\": \"MIT\"\n+    \"license\": \"ISC\"\n}}}}}}"),
            "a: ISC",
        ),
        ("+package.json", "{\n  \"name\": \"a\",\n  \"license\": \"MIT\"\n}", "a: MIT"),
        ("Cargo.toml", "[package]\nname = 'a'\n-license = 'MIT'\n+license = 'GPL-3.0'", "a: GPL-3.0"),
        ("Cargo.toml", "[package]\n-name = 'a'\n+name = 'b'\nlicense = 'GPL-3.0'", ""),
        ("Cargo.toml", "[package]\n-license = 'MIT/ISC'\n+license = 'MIT OR ISC'", ""),
        ("+pyproject.toml", "[project]\nname = 'a'\nlicense = { text = 'GPLv3' }", "a: GPLv3"),
        ("+COPYING", GPL, "the project: GPL-3.0"),
        ("+vendor/a/LICENSE.md", MPL, "a: MPL-2.0"),
        ("+a/LICENSE-LGPL", LGPL, "a: LGPL-3.0"),
        ("+a/LICENSE", "under the terms of the GNU General Public License, version 2", "a: GPL-2.0"),
        ("LICENSE", &format!("-2025\n+2026\n{GPL}"), ""),
        ("+src/license.rs", GPL, ""),
        ("+_vendor/a-1.0.dist-info/METADATA", "Name: a\nLicense-Expression: AGPL-3.0", "a: AGPL-3.0"),
        (
            "+_vendor/a/PKG-INFO",
            "License: UNKNOWN\nClassifier: License :: OSI Approved :: MIT License",
            "a: MIT License",
        ),
    ] {
        for is_whole in [true, false] {
            assert_eq!(found(&[(path, lines)], is_whole), expected, "{path}: {lines}");
        }
    }
    assert_eq!(found(&[("+LICENSE", "Ask us first.")], true), "the project: NOASSERTION");
    assert_eq!(found(&[("+COPYING", GPL), ("+COPYING.LESSER", LGPL)], true), "the project: LGPL-3.0");
}

fn found(files: &[(&str, &str)], is_whole: bool) -> String {
    let licences = Proposal::new(files, is_whole).read().licences;
    licences.iter().map(|it| format!("{}: {}", it.package, it.expression)).collect::<Vec<_>>().join("; ")
}
