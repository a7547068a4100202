//! One suite for the store, run on SQLite and on PostgreSQL.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use jiff::{SignedDuration, Timestamp};
use sayso_core::Choice;
use sayso_server::Records;
use sayso_store::{
    Address, Answer, Chore, Database, Keys, Lease, NewEntry, Question, Role, Rule, Search, State, StoreError,
};
use serde_json::json;
use tempfile::TempDir;

macro_rules! on_both {
    ($($case:ident),* $(,)?) => {
        mod sqlite { $(#[test] fn $case() { super::$case(&super::Store::sqlite()) })* }
        mod postgresql { $(#[test] fn $case() { super::$case(&super::Store::postgresql()) })* }
    };
}

on_both!(
    tokens_are_found_by_their_secret_until_revoked,
    a_group_is_staffed_by_people_whose_tokens_work,
    a_question_that_is_open_is_not_added_twice,
    of_racing_answers_one_is_taken_and_spent_once,
    each_chore_is_claimed_once,
    writers_at_once_make_one_chain,
    a_failed_transaction_leaves_nothing,
    a_transaction_that_panics_leaves_nothing,
    a_copy_is_kept_once,
    edits_and_removals_are_found,
    search_takes_words_as_text,
    learned_rows_hold_for_their_project_or_session,
    a_newer_format_is_refused,
);

struct Store {
    records: Records,
    folder: TempDir,
}

impl Store {
    fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { records: Records::open(Address::local(folder.path())).unwrap(), folder }
    }

    fn postgresql() -> Self {
        let address = Address::Postgres(crate::postgres::new_database());
        Self { records: Records::open(address).unwrap(), folder: TempDir::new().unwrap() }
    }

    fn database(&self) -> Lease {
        self.records.pool.writer().unwrap()
    }

    fn tamper(&self, statement: &str) {
        match &self.records.pool.address {
            Address::Postgres(url) => crate::postgres::sql(url, statement),
            Address::Sqlite(file) => {
                rusqlite::Connection::open(file).unwrap().execute_batch(statement).unwrap()
            }
        }
    }

    fn append(&self, database: &Database, entries: &[NewEntry]) {
        database.transaction(|| database.append(&self.records.signer, entries)).unwrap();
    }

    fn faults(&self) -> Vec<String> {
        self.database().verify(&self.records.signer).unwrap().faults
    }

    /// Each runs on a connection of its own, as replicas do.
    fn at_once<T: Send>(&self, work: impl Fn(&Database) -> T + Sync) -> Vec<T> {
        let connections = [(); 6].map(|()| Database::connect(&self.records.pool.address, true).unwrap());
        thread::scope(|scope| {
            let work = &work;
            Vec::from(
                connections
                    .map(|database| scope.spawn(move || work(&database)))
                    .map(|thread| thread.join().unwrap()),
            )
        })
    }
}

fn question(id: &str, exact: &str) -> Question {
    Question {
        id: id.to_owned(),
        subject: "action".to_owned(),
        project: "project".to_owned(),
        session: "session".to_owned(),
        keys: Keys { action: exact.to_owned(), exact: exact.to_owned(), stops: None },
        asked_at: Timestamp::now(),
        times: 1,
        state: State::Open,
        until: Timestamp::now() + SignedDuration::from_hours(1),
        answer: None,
        body: "{}".to_owned(),
        origin: "agent ci".to_owned(),
        advice: None,
    }
}

fn verdict(command: &str, decision: &str) -> NewEntry {
    let body =
        json!({ "request": { "command": command }, "verdict": { "decision": decision, "row": "some-row" } });
    NewEntry::new("verdict", body, "ci").unwrap()
}

fn tokens_are_found_by_their_secret_until_revoked(store: &Store) {
    let database = store.database();
    let [(first, secret), (_, other)] =
        ["ci", "laptop"].map(|name| database.create_token(name, Role::Agent).unwrap());
    let name_of = |secret: &str| database.token(secret).unwrap().map(|token| token.name);
    assert_eq!([&secret, &first.id, "ci", "\0"].map(name_of), [Some("ci".to_owned()), None, None, None]);
    assert_eq!(database.revoke_tokens(&first.id).unwrap().len(), 1);
    assert_eq!([secret.as_str(), &other].map(name_of), [None, Some("laptop".to_owned())]);
}

fn a_group_is_staffed_by_people_whose_tokens_work(store: &Store) {
    let database = store.database();
    for (name, role, group) in
        [("ada", Role::Person, "board"), ("ci", Role::Agent, "robots"), ("gone", Role::Operator, "former")]
    {
        database.create_token(name, role).unwrap();
        database.set_member(group, name, true).unwrap();
    }
    database.revoke_tokens("gone").unwrap();
    assert_eq!(database.staffed_groups().unwrap(), ["ada", "board", "people"].map(str::to_owned).into());
}

fn a_question_that_is_open_is_not_added_twice(store: &Store) {
    let asked = question("q1", "same");
    store.at_once(|database| database.add_question(&asked).unwrap());
    let database = store.database();
    assert_eq!(
        Vec::from_iter(database.open_questions(10).unwrap().iter().map(|question| question.times)),
        [6]
    );
    database.replace(&asked, &Question { state: State::Closed, ..asked.clone() }).unwrap();
    database.add_question(&asked).unwrap();
    assert_eq!(database.last_question("session", &asked.keys).unwrap(), Some(("q1".to_owned(), false)));
}

fn of_racing_answers_one_is_taken_and_spent_once(store: &Store) {
    let asked = question("q1", "same");
    store.database().add_question(&asked).unwrap();
    let answer = Answer {
        choice: Choice::Once,
        note: None,
        by: "reviewer".to_owned(),
        at: Timestamp::now(),
        seal: None,
    };
    let answered = Question { state: State::Holding, answer: Some(answer), ..asked.clone() };
    let winners = |won: Vec<bool>| won.into_iter().filter(|won| *won).count();
    assert_eq!(winners(store.at_once(|database| database.replace(&asked, &answered).unwrap())), 1);
    assert_eq!(winners(store.at_once(|database| database.spend(&asked.keys).unwrap().is_some())), 1);
}

fn each_chore_is_claimed_once(store: &Store) {
    store.database().add_question(&question("q1", "same")).unwrap();
    for chore in [Chore::Announce, Chore::Advise] {
        assert_eq!(store.at_once(|database| database.claim(chore).unwrap()).iter().flatten().count(), 1);
    }
}

fn writers_at_once_make_one_chain(store: &Store) {
    store.at_once(|database| {
        (0..5).for_each(|_| store.append(database, &[(); 40].map(|()| verdict("ls", "ask"))))
    });
    let checked = store.database().verify(&store.records.signer).unwrap();
    assert_eq!((checked.entries, checked.faults), (1200, vec![]));
    let counts = store.database().counts_since(Timestamp::UNIX_EPOCH).unwrap();
    assert_eq!(counts.iter().map(|count| count.total).sum::<i64>(), 1200);
}

fn a_failed_transaction_leaves_nothing(store: &Store) {
    let database = store.database();
    let ended: Result<(), StoreError> = database.transaction(|| {
        database.append(&store.records.signer, [&verdict("ls", "allow")])?;
        database.add_question(&question("taken", "one"))?;

        database.append(
            &sayso_ledger::Signer::open(store.folder.path().join("other").as_path()).unwrap(),
            [&verdict("ls", "allow")],
        )
    });
    assert!(ended.is_err());
    drop(database);
    assert!(
        !store.database().has_entries().unwrap() && store.database().question("taken").unwrap().is_none()
    );
}

fn a_transaction_that_panics_leaves_nothing(store: &Store) {
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let database = store.database();
        database.transaction::<(), StoreError>(|| {
            database.add_question(&question("half", "one"))?;
            panic!("as the test intends")
        })
    }));
    assert!(ended.is_err());
    store.append(&store.database(), &[verdict("ls", "allow")]);
    assert!(store.database().question("half").unwrap().is_none());
}

