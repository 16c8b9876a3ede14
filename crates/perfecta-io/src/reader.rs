//! Opening files.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;
use perfecta::Control;

use crate::error::{Error, Origin, Result};
use crate::limits::{GZIP_ALLOWANCE, GZIP_RATIO, GZIP_TABLE_ALLOWANCE};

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
    pub kind: Kind,
    pub is_packed: bool,
    pub allowance: Allowance,
    pub control: Control,
}

/// What a file's first bytes show it to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    Npy,
    Parquet,
}

/// The bytes that a gzip file may unpack to whatever its size.
#[derive(Clone)]
pub(crate) struct Allowance(Rc<Cell<u64>>);

impl Allowance {
    /// Raises it, once the file is known to hold a dense table.
    pub fn expect_table(&self) {
        self.0.set(GZIP_TABLE_ALLOWANCE);
    }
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
        path.is_file() && path.canonicalize().is_ok_and(|path| self.opened.contains(&path))
    }

    pub(crate) fn open(&mut self, path: &Path) -> Result<Source> {
        self.opened.extend(path.canonicalize());
        let open = || {
            let allowance = Allowance(Rc::new(Cell::new(GZIP_ALLOWANCE)));
            let (mut start, mut bytes) = peek(BufReader::new(File::open(path)?))?;
            let is_packed = start.starts_with(b"\x1f\x8b");
            if is_packed {
                let decoder = MultiGzDecoder::new(bytes.take(u64::MAX));
                (start, bytes) = peek(Unpacked { bytes: decoder, total: 0, allowance: allowance.clone() })?;
            }
            let kind = match &start[..] {
                b"\x93NUMPY" => Kind::Npy,
                // `PAR1` could begin a label, but not with the control character that begins a page or a footer.
                [b'P', b'A', b'R', b'1', 0x15, _] => Kind::Parquet,
                _ => Kind::Text,
            };
            let (origin, control) = (Origin(path.into()), self.control.clone());
            Ok(Source { origin, bytes, kind, is_packed, allowance, control })
        };
        open().map_err(|error| Error::file(path, error))
    }
}

/// The first six bytes, and a stream that still begins with them.
fn peek(mut bytes: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(6).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

struct Unpacked<R> {
    /// The limit of the inner reader counts down the packed bytes.
    bytes: MultiGzDecoder<io::Take<R>>,
    total: u64,
    allowance: Allowance,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.total += count as u64;
        let (packed, allowance) = (u64::MAX - self.bytes.get_ref().limit(), self.allowance.0.get());
        if self.total > allowance + GZIP_RATIO * packed {
            let allowance = allowance >> 20;
            return Err(io::Error::other(format!(
                "it unpacks past the limit of {allowance} MiB plus {GZIP_RATIO} times its size; unpack it first"
            )));
        }
        Ok(count)
    }
}
