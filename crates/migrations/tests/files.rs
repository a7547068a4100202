mod common;

use common::{Files, change, line, whats};
use sayso_core::change::{Change, Snapshot, Text, Touched};
use sayso_migrations::{Schema, read};

const DROP: &str = "DROP TABLE t;";

#[test]
fn a_path_says_which_way_a_file_runs() {
    let forward = "m/003_drop_down_menu.sql m/004_scale_down.sql m/add_markdown.sql m/V5__rollback.sql m/6_revert_x.sql \
        m/7_rollback.sql scripts/FIX.SQL undo/migrations/1.sql migrations/test/1.sql migrations/2_ab_test.sql";
    let down =
        "m/1_a.down.sql m/1_a_down.sql m/175_down.sql m/1_a/down.sql m/down/1.sql m/revert/a.sql m/U1__a.sql";
    let neither = "tests/a.sql migrations/testdata/1.sql db/a_test.sql migrations/README.md src/drop.py";
    for (paths, expected) in [(forward, (1, 0)), (down, (0, 1)), (neither, (0, 0))] {
        for path in paths.split(' ') {
            let schema = change(&[("m/1_a_up.sql", "")], &[(path, DROP)], true);
            assert_eq!((schema.losses.len(), schema.rollbacks.len()), expected, "{path}");
        }
    }
}

#[test]
fn a_down_section_is_a_rollback_and_cancels_nothing() {
    for (up, down) in [
        ("+goose Up", "+goose Down"),
        ("migrate:up", "migrate:down transaction:false"),
        ("+migrate Up", "+migrate Down"),
    ] {
        let text = format!("-- {up}\n{DROP}\n-- {down}\nCREATE TABLE t (a int);\nDROP TABLE u;");
        let schema = change(&[], &[("m/1.sql", &text)], true);
        assert_eq!((whats(&schema.losses).as_str(), schema.rollbacks.len()), ("drops the table t", 1));
        assert!(
            change(&[], &[("m/1.sql", &format!("-- {up}\n-- {down}\n-- none\n"))], true).rollbacks.is_empty()
        );
    }
}

#[test]
fn only_what_an_edit_adds_counts() {
    let table = "CREATE TABLE t (a int, b varchar(9));";
    for (path, old, new, expected) in [
        ("m/1.sql", DROP, "-- why\ndrop  table t;\nTRUNCATE u;", "empties the table u"),
        ("m/1.sql", table, "CREATE TABLE t (a int, b varchar(9), c int); DROP TABLE t;", "drops the table t"),
        (
            "db/structure.sql",
            table,
            "CREATE TABLE t (b varchar(3));",
            "narrows t.b from varchar(9) to varchar(3); drops the column t.a",
        ),
        ("db/structure.sql", table, "DROP TABLE IF EXISTS t; CREATE TABLE t (a bigint, b text, c int);", ""),
        ("db/structure.sql", table, "", "drops the table t"),
        ("db/users.sql", "", "-- name: Purge :exec\nDELETE FROM t;", ""),
        ("db/users.sql", "", "DELETE FROM t WHERE id = $1;", ""),
        ("db/users.sql", "", "DELETE FROM t WHERE id = ?;", ""),
        ("db/users.sql", "", "SELECT $1; DROP TABLE t;", "drops the table t"),
        ("m/1.sql", "", "\0", "is a migration that cannot be read"),
        ("migrations/1_a.go", "", "package a", "is a migration that cannot be read"),
    ] {
        assert_eq!(whats(&change(&[(path, old)], &[(path, new)], true).losses), expected, "{new}");
    }
}

#[test]
fn a_migration_explains_its_dump() {
    let new = [
        ("db/structure.sql", "CREATE TABLE t (b int);"),
        ("db/migrations/2.sql", "ALTER TABLE t RENAME a TO b;"),
    ];
    assert_eq!(line(&change(&[("db/structure.sql", "CREATE TABLE t (a int);")], &new, true)), "- | - | 0");
}

