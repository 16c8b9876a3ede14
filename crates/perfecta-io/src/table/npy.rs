//! NumPy arrays, read as a stream of `f64`.

use std::io::{self, Read};

use serde::Deserialize;

use crate::error::{Error, Result, ensure, quote};
use crate::limits::{NO_ROOM, check_dense};
use crate::reader::Input;

/// The header of a plain array takes a small part of this.
const MAX_HEADER: usize = 4096;
/// The values that are decoded together.
const PIECE: usize = 1 << 16;

/// Appends the values that some bytes hold.
type Decode = fn(&[u8], &mut Vec<f64>);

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

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl Array {
    /// Reads the header alone.
    pub fn open(mut input: Input) -> Result<Self> {
        let Header { descr, fortran_order, shape } = read_header(&mut input)?;
        let origin = &input.origin;
        let len = shape.iter().try_fold(1usize, |len, &side| len.checked_mul(side));
        let len = len.ok_or_else(|| origin.error(0, format!("the shape {shape:?} is too large")))?;
        let (size, decode) = decoder(&descr).ok_or_else(|| {
            let descr = quote(&descr);
            origin
                .error(0, format!("the type {descr} is not read; save floats of 32 or 64 bits, or integers"))
        })?;
        let is_transposed = fortran_order && shape.iter().filter(|&&side| side > 1).count() > 1;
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
            (self.decode)(&bytes, &mut values);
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
        _ => Error::file(&input.origin.0, error),
    })
}

fn read_header(input: &mut Input) -> Result<Header> {
    let (mut start, mut length, mut text) = (Vec::new(), Vec::new(), Vec::new());
    append(input, 8, &mut start)?;
    // The length takes two bytes in version 1, and four in later ones.
    append(input, if start[6] == 1 { 2 } else { 4 }, &mut length)?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    append(input, length.min(MAX_HEADER), &mut text)?;
    // The header is a Python dictionary, which for a plain array differs from JSON only in spelling.
    let spellings = [
        (" ", ""),
        ("'", "\""),
        ("(", "["),
        (")", "]"),
        (",]", "]"),
        (",}", "}"),
        ("L", ""),
        ("True", "true"),
        ("False", "false"),
    ];
    let python = String::from_utf8_lossy(&text).into_owned();
    let json = spellings.iter().fold(python, |text, (python, json)| text.replace(python, json));
    let header = serde_json::from_str(&json).ok().filter(|_| length <= MAX_HEADER);
    header.ok_or_else(|| input.origin.error(0, "this is not a plain NumPy array, or its header is damaged"))
}

/// The size and the decoder of a type such as `<f8`.
fn decoder(descr: &str) -> Option<(usize, Decode)> {
    let (order, kind) = descr.split_at_checked(1)?;
    macro_rules! of {
        ($type:ty) => {
            match order {
                "<" | "|" => of!($type, from_le_bytes),
                ">" => of!($type, from_be_bytes),
                _ => None,
            }
        };
        ($type:ty, $from:ident) => {
            Some((size_of::<$type>(), |bytes, values| {
                values.extend(bytes.as_chunks().0.iter().map(|&value| <$type>::$from(value) as f64))
            }))
        };
    }
    match kind {
        "f8" => of!(f64),
        "f4" => of!(f32),
        "i8" => of!(i64),
        "i4" => of!(i32),
        "i2" => of!(i16),
        "i1" => of!(i8),
        "u8" => of!(u64),
        "u4" => of!(u32),
        "u2" => of!(u16),
        "u1" => of!(u8),
        "b1" => Some((1, |bytes, values| values.extend(bytes.iter().map(|&byte| f64::from(byte != 0))))),
        _ => None,
    }
}
