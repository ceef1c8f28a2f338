-- What the revisions make of an empty database. Written by scripts/schema_sql.py.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE bodies (
	id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	packed BLOB NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (digest)
);
CREATE TABLE captures (
	id INTEGER NOT NULL,
	url_id INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	fetched_at FLOAT NOT NULL,
	request_url TEXT,
	status INTEGER NOT NULL,
	headers TEXT NOT NULL,
	request_headers TEXT NOT NULL,
	redirect_id INTEGER,
	media_type TEXT,
	digest TEXT,
	size INTEGER DEFAULT 0 NOT NULL,
	is_packed BOOLEAN DEFAULT 0 NOT NULL,
	snapshot TEXT,
	screenshot TEXT,
	title TEXT,
	fingerprint TEXT,
	text_hash TEXT,
	unparsed TEXT,
	is_locked BOOLEAN DEFAULT 0 NOT NULL,
	uses_modules BOOLEAN DEFAULT 0 NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE changes (
	run_id INTEGER NOT NULL,
	url_id INTEGER NOT NULL,
	kind TEXT NOT NULL,
	PRIMARY KEY (run_id, url_id, kind)
)
 WITHOUT ROWID

;
CREATE TABLE facts (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE files (
	id INTEGER NOT NULL,
	path TEXT NOT NULL,
	fold TEXT NOT NULL,
	kind TEXT NOT NULL,
	owner_id INTEGER,
	forward_to TEXT,
	due_at INTEGER,
	written_at INTEGER,
	digest TEXT,
	replaced_digest TEXT,
	size INTEGER,
	mtime INTEGER,
	is_original BOOLEAN DEFAULT 0 NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (fold)
);
CREATE TABLE links (
	source_id INTEGER NOT NULL,
	target_id INTEGER NOT NULL,
	roles INTEGER NOT NULL,
	PRIMARY KEY (source_id, target_id)
)
 WITHOUT ROWID

;
CREATE TABLE passes (
	number INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	started_at FLOAT NOT NULL,
	visited INTEGER DEFAULT 0 NOT NULL,
	bytes INTEGER DEFAULT 0 NOT NULL,
	seconds FLOAT NOT NULL,
	PRIMARY KEY (number)
);
CREATE TABLE probes (
	name TEXT NOT NULL,
	url TEXT NOT NULL,
	status INTEGER NOT NULL,
	headers TEXT NOT NULL,
	fetched_at FLOAT NOT NULL,
	packed BLOB,
	PRIMARY KEY (name)
);
CREATE TABLE runs (
	id INTEGER NOT NULL,
	is_update BOOLEAN NOT NULL,
	first_pass INTEGER NOT NULL,
	started_at FLOAT NOT NULL,
	ended_at FLOAT,
	ending TEXT,
	reason TEXT,
	PRIMARY KEY (id)
);
CREATE TABLE urls (
	id INTEGER NOT NULL,
	url TEXT NOT NULL,
	written TEXT,
	roles INTEGER DEFAULT 0 NOT NULL,
	is_start BOOLEAN DEFAULT 0 NOT NULL,
	listed_in INTEGER,
	parent_id INTEGER,
	depth INTEGER DEFAULT 0 NOT NULL,
	external_depth INTEGER DEFAULT 0 NOT NULL,
	hops INTEGER DEFAULT 0 NOT NULL,
	descent BLOB,
	encoding TEXT,
	rank INTEGER DEFAULT 0 NOT NULL,
	queued_for INTEGER,
	unnamed_in INTEGER,
	state TEXT NOT NULL,
	status INTEGER,
	rule TEXT,
	reason TEXT,
	checked_at FLOAT,
	failures INTEGER DEFAULT 0 NOT NULL,
	etag TEXT,
	last_modified TEXT,
	redirect_id INTEGER,
	fragment TEXT,
	capture_id INTEGER,
	file_id INTEGER,
	gone_in INTEGER,
	is_pruned BOOLEAN DEFAULT 0 NOT NULL,
	ending TEXT,
	moved_at INTEGER,
	PRIMARY KEY (id),
	UNIQUE (url)
);
CREATE INDEX ix_captures_url_id ON captures (url_id);
CREATE INDEX files_due ON files (id) WHERE due_at IS NOT NULL;
CREATE INDEX files_originals ON files (digest) WHERE is_original = 1;
CREATE INDEX urls_file ON urls (file_id) WHERE file_id IS NOT NULL;
CREATE INDEX urls_moved ON urls (moved_at) WHERE moved_at IS NOT NULL;
CREATE INDEX urls_queue ON urls (queued_for, rank, url) WHERE queued_for IS NOT NULL;
CREATE INDEX urls_redirects ON urls (redirect_id) WHERE redirect_id IS NOT NULL;
CREATE INDEX urls_unnamed ON urls (unnamed_in, rank, url) WHERE unnamed_in IS NOT NULL;
COMMIT;
