-- Version 0 is the draft.
CREATE TABLE processes (
    name TEXT NOT NULL, version BIGINT NOT NULL, source TEXT NOT NULL, roles TEXT NOT NULL, PRIMARY KEY (name, version)
);
CREATE TABLE members (person TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (person, name));

-- The body is the run. The other columns, and its work, are drawn from it. A place sorts by time, and is a cursor.
CREATE TABLE runs (
    id TEXT PRIMARY KEY, place TEXT NOT NULL, process TEXT NOT NULL, state TEXT NOT NULL, wakes_at BIGINT,
    summary TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX runs_by_place ON runs (place);
CREATE INDEX runs_by_waking ON runs (wakes_at) WHERE wakes_at IS NOT NULL;

-- An empty assignee is any agent.
CREATE TABLE work (
    run TEXT NOT NULL, step TEXT NOT NULL, assignee TEXT NOT NULL, process TEXT NOT NULL, place TEXT NOT NULL, question TEXT,
    PRIMARY KEY (run, step)
);
CREATE INDEX work_by_place ON work (assignee, place);

CREATE TABLE requests (id TEXT PRIMARY KEY, digest TEXT NOT NULL, result TEXT NOT NULL);
CREATE TABLE files (id TEXT PRIMARY KEY, name TEXT NOT NULL, media_type TEXT NOT NULL, sha256 TEXT NOT NULL, base64 TEXT NOT NULL);
