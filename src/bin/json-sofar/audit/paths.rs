//! From the paths on the command line to the files that hold replies.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::iter::successors;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

const REQUEST_SUFFIX: &str = ".request.json";

/// The files under `paths` in the order of their names, or a path that cannot be read with the reason. In a folder,
/// hidden files, requests and the files in `others` hold no replies.
pub(super) fn walk<'a>(
    paths: &'a [PathBuf],
    others: &[&PathBuf],
) -> impl Iterator<Item = Result<PathBuf, (PathBuf, io::Error)>> + use<'a> {
    let others: Vec<_> = others.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_other = move |path: &Path| {
        others
            .iter()
            .any(|other| other.file_name() == path.file_name() && path.canonicalize().is_ok_and(|it| it == *other))
    };
    paths.iter().flat_map(move |root| {
        let is_other = is_other.clone();
        let counts = move |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name.ends_with(REQUEST_SUFFIX) || is_other(entry.path()))
        };
        let folder = root.is_dir().then(|| WalkDir::new(root).follow_links(true).sort_by_file_name());
        let entries = folder.map(|folder| folder.into_iter().filter_entry(counts)).into_iter().flatten();
        let files = entries.filter_map(move |entry| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
            Err(error) => Some(Err((error.path().unwrap_or(root).to_owned(), error.into()))),
        });
        let is_file = !root.is_dir() && (paths.len() == 1 || !root.to_string_lossy().ends_with(REQUEST_SUFFIX));
        is_file.then(|| Ok(root.clone())).into_iter().chain(files)
    })
}

/// The text of `NAME.request.json` beside `NAME.sse`, `NAME.response.json` or the like. The longest NAME counts.
pub(super) fn request_beside(body: &Path) -> io::Result<Option<Vec<u8>>> {
    let stems = successors(Some(body.to_owned()), |name| name.extension().map(|_| name.with_extension("")));
    let mut names = stems.map(|stem| [stem.as_os_str(), REQUEST_SUFFIX.as_ref()].into_iter().collect::<OsString>());
    let read =
        |name: OsString| fs::read(&name).map_err(|error| io::Error::other(format!("{}: {error}", name.display())));
    names.find(|name| Path::new(name).exists()).map(read).transpose()
}
