-- Makes state.db and state.db-wal: in this folder, run 'sqlite3 scratch.db <make.sql; rm scratch.db'.
PRAGMA page_size=512;
PRAGMA journal_mode=WAL;
CREATE TABLE pins (id INTEGER PRIMARY KEY, "path" TEXT CHECK(path NOT IN ('a,b', ')')), note TEXT, n INTEGER);
WITH RECURSIVE i(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM i WHERE n < 60)
INSERT INTO pins(path, note, n) SELECT 'file' || n, 'note', -1000 * n FROM i;
UPDATE pins SET note = hex(zeroblob(700)) WHERE id = 2;
PRAGMA wal_checkpoint(TRUNCATE);
INSERT INTO pins(path, note, n) VALUES ('only in the log', NULL, 1);
.shell cp scratch.db state.db
.shell cp scratch.db-wal state.db-wal