fn a_copy_is_kept_once(store: &Store) {
    let (machine, ledger) = (
        sayso_ledger::Signer::open(store.folder.path()).unwrap(),
        sayso_ledger::Ledger::new(store.folder.path()),
    );
    (0..3).for_each(|number| _ = ledger.append(&machine, "note", &json!({ "number": number })).unwrap());
    let lines = ledger.lines_after(&Default::default()).unwrap().0;
    let copies = Vec::from_iter(
        lines
            .iter()
            .chain(&lines)
            .map(|line| NewEntry::copied(line, &machine.public_key(), "laptop").unwrap()),
    );
    store.at_once(|database| store.append(database, &copies));
    assert_eq!(store.database().entries_after(0).unwrap().len(), 3);
}

fn edits_and_removals_are_found(store: &Store) {
    store.append(&store.database(), &[(); 6].map(|()| verdict("ls", "deny")));
    store.tamper("UPDATE entries SET line = REPLACE(line, 'deny', 'allow') WHERE seq = 2; DELETE FROM entries WHERE seq IN (4, 6)");
    assert_eq!(
        store.faults(),
        [
            "entry 2 was edited",
            "entries before 5 were removed or moved",
            "the ledger ends at entry 5, and its head at 6"
        ]
    );
}

fn search_takes_words_as_text(store: &Store) {
    let commands = ["echo 100%", "cat A_B", "cat axb", "echo 'x' \0 ÉTÉ"];
    store.append(&store.database(), &commands.map(|command| verdict(command, "allow")));
    let found = |text| {
        let (found, _) = store.database().search(&Search { text, limit: 10, ..Search::default() }).unwrap();
        Vec::from_iter(found.iter().map(|entry| entry.seq))
    };
    assert_eq!(
        ["%", "a_b", "CAT b", "'x' été \0", "' OR 1=1 --"].map(found),
        [vec![1], vec![2], vec![3, 2], vec![4], vec![]]
    );
    assert_eq!(store.faults(), [""; 0]);
}

fn learned_rows_hold_for_their_project_or_session(store: &Store) {
    let database = store.database();
    for (row, session) in [("lasting", None), ("brief", Some("s1".to_owned()))] {
        let [question, row, project, place, by] =
            [row, row, "project", "ci in /app", "reviewer"].map(str::to_owned);
        database.learn(&Rule { question, row, project, session, place, by, until: Timestamp::MAX }).unwrap();
    }
    let held = |project, session| database.rules_for(project, session).unwrap().len();
    assert_eq!([held("project", "s1"), held("project", "s2"), held("other", "s1")], [2, 1, 0]);
    database.end_session_rules("s1").unwrap();
    assert_eq!((database.unlearn("lasting").unwrap().len(), held("project", "s1")), (1, 0));
}

fn a_newer_format_is_refused(store: &Store) {
    let address = &store.records.pool.address;
    store.tamper(if matches!(address, Address::Sqlite(_)) {
        "PRAGMA user_version = 99"
    } else {
        "INSERT INTO migrations VALUES (99)"
    });
    let refusal = Database::connect(address, true).map(drop).unwrap_err().to_string();
    assert!(refusal.contains("format version 99"), "{refusal}");
}
