//! The binary, as a shell sees it.

#![cfg(feature = "cli")]

mod audit;
mod files;
mod run;
mod verbs;
mod watch;
