//! Opening files.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use perfecta::Control;

use crate::error::{Error, Origin, Result};

/// Any beginning of a gzip file may unpack to this many bytes, plus [`GZIP_RATIO`] times its size. So a bomb is
/// stopped early, however long it is.
const GZIP_ALLOWANCE: u64 = 256 << 20;
const GZIP_RATIO: u64 = 100;

/// Reads inputs, and collects the notes that the user should see, such as how many loops were dropped.
pub struct Reader {
    pub(crate) control: Control,
    pub(crate) notes: Vec<String>,
    opened: Vec<PathBuf>,
}

/// The bytes of a file, unpacked. They are read once, from the start, so a pipe serves as well.
pub(crate) struct Source {
    pub origin: Origin,
    pub bytes: Box<dyn Read>,
    pub is_npy: bool,
    pub control: Control,
}

impl Reader {
    /// A reader that stops when the control is cancelled.
    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), notes: Vec::new(), opened: Vec::new() }
    }

    /// The notes since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Whether the path leads to a regular file that was read.
    pub fn has_read(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path.is_file() && self.opened.contains(&path))
    }

    pub(crate) fn open(&mut self, path: &Path) -> Result<Source> {
        self.opened.extend(path.canonicalize());
        let open = || {
            let (packed, mut bytes) = starts_with(Box::new(File::open(path)?), b"\x1f\x8b")?;
            if packed {
                bytes = Box::new(Unpacked { bytes: MultiGzDecoder::new(bytes.take(u64::MAX)), total: 0 });
            }
            starts_with(Box::new(BufReader::new(bytes)), b"\x93NUMPY")
        };
        let (is_npy, bytes) = open().map_err(|error| Error::file(path, error))?;
        Ok(Source { origin: Origin(path.into()), bytes, is_npy, control: self.control.clone() })
    }
}

fn starts_with(mut bytes: Box<dyn Read>, magic: &[u8]) -> io::Result<(bool, Box<dyn Read>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(magic.len() as u64).read_to_end(&mut start)?;
    Ok((start == magic, Box::new(Cursor::new(start).chain(bytes))))
}

struct Unpacked<R> {
    /// The limit of the inner reader counts down the packed bytes.
    bytes: MultiGzDecoder<io::Take<R>>,
    total: u64,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.total += count as u64;
        let packed = u64::MAX - self.bytes.get_ref().limit();
        if self.total > GZIP_ALLOWANCE + GZIP_RATIO * packed {
            let allowance = GZIP_ALLOWANCE >> 20;
            return Err(io::Error::other(format!(
                "it unpacks past the limit of {allowance} MiB plus {GZIP_RATIO} times its size; unpack it first"
            )));
        }
        Ok(count)
    }
}
