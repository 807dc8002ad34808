-- When a job that gave up on trouble that may pass is tried again without an operator.
ALTER TABLE acs_jobs ADD COLUMN again_at BIGINT;
