//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::escaped_lines;
use crate::error::{Error, Result};

/// The drafts of this process, which [`OutputFile::abandon_all`] removes.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A destination for bytes. A regular file is written as a draft beside it, which takes its place on
/// [`OutputFile::commit`] and is otherwise removed. Devices and pipes are written directly, and a
/// terminal gets control characters as escapes.
pub struct OutputFile {
    path: PathBuf,
    /// `None` is standard output.
    file: Option<File>,
    draft: Option<Draft>,
    is_terminal: bool,
}

struct Draft {
    path: Option<TempPath>,
    name: PathBuf,
    target: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        let mut drafts = drafts();
        self.path = None;
        drafts.retain(|name| *name != self.name);
    }
}

impl OutputFile {
    /// Standard output.
    pub fn stdout() -> Self {
        Self {
            path: "standard output".into(),
            file: None,
            draft: None,
            is_terminal: io::stdout().is_terminal(),
        }
    }

    /// Prepares to write a file, and fails now if it could not be. A symbolic link is followed, and stays.
    pub fn create(path: &Path) -> Result<Self> {
        let open = || {
            let existing = fs::metadata(path).ok();
            let target = follow_links(path)?.filter(|_| existing.as_ref().is_none_or(fs::Metadata::is_file));
            let Some(target) = target else { return Ok((open_directly(path)?, None)) };
            if existing.is_some() {
                // Renaming would get around a file's write protection.
                File::options().append(true).open(path)?;
            }
            let mut drafts = drafts();
            let create = |path: &Path| File::options().write(true).create_new(true).open(path);
            let folder = target.parent().unwrap_or(&target);
            let (file, draft) =
                tempfile::Builder::new().prefix(".perfecta-").make_in(folder, create)?.into_parts();
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            drafts.push(draft.to_path_buf());
            Ok((file, Some(Draft { name: draft.to_path_buf(), path: Some(draft), target })))
        };
        let (file, draft) = open().map_err(|error| Error::file(path, error))?;
        Ok(Self { path: path.into(), is_terminal: file.is_terminal(), file: Some(file), draft })
    }

    /// Whether the bytes go to a screen.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether both would replace the same file.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.draft.as_ref().zip(other.draft.as_ref()).is_some_and(|(own, other)| own.target == other.target)
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        self.flush().map_err(Error::Write)?;
        let Some((file, mut draft)) = self.file.zip(self.draft) else { return Ok(()) };
        // An old file gives way only to one that is safely on the disk.
        if draft.target.exists() {
            file.sync_data().map_err(Error::Write)?;
        }
        drop(file);
        let placed = draft.path.take().map_or(Ok(()), |path| path.persist(&draft.target));
        placed.map_err(|failure| Error::file(&self.path, failure.error))
    }

    /// Removes every draft and calls `end`, before which no new one can be made. It is for a handler of Ctrl-C
    /// that ends the process.
    pub fn abandon_all(end: impl FnOnce()) {
        let drafts = drafts();
        drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
        end();
    }
}

/// Opens a device, a pipe or a descriptor's name.
///
/// Opening `/dev/stdout` anew would give a redirected file a second position, and the two would overwrite each other.
fn open_directly(path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        use std::os::unix::fs::MetadataExt;
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let wanted = identity(fs::metadata(path)?);
        for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
            if let Ok(file) = stream.try_clone_to_owned().map(File::from)
                && identity(file.metadata()?) == wanted
            {
                return Ok(file);
            }
        }
    }
    File::options().append(true).open(path)
}

/// The file that a path leads to, which need not exist, or `None` if it stands for an open descriptor.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return Ok(None) };
        let folder = folder.canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let out: &mut dyn Write = match &mut self.file {
            Some(file) => file,
            None => &mut io::stdout(),
        };
        if !self.is_terminal {
            return out.write(bytes);
        }
        // No writer of text splits a character between two calls.
        out.write_all(escaped_lines(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.file.is_none() { io::stdout().flush() } else { Ok(()) }
    }
}
