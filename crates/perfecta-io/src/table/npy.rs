//! NumPy arrays, read as a stream of `f64`.

use std::io::{self, Cursor, Read};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use perfecta::Control;
use perfecta::limits::MAX_TABLE_ENTRIES;

use crate::error::{Error, Origin, Result, ensure};
use crate::reader::Source;

/// The header of a plain array takes a small part of this.
const MAX_HEADER: usize = 1024;

type Stream = Box<dyn Iterator<Item = io::Result<f64>>>;

pub(super) struct Array {
    pub origin: Origin,
    pub shape: Vec<usize>,
    /// The number of values.
    pub len: usize,
    values: Stream,
    control: Control,
}

impl Array {
    pub fn open(Source { origin, mut bytes, control, .. }: Source) -> Result<Self> {
        let mut start = Vec::new();
        bytes
            .by_ref()
            .take(MAX_HEADER as u64)
            .read_to_end(&mut start)
            .map_err(|error| Error::file(&origin.0, error))?;
        // The parser allocates the length that the header claims, and backtracks over nested brackets.
        let (length, header) = match start[..] {
            [_, _, _, _, _, _, 1, _, a, b, ref rest @ ..]
            | [_, _, _, _, _, _, _, _, a, b, 0, 0, ref rest @ ..] => {
                (usize::from(u16::from_le_bytes([a, b])), rest)
            }
            _ => (usize::MAX, &[][..]),
        };
        let is_plain = |header: &[u8]| header.iter().filter(|byte| b"([{".contains(byte)).count() == 2;
        ensure!(header.get(..length).is_some_and(is_plain), origin => 0, "this is not a plain NumPy array");
        let file = NpyFile::new(Cursor::new(start).chain(bytes));
        let file = file.map_err(|_| origin.error(0, "the header of the NumPy array is damaged"))?;
        let shape: Vec<usize> =
            file.shape().iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect();
        let len = shape.iter().try_fold(1usize, |len, &side| len.checked_mul(side));
        let len = len.ok_or_else(|| origin.error(0, format!("the shape {shape:?} is too large")))?;
        let (order, descr) = (file.order(), file.dtype().descr());
        let values = stream(file).ok_or_else(|| {
            origin
                .error(0, format!("the type {descr} is not read; save floats of 32 or 64 bits, or integers"))
        })?;
        let mut array = Self { origin, shape, len, values, control };
        if order == Order::Fortran && array.shape.len() > 1 {
            let (values, shape) = (array.read_all()?, array.shape.clone());
            let position = move |mut index: usize| {
                shape.iter().rev().fold(0, |position, side| {
                    let along = index % side;
                    index /= side;
                    position * side + along
                })
            };
            array.values = Box::new((0..len).map(move |index| Ok(values[position(index)])));
        }
        Ok(array)
    }

    /// The next values, in row-major order.
    pub fn read(&mut self, count: usize) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        for value in self.values.by_ref().take(count) {
            if values.len() % (1 << 16) == 0 {
                self.control.check()?;
            }
            values.push(value.map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => self.origin.error(0, "the file ends before the array does"),
                _ => Error::file(&self.origin.0, error),
            })?);
        }
        Ok(values)
    }

    pub fn read_all(&mut self) -> Result<Vec<f64>> {
        let len = self.len;
        ensure!(len <= MAX_TABLE_ENTRIES, self.origin => 0, "{len} numbers are past the limit of {MAX_TABLE_ENTRIES}");
        self.read(len)
    }
}

fn stream<R: Read + 'static>(file: NpyFile<R>) -> Option<Stream> {
    fn of<T: Deserialize + 'static>(
        file: NpyFile<impl Read + 'static>,
        widen: fn(T) -> f64,
    ) -> Option<Stream> {
        Some(Box::new(file.data().ok()?.map(move |value| value.map(widen))))
    }
    let DType::Plain(kind) = file.dtype() else { return None };
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => of::<f64>(file, f64::from),
        (TypeChar::Float, 4) => of::<f32>(file, f64::from),
        (TypeChar::Int, 8) => of::<i64>(file, |value| value as f64),
        (TypeChar::Int, 4) => of::<i32>(file, f64::from),
        (TypeChar::Int, 2) => of::<i16>(file, f64::from),
        (TypeChar::Int, 1) => of::<i8>(file, f64::from),
        (TypeChar::Uint, 8) => of::<u64>(file, |value| value as f64),
        (TypeChar::Uint, 4) => of::<u32>(file, f64::from),
        (TypeChar::Uint, 2) => of::<u16>(file, f64::from),
        (TypeChar::Uint, 1) => of::<u8>(file, f64::from),
        (TypeChar::Bool, 1) => of::<bool>(file, f64::from),
        _ => None,
    }
}
