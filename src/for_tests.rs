//! What the tests call directly. All else is private, so that the compiler finds dead code.

pub mod app {
    pub use crate::app::command::{batches, places};
}

pub mod cli {
    pub use crate::cli::{exit_code, guard};
}

pub mod config {
    pub use crate::config::{Config, Source};
}

pub mod delivery {
    pub use crate::delivery::check::Conclusion;
    pub use crate::delivery::findings::{Audience, branch_check, change_check};
    pub use crate::delivery::refresh::{
        ClaimDigest, Decision, OpenPull, Proposal, Record, Step, next_step,
    };
}

pub mod engine {
    pub use crate::engine::capabilities::SubagentTool;
    pub use crate::engine::capabilities::review::widenings;
    pub use crate::engine::copies::Losses;
    pub use crate::engine::document::Document;
    pub use crate::engine::document::diagram::diagrams;
    pub use crate::engine::document::shell::invocations;
    pub use crate::engine::external::injection::{PLACEHOLDER, aim};
    pub use crate::engine::external::{FetchError, Fetcher, Page};
    pub use crate::engine::facts::{Number, Range};
    pub use crate::engine::finding::fingerprint;
    pub use crate::engine::grading::{Cue, Position, RULES, Wording, phrases};
    pub use crate::engine::merge::{Conflict, merge};
    pub use crate::engine::plan::{Action, Changes, Edit, Hold, Plan, Rules, admit};
    pub use crate::engine::plan::{CannotMend, Mend, Part, mend};
    pub use crate::engine::repo::{Overlay, Repo};
    pub use crate::engine::runs::read as runs;
    pub use crate::engine::suppressions::IgnoreComments;
    pub use crate::engine::suppressions::is_pattern_name;
    pub use crate::engine::text::Text;

    pub mod repo {
        pub use crate::engine::repo::{Change, Commit, Entry, ObjectId, Past, Tree, Unreadable};
    }

    pub mod yaml {
        pub use crate::engine::yaml::{
            FrontMatter, Yaml, fault, mapping, trailing_comment, write_entry,
        };
    }

    /// The id of each row in the table of tools, and whether `acs loads` knows it.
    pub fn tools() -> impl Iterator<Item = (&'static str, bool)> {
        let rows = crate::engine::known::tools::TOOLS.iter();
        rows.map(|tool| (tool.id, tool.is_complete))
    }
}

pub mod git {
    pub use crate::git::remote::{
        CachedClone, CloneCache, CloneId, FetchError, History, Limits, Source,
    };
    pub use crate::git::{Git, View};
}

pub mod github {
    pub use crate::github::events::{Event, SUBSCRIBED};
}

pub mod report {
    pub use crate::report::agents::{status_text, tool_text};
    pub use crate::report::dry_run::render as dry_run;
    pub use crate::report::escape::prose;
    pub use crate::report::json::render as json;
    pub use crate::report::links::Links;
    pub use crate::report::markdown::{Mode, render as markdown};
    pub use crate::report::wording::place;

    pub fn terminal(plan: &super::engine::Plan, verbose: bool) -> String {
        crate::report::terminal::render(plan, verbose, &Default::default())
    }
}

pub mod run {
    pub use crate::run::agents::plan as plan_agents;
    pub use crate::run::{Request, Target, check, check_view, explain_all};
}

pub mod store {
    pub use crate::store::{
        Cap, DriftPoint, JobOutcome, JobState, LeasedJob, NewJob, Progress, QueueCounts,
        RepositoryRecord, Store, Urgency, Worker, now, random_id,
    };
}

pub mod web {
    pub use crate::web::WebFetcher;
    pub use crate::web::address::{PrivateHosts, is_public};
}

pub mod workflows {
    pub use crate::workflows::agents::classifier::{
        Action, AgentSyncReport, FieldResult, Record, SyncReport, classify_agent, classify_sync,
        is_capability_field,
    };
    pub use crate::workflows::agents::{Accept, Field, Init, Outcome, Rename, Request, Status};
    pub use crate::workflows::patch::{Project, read_log};

    pub mod knowledge {
        /// The passages of a page's new text, and how many differences there are from its old one.
        pub fn read_page(url: &str, old: &str, new: &str) -> (Vec<String>, usize) {
            let found = crate::workflows::knowledge::compare(url, old, new);
            let differences = found.differences.len() + found.revisions.len();
            let passages = found.new.into_iter().map(|it| it.text);
            (passages.collect(), differences)
        }
    }

    pub mod context {
        pub use crate::workflows::context::{Options, check};
    }
}
