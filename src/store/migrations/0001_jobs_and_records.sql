-- One text serves SQLite and PostgreSQL. Times are Unix seconds.

CREATE TABLE acs_deliveries (
    guid TEXT PRIMARY KEY,
    received_at BIGINT NOT NULL
);
CREATE INDEX acs_deliveries_by_age ON acs_deliveries (received_at);

-- A row for each unfinished or failed job. An apalis task holds its id and decides when it runs.
CREATE TABLE acs_jobs (
    id TEXT PRIMARY KEY,
    delivery TEXT NOT NULL,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    installation_id BIGINT NOT NULL,
    repository_id BIGINT,
    repository TEXT,
    -- Set until the job starts, so that a second request for the same work joins this one.
    subject TEXT UNIQUE,
    urgency BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    state TEXT NOT NULL,
    worker TEXT,
    failures BIGINT NOT NULL,
    interruptions BIGINT NOT NULL,
    error TEXT,
    queued_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL
);
CREATE INDEX acs_jobs_by_turn ON acs_jobs (state, urgency, turn);
CREATE INDEX acs_jobs_by_installation ON acs_jobs (installation_id, state, urgency, turn);

-- A lease belongs to a job, not to a worker, so it comes back with the job after a crash.
CREATE TABLE acs_leases (
    repository_id BIGINT PRIMARY KEY,
    job_id TEXT NOT NULL
);

CREATE TABLE acs_values (
    installation_id BIGINT NOT NULL,
    repository_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (installation_id, repository_id, name)
);

CREATE TABLE acs_openings (
    installation_id BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    taken_at BIGINT NOT NULL,
    PRIMARY KEY (installation_id, slot)
);

CREATE TABLE acs_repositories (
    repository_id BIGINT PRIMARY KEY,
    installation_id BIGINT NOT NULL,
    summary TEXT NOT NULL,
    findings TEXT NOT NULL
);

CREATE TABLE acs_drift (
    repository_id BIGINT NOT NULL,
    installation_id BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (repository_id, serial)
);

CREATE TABLE acs_observations (
    repository_id BIGINT NOT NULL,
    installation_id BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (repository_id, serial)
);

-- Tells every server to delete its clones of these installations.
CREATE TABLE acs_uninstalled (
    installation_id BIGINT PRIMARY KEY,
    uninstalled_at BIGINT NOT NULL
);
