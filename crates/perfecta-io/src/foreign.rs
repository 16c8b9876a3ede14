//! Formats that are not read, and how to get their content out.

const XLSX: &str = "an Excel (.xlsx) or OpenDocument spreadsheet, which is not read; save the sheet as CSV";
const MATLAB: &str =
    "a MATLAB file, which is not read; export the array with writematrix(A, 'A.csv'), or scipy.io.mmwrite";
const NPZ: &str = "a NumPy .npz archive, which is not read; save one array with numpy.save, or a sparse one \
                   with scipy.io.mmwrite";
const R: &str = "an R data file (.rds or .RData), which is not read; export the table with write.csv";

/// The bytes that each format begins with.
const SIGNATURES: [(&[u8], &str); 16] = [
    (b"PK\x03\x04", "a zip archive, as .xlsx and .npz files are, which is not read; export the data as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel .xls spreadsheet, which is not read; save the sheet as CSV"),
    (b"MATLAB 5.0 MAT", MATLAB),
    (b"MATLAB 7.3 MAT", MATLAB),
    (b"X\n\0\0", R),
    (b"RDX2\nX\n", R),
    (b"RDX3\nX\n", R),
    (b"\x89HDF", "an HDF5 file, which is not read; export the array as CSV or .npy"),
    (b"ARROW1\0", "an Arrow or Feather file, which is not read; export the table as CSV"),
    (b"\x80\x04\x95", PICKLE),
    (b"\x80\x05\x95", PICKLE),
    (b"DIMODBQM", "dimod's binary format, which is not read; save to_serializable() as JSON"),
    (b"\x89PNG", "a PNG picture, which is not read; samples are read from CSV, .npy, .jsonl and Parquet"),
    (b"\xfd7zXZ", "packed with xz, which is not read; unpack it, or use gzip"),
    (b"BZh91AY&SY", "packed with bzip2, which is not read; unpack it, or use gzip"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd, which is not read; unpack it, or use gzip"),
];
const PICKLE: &str = "a Python pickle, which is not read; export the data as CSV or .npy";

/// The bytes that are enough to tell every format.
pub(crate) const SIGNATURE_BYTES: usize = 16;

/// What a file with this start is, if it is of a format that is not read.
///
/// The extension only tells apart formats that share a container, or names one that has no signature.
pub(crate) fn describe(start: &[u8], extension: &str) -> Option<&'static str> {
    let known = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)).map(|(_, what)| *what);
    match extension {
        "xlsx" | "xlsm" | "xlsb" | "ods" if known.is_some() => Some(XLSX),
        "npz" if known.is_some() => Some(NPZ),
        "rds" | "rda" | "rdata" => Some(R),
        "mat" if start.contains(&0) => Some(MATLAB),
        _ => known,
    }
}
