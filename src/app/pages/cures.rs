//! What an operator can do about the cause of a failure. A stored cause is text, so it is known by its words.

const UNREACHABLE: &str = "Check GitHub's status, and this server's network and proxy. Then retry.";
const NO_RIGHT: &str = "Check that the installation covers the repository and has accepted the App's \
    permissions, and that any IP allow list has this server's address. Then retry.";
const DISK: &str = "Check the free space and the permissions of ACS_DATA_DIR on the server.";

/// The first row with a phrase that the cause holds, in lower case.
const CURES: &[(&[&str], &str)] = &[
    (
        &["fetch is larger than"],
        "Raise ACS_FETCH_MEGABYTES, restart, and retry.",
    ),
    (
        &["fetch took longer"],
        "Retry, or raise ACS_FETCH_SECONDS first.",
    ),
    (
        &["acs_analysis_"],
        "If the repository needs that much, raise the variable, restart, and retry. Otherwise dismiss this.",
    ),
    (
        &["mib of text"],
        "No setting raises this limit. The context files must shrink; until then, dismiss this.",
    ),
    (
        &["allow list"],
        "Add this server's address to the organisation's IP allow list. Then retry.",
    ),
    (
        &["sha-256"],
        "Such a repository cannot be read. Take it out of the installation.",
    ),
    (&["clone cache", "its clone", "delete a clone"], DISK),
    (
        &["database failed"],
        "Check the database and its disk. Then retry.",
    ),
    (
        &["on the server,"],
        "Correct that variable, restart, and retry.",
    ),
    (
        &["unreadable job"],
        "A newer release queued it. Upgrade every server, and retry.",
    ),
    (
        &["stopped during every attempt"],
        "Look for the job's delivery id in the log, and check the server's memory.",
    ),
    (
        &["internal error"],
        "This is a bug in acs. Report it with the log's lines for the job's delivery id.",
    ),
    (
        &["/installation/repositories: github answered 403"],
        "Check that the installation is not suspended, and that any IP allow list has this server's address. Then retry.",
    ),
    (
        &[
            "refused the token",
            "not accessible",
            "have the repository",
            "answered 403",
            "answered 404",
        ],
        NO_RIGHT,
    ),
    (
        &["answered 401"],
        "Check the App's private key and this server's clock.",
    ),
    (
        &["server does not have", "no commit in common"],
        "The branch may have been rewritten or deleted. If so, dismiss this.",
    ),
    (
        &["answered 422"],
        "GitHub took the request for invalid. If a retry fails too, report it with this cause.",
    ),
    (
        &[
            "answered 5",
            "fetch failed",
            "error sending request",
            "timed out",
            "connect",
        ],
        UNREACHABLE,
    ),
];

pub(super) fn cure(cause: &str) -> &'static str {
    let cause = cause.to_lowercase();
    let mut rows = CURES.iter();
    let row = rows.find(|(phrases, _)| phrases.iter().any(|phrase| cause.contains(phrase)));
    row.map_or(
        "Remove the cause, and retry. The log has more under the job's delivery id.",
        |(_, cure)| cure,
    )
}
