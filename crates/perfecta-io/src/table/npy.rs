//! NumPy arrays, read as a stream of `f64`.

use std::io::{self, Read};

use npyz::{DType, Deserialize, NpyHeader, Order, TypeRead};

use crate::error::{Error, Result, ensure, quote};
use crate::limits::{NO_ROOM, check_dense};
use crate::reader::Input;

/// The header of a plain array takes a small part of this.
const MAX_HEADER: usize = 4096;
/// The values that are decoded together.
const PIECE: usize = 1 << 16;

/// Appends the values that some bytes hold.
type Decode = Box<dyn Fn(&[u8], &mut Vec<f64>) -> io::Result<()>>;

pub(super) struct Array {
    pub input: Input,
    pub shape: Vec<usize>,
    /// The number of values.
    pub len: usize,
    /// The bytes of one value.
    size: usize,
    decode: Decode,
    is_transposed: bool,
    /// All the bytes of a transposed array, whose rows do not lie together.
    whole: Vec<u8>,
    next: usize,
}

impl Array {
    /// Fails unless it holds one state of the model, or any number of them.
    pub fn check_states(&self, model: &perfecta::Model) -> Result<()> {
        let width = model.labels().len();
        let shape = &self.shape[..];
        let is_state = |sides: &[usize]| sides == [width] || Some(sides) == model.shape();
        let fits = is_state(shape) || shape.split_first().is_some_and(|(_, sides)| is_state(sides));
        ensure!(fits, self.input.origin => 0, "the array has the shape {shape:?}, but the model has {width} variables");
        Ok(())
    }

    /// Reads the header alone.
    pub fn open(mut input: Input) -> Result<Self> {
        let header = read_header(&mut input)?;
        let shape: Vec<usize> =
            header.shape().iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect();
        let origin = &input.origin;
        let len = shape.iter().try_fold(1usize, |len, &side| len.checked_mul(side));
        let len = len.ok_or_else(|| origin.error(0, format!("the shape {shape:?} is too large")))?;
        let (size, decode) = decoder(&header.dtype()).ok_or_else(|| {
            let descr = quote(header.dtype().descr().trim_matches('\''));
            origin
                .error(0, format!("the type {descr} is not read; save floats of 32 or 64 bits, or integers"))
        })?;
        let is_transposed =
            header.order() == Order::Fortran && shape.iter().filter(|&&side| side > 1).count() > 1;
        input.allowance.expect_table();
        Ok(Self { input, shape, len, size, decode, is_transposed, whole: Vec::new(), next: 0 })
    }

    /// The next values, in row-major order. Memory is taken as they arrive, not as the header claims.
    pub fn read(&mut self, count: usize) -> Result<Vec<f64>> {
        if self.is_transposed && self.whole.is_empty() {
            let hint = |error| format!("{error} for Fortran order; save the array in C order");
            check_dense(self.len as u128).map_err(|error| self.input.origin.error(0, hint(error)))?;
            for start in (0..self.len).step_by(PIECE) {
                append(&mut self.input, PIECE.min(self.len - start) * self.size, &mut self.whole)?;
            }
        }
        let (mut values, mut bytes) = (Vec::new(), Vec::new());
        while values.len() < count {
            let piece = PIECE.min(count - values.len());
            bytes.clear();
            if self.is_transposed {
                self.input.control.check()?;
                for index in self.next..self.next + piece {
                    bytes.extend_from_slice(&self.whole[self.position(index) * self.size..][..self.size]);
                }
            } else {
                append(&mut self.input, piece * self.size, &mut bytes)?;
            }
            ensure!(values.try_reserve(piece).is_ok(), self.input.origin => 0, "{NO_ROOM}");
            (self.decode)(&bytes, &mut values).map_err(|error| self.input.origin.error(0, error))?;
            self.next += piece;
        }
        Ok(values)
    }

    /// Where a transposed array keeps the value that has this index in row-major order.
    fn position(&self, mut index: usize) -> usize {
        self.shape.iter().rev().fold(0, |position, side| {
            let along = index % side;
            index /= side;
            position * side + along
        })
    }
}

/// Reads exactly `count` more bytes.
fn append(input: &mut Input, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
    input.control.check()?;
    ensure!(bytes.try_reserve(count).is_ok(), input.origin => 0, "{NO_ROOM}");
    let start = bytes.len();
    bytes.resize(start + count, 0);
    input.bytes.read_exact(&mut bytes[start..]).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => input.origin.error(0, "the file ends before the array does"),
        _ => Error::file(&input.origin.path, error),
    })
}

fn read_header(input: &mut Input) -> Result<NpyHeader> {
    let mut bytes = Vec::new();
    append(input, 8, &mut bytes)?;
    // The length takes two bytes in version 1, and four in later ones.
    append(input, if bytes[6] == 1 { 2 } else { 4 }, &mut bytes)?;
    let length = bytes[8..].iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let start = bytes.len();
    append(input, length.min(MAX_HEADER), &mut bytes)?;
    // The library takes the memory that a header claims, and its time doubles with each level of brackets.
    let is_plain =
        length <= MAX_HEADER && bytes[start..].iter().filter(|byte| b"([{".contains(byte)).count() <= 2;
    let header = is_plain.then(|| NpyHeader::from_reader(&bytes[..]).ok()).flatten();
    header.ok_or_else(|| input.origin.error(0, "this is not a plain NumPy array, or its header is damaged"))
}

/// The size and the decoder of a type of real numbers.
fn decoder(dtype: &DType) -> Option<(usize, Decode)> {
    fn of<T: Deserialize + 'static>(dtype: &DType, widen: impl Fn(T) -> f64 + 'static) -> Option<Decode> {
        let reader = T::reader(dtype).ok()?;
        Some(Box::new(move |mut bytes, values| {
            while !bytes.is_empty() {
                values.push(widen(reader.read_one(&mut bytes)?));
            }
            Ok(())
        }))
    }
    let decode = of::<f64>(dtype, f64::from)
        .or_else(|| of::<f32>(dtype, f64::from))
        .or_else(|| of::<i64>(dtype, |value| value as f64))
        .or_else(|| of::<i32>(dtype, f64::from))
        .or_else(|| of::<i16>(dtype, f64::from))
        .or_else(|| of::<i8>(dtype, f64::from))
        .or_else(|| of::<u64>(dtype, |value| value as f64))
        .or_else(|| of::<u32>(dtype, f64::from))
        .or_else(|| of::<u16>(dtype, f64::from))
        .or_else(|| of::<u8>(dtype, f64::from))
        .or_else(|| of::<bool>(dtype, f64::from))?;
    // The library also reads dates and durations as integers.
    let is_time = dtype.descr().contains('[');
    Some((dtype.num_bytes().filter(|_| !is_time)?, decode))
}
