mod common;

use std::time::{Duration, Instant};

use common::{change, line};
use sayso_migrations::Schema;

const BASE: &str = "CREATE TABLE t (id int, n int, s varchar(100), d numeric(20,6));
    CREATE TABLE users (id int, name text, email text);
    CREATE TABLE logs (at timestamp, body longtext, level enum('a','b'));";

fn after_base(sql: &str) -> Schema {
    change(&[("migrations/1.sql", BASE)], &[("migrations/2.sql", sql)], true)
}

#[test]
fn each_migration_gives_its_facts() {
    let rows = include_str!("statements.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#'));
    let mut wrong = Vec::new();
    for (sql, expected) in rows.map(|row| row.split_once(" => ").unwrap()) {
        let facts = line(&after_base(&sql.replace('⏎', "\n")));
        if facts != expected {
            wrong.push(format!("{sql}\n  gives {facts}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_column_is_personal_by_its_words() {
    let personal = "email EMAIL billing_email emailAddress phone_number ssn SSN_encrypted date_of_birth dob address \
        address_line_1 shipping_address firstName LastName customer_name passport_no card_number ip_address \
        last_login_ip clientIPAddress";
    let other = "email_template_id table_name mac_address is_email_verified microphone name file_name email_sent_at \
        send_email address_id wallet_address zip tip ip_version server_ip card_id notify_by_email";
    for (names, expected) in [(personal, true), (other, false)] {
        for name in names.split(' ') {
            let schema = after_base(&format!("ALTER TABLE t ADD {name} text"));
            assert_eq!(!schema.personal.is_empty(), expected, "{name}");
        }
    }
}

#[test]
fn deep_or_long_text_neither_overflows_nor_stalls() {
    let pieces = [
        "(",
        "1 + ",
        "NOT ",
        "CASE WHEN ",
        "CAST(",
        "f(",
        "(SELECT ",
        "ARRAY[",
        "INTERVAL ",
        "a.",
        "[]",
        "'",
        "/*",
        "WITH a AS (",
        "WITH a AS (SELECT 1) ",
        "; CREATE TRIGGER g BEGIN ",
        "; CREATE TRIGGER g (",
        "$a$\n",
        "DROP ",
    ];
    let starts = [
        "ALTER TABLE t ALTER n TYPE int USING ",
        "DELETE FROM ",
        "INSERT INTO t SELECT ",
        "CREATE TABLE a (b ",
        "",
    ];
    for (piece, start) in pieces.iter().flat_map(|piece| starts.map(|start| (piece, start))) {
        for count in [30, 900, 10_000] {
            let began = Instant::now();
            after_base(&format!("{start}{}1{}", piece.repeat(count), ")".repeat(count)));
            assert!(began.elapsed() < Duration::from_secs(5), "{start}{piece} × {count}");
        }
    }
}
