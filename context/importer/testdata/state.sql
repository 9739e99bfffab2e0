-- Makes state.db: sqlite3 state.db <state.sql
PRAGMA page_size=512;
CREATE TABLE decisions (id TEXT, summary TEXT, rationale TEXT, alternatives_json TEXT, impact TEXT, created_at TEXT);
CREATE TABLE pins (path TEXT, note TEXT, created_at TEXT);
INSERT INTO decisions VALUES ('d1', 'Use SQLite', 'One file', '["Postgres"]', 'storage', '2020-01-02T03:04:05+00:00');
INSERT INTO pins VALUES ('cart.py', 'the core', '2020-01-02T03:04:05+00:00');
