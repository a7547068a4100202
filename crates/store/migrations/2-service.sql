-- An empty origin is the machine that holds the database.
ALTER TABLE questions ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE questions ADD COLUMN advice TEXT;
ALTER TABLE questions ADD COLUMN advised BIGINT NOT NULL DEFAULT 0;
ALTER TABLE questions ADD COLUMN announced BIGINT NOT NULL DEFAULT 0;
CREATE INDEX open_from ON questions (origin, session) WHERE state = 'open' AND origin <> '';
CREATE INDEX questions_by_age ON questions (state, asked_at);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('ledger-head', '');

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created_at BIGINT NOT NULL, revoked BIGINT NOT NULL
);

CREATE TABLE learned (
    question TEXT NOT NULL, rule TEXT NOT NULL, project TEXT NOT NULL, session TEXT, place TEXT NOT NULL,
    person TEXT NOT NULL, until BIGINT NOT NULL
);
CREATE INDEX learned_by_project ON learned (project);

-- Only the line is signed. The other columns and the tables below are drawn from it, for searching and counting.
CREATE TABLE entries (
    seq BIGINT PRIMARY KEY, who TEXT NOT NULL, decision TEXT, copy_of TEXT, words TEXT NOT NULL, line TEXT NOT NULL
);
CREATE UNIQUE INDEX copied_once ON entries (copy_of) WHERE copy_of IS NOT NULL;

CREATE TABLE counts (
    hour BIGINT NOT NULL, decision TEXT NOT NULL, cause TEXT NOT NULL, total BIGINT NOT NULL,
    PRIMARY KEY (hour, decision, cause)
);
CREATE TABLE skills (
    name TEXT NOT NULL, hash TEXT NOT NULL, outside BIGINT NOT NULL, attempt TEXT NOT NULL, total BIGINT NOT NULL,
    PRIMARY KEY (name, hash, outside, attempt)
);
CREATE TABLE additions (rule TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (rule, person));

CREATE INDEX matters ON questions (action) WHERE subject <> 'action';
