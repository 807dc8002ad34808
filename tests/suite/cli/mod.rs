//! The commands, as a user, a hook or an agent runs them.

mod accept;
mod action;
mod beside;
mod brief;
mod checkouts;
mod columns;
mod explain;
mod fix;
mod guidance;
mod hints;
mod hook;
mod ignore;
mod init;
mod interactive;
mod loads;
mod mcp;
mod near_misses;
mod next_steps;
mod reach;
mod sequels;
mod spellings;
mod steps;
mod successors;
mod terminal;
mod todays_facts;
mod writing;
