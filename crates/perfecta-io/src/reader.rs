//! Opening files.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use perfecta::Control;

use crate::error::{Error, Origin, Result, ensure};
use crate::foreign::{self, SIGNATURE_BYTES};
use crate::limits::{GZIP_ALLOWANCE, GZIP_RATIO, GZIP_TABLE_ALLOWANCE};
use crate::options::ReadOptions;
use crate::summary::Content;

/// Reads inputs, and collects the notes that the user should see, such as how many loops were dropped.
pub struct Reader {
    pub(crate) control: Control,
    pub(crate) options: ReadOptions,
    pub(crate) notes: Vec<String>,
    pub(crate) content: Option<Content>,
    pub(crate) summary: Option<String>,

    /// Whether the option `header` is kept for a file of samples.
    expects_samples: bool,
    opened: Vec<PathBuf>,
    /// The files that are held in memory, by name.
    provided: Vec<(PathBuf, Arc<[u8]>)>,
}

/// The bytes of a file, unpacked. They are read once, from the start, so a pipe serves as well.
pub(crate) struct Input {
    pub origin: Origin,
    pub bytes: Box<dyn Read>,
    pub kind: Kind,
    /// Whether the bytes are those of a regular file, as they lie on the disk.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub is_on_disk: bool,
    pub allowance: Allowance,
    pub control: Control,
    pub options: ReadOptions,
    /// Whether the option `header` may be meant for another file, and so only settles a doubt in this one.
    pub shares_header: bool,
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
        Self {
            control: control.clone(),
            options: ReadOptions::default(),
            notes: Vec::new(),
            content: None,
            summary: None,

            expects_samples: false,
            opened: Vec::new(),
            provided: Vec::new(),
        }
    }

    /// Sets the options for all that is read from now on.
    pub fn set_options(&mut self, options: ReadOptions) {
        self.options = options;
    }

    /// Says that samples will be read after a model. The option `header` then describes the samples, and in the
    /// model's edge list it only settles a doubt.
    pub fn expect_samples(&mut self) {
        self.expects_samples = true;
    }

    /// Makes a name stand for bytes in memory, wherever this reader takes a path. Messages use the name.
    ///
    /// ```
    /// let mut reader = perfecta_io::Reader::new(&perfecta::Control::default());
    /// reader.provide("friends.csv", &b"source,target\nann,bob\n"[..]);
    /// assert_eq!(reader.graph("friends.csv")?.labels().len(), 2);
    /// # Ok::<(), perfecta_io::Error>(())
    /// ```
    pub fn provide(&mut self, name: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) {
        let name = name.into();
        self.provided.retain(|(known, _)| *known != name);
        self.provided.push((name, bytes.into()));
    }

    pub(crate) fn provided(&self, name: &Path) -> Option<Arc<[u8]>> {
        self.provided.iter().find(|(known, _)| known == name).map(|(_, bytes)| bytes.clone())
    }

    /// The control that it works under.
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The notes since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Whether the path leads to a regular file that was read.
    pub fn has_read(&self, path: &Path) -> bool {
        path.is_file() && path.canonicalize().is_ok_and(|path| self.opened.contains(&path))
    }

    pub(crate) fn origin(&self, path: &Path) -> Origin {
        Origin { path: path.into(), spelling: self.control.spelling() }
    }

    pub(crate) fn open(&mut self, path: &Path) -> Result<Input> {
        let failure = |error| Error::file(path, error);
        let provided = self.provided(path);
        let is_regular = provided.is_none() && path.is_file();
        let (mut start, mut bytes) = match provided {
            Some(bytes) => peek(Cursor::new(bytes)),
            None => {
                self.opened.extend(path.canonicalize());
                peek(BufReader::new(File::open(path).map_err(failure)?))
            }
        }
        .map_err(failure)?;
        let allowance = Allowance(Rc::new(Cell::new(GZIP_ALLOWANCE)));
        let is_packed = start.starts_with(b"\x1f\x8b");
        if is_packed {
            let decoder = MultiGzDecoder::new(bytes.take(u64::MAX));
            let unpacked = Unpacked { bytes: decoder, total: 0, allowance: allowance.clone() };
            (start, bytes) = peek(unpacked).map_err(failure)?;
        }
        let origin = self.origin(path);
        let foreign = foreign::describe(&start, &origin.extension());
        ensure!(foreign.is_none(), origin => 0, "this is {}", foreign.unwrap_or_default());
        let kind = match &start[..] {
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Kind::Npy,
            // `PAR1` could begin a label, but not with the control character that begins a page or a footer.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Kind::Parquet,
            _ => Kind::Text,
        };
        let is_on_disk = is_regular && !is_packed;
        Ok(Input {
            origin,
            bytes,
            kind,
            is_on_disk,
            allowance,
            control: self.control.clone(),
            options: self.options.clone(),
            shares_header: self.expects_samples,
        })
    }
}

/// The first few bytes, and a stream that still begins with them.
fn peek(mut bytes: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(SIGNATURE_BYTES as u64).read_to_end(&mut start)?;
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
