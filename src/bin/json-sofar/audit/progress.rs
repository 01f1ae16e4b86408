//! Opens files, and shows on a terminal how much of them has been read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

pub(super) struct Progress(ProgressBar);

impl Progress {
    /// `total` gives the bytes to read, if that is known. It is called only if standard error is a terminal.
    pub(super) fn new(is_wanted: bool, total: impl FnOnce() -> Option<u64>) -> Self {
        let target = if is_wanted { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let total = if target.is_hidden() { None } else { total() };
        let template = match total {
            Some(_) => "{wide_bar} {percent:>3}%  {msg}  {eta} left",
            None => "{spinner} {decimal_bytes}  {msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(total, target).with_style(style).with_message("reading");
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// Opens a file, or for `-` standard input.
    pub(super) fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        let source: Box<dyn Read + Send> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        Ok(if self.0.is_hidden() { source } else { Box::new(self.0.wrap_read(source)) })
    }

    pub(super) fn show_count(&self, replies: u64) {
        self.0.set_message(format!("{} replies", HumanCount(replies)));
    }
}
