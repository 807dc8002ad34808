# The App that the setup page registers. It adds the name, the webhook URL and the redirect URL.
name: agent-context-sync
description: Keeps CLAUDE.md, AGENTS.md and other agent instructions true.
public: false

default_permissions:
  checks: write
  contents: write
  issues: write
  merge_queues: read
  metadata: read
  pull_requests: write

# Events about installations always arrive, and cannot be listed here.
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - push
  - repository