#[test]
fn history_is_replayed_in_natural_order_within_its_folder() {
    let old = [
        ("m/V10__b.sql", "ALTER TABLE t ALTER a TYPE varchar(50);"),
        ("m/V2__a.sql", "CREATE TABLE t (a varchar(10));"),
        ("other/V11__a.sql", "CREATE TABLE t (a varchar(5));"),
    ];
    let schema = change(&old, &[("m/V11__c.sql", "ALTER TABLE t ALTER a TYPE varchar(20);")], true);
    assert_eq!(whats(&schema.losses), "narrows t.a from varchar(50) to varchar(20)");
}

#[test]
fn a_gap_in_a_patch_hides_nothing() {
    for (path, old, new, is_loss) in [
        ("m/1.sql", "AS $$\n\nEND $$;", "AS $$\n\nDROP TABLE t;\n\nEND $$;", true),
        ("m/1.sql", "-- migrate:down\n\n", "-- migrate:down\n\nDROP TABLE t;", true),
        ("m/1.sql", "DROP TABLE t;\n", "DROP TABLE t;\nCREATE INDEX i ON u (a);", false),
        ("structure.sql", " a int,\n b int\n);", " a int\n);", true),
        ("structure.sql", " a int\n);", " a int,\n b int\n);", false),
    ] {
        assert_eq!(!change(&[(path, old)], &[(path, new)], false).losses.is_empty(), is_loss, "{new}");
    }
}

#[test]
fn migrations_in_code_are_read_forward() {
    for (extension, text, expected) in [
        ("rb", "def up\n  remove_column :t, :a\nend", "drops a column: remove_column :t, :a | - | ?"),
        (
            "rb",
            "def up\n  add_column :t, :email, :text # drop_table\nend\ndef down\n  drop_table :t\nend",
            "- | changes the column t.email | 0",
        ),
        ("rb", "t.inet :ip_address, index: true", "- | changes the column ip_address | 0"),
        ("rb", "add_column :versions, :full_name, :string\nchange_column :t, :a, :text", "- | - | 0"),
        (
            "rb",
            "execute <<~SQL\n  DELETE FROM t\nSQL\nchange_column_null :t, :a, true",
            "deletes rows from t | - | ?",
        ),
        (
            "py",
            "def downgrade():\n    op.drop_table('u')\n\ndef upgrade():\n    op.drop_table('t')",
            "drops a table: op.drop_table('t') | - | ?",
        ),
        ("py", "RunSQL('CREATE INDEX i ON t (a)', reverse_sql='DROP TABLE t')", "- | - | 0"),
        (
            "js",
            "exports.up = k => k.raw('truncate t')\nexports.down = k =>\n  k.schema.dropTable('t')",
            "empties the table t | - | ?",
        ),
        ("ts", "await q.query(`ALTER TABLE \\`t\\` DROP COLUMN \\`a\\``)", "drops the column t.a | - | ?"),
        (
            "php",
            "public function down()\n{\n  Schema::drop('u');\n}\nSchema::drop('t');",
            "drops a table: Schema::drop('t'); | - | ?",
        ),
    ] {
        assert_eq!(
            line(&change(&[], &[(&format!("db/migrate/1_a.{extension}"), text)], true)),
            expected,
            "{text}"
        );
    }
}

struct Untouchable;

impl Snapshot for Untouchable {
    fn paths(&self) -> &[String] {
        unreachable!()
    }

    fn text(&self, _: &str) -> Option<Text> {
        unreachable!()
    }
}

#[test]
fn a_snapshot_is_read_only_at_need() {
    let touched =
        |old: Option<&str>, new: &str| [Touched { old: old.map(str::to_owned), new: Some(new.into()) }];
    let facts = |base, head, files: &[Touched]| read(Change { base, head, files }, &[]);
    assert_eq!(facts(&Untouchable, &Untouchable, &touched(Some("a.rs"), "src/a.py")), Schema::default());

    let head = Files::new(&[("m/1.sql", "ALTER TABLE t ADD a int;"), ("m/2.sql", DROP)], true);
    assert_eq!(facts(&Untouchable, &head, &touched(None, "m/1.sql")), Schema::default());

    let base = Files::new(&[("m/0.sql", DROP), ("m/0.down.sql", DROP)], true);
    assert_eq!(facts(&base, &head, &touched(Some("m/0.sql"), "m/2.sql")), Schema::default());
    assert_eq!(facts(&base, &head, &touched(Some("m/0.down.sql"), "m/2.sql")).losses.len(), 1);
}
