CREATE TABLE questions (
    id TEXT PRIMARY KEY, subject TEXT NOT NULL, project TEXT NOT NULL, session TEXT NOT NULL,
    action TEXT NOT NULL, exact TEXT NOT NULL, stops TEXT,
    asked_at BIGINT NOT NULL, times BIGINT NOT NULL, state TEXT NOT NULL, until BIGINT NOT NULL,
    choice TEXT, answer TEXT, body TEXT NOT NULL
);
CREATE INDEX questions_by_state ON questions (state, exact);
CREATE INDEX questions_by_end ON questions (until);
CREATE INDEX refusals ON questions (session) WHERE state = 'holding' AND choice = 'refuse';
