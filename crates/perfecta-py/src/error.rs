//! The library's failures as the package's exceptions.

use std::io::ErrorKind;

use perfecta_io::{escaped, escaped_lines};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

import_exception!(perfecta._errors, InputError);
import_exception!(perfecta._errors, FileError);
import_exception!(perfecta._errors, MissingFileError);
import_exception!(perfecta._errors, InfeasibleError);
import_exception!(perfecta._errors, OutOfReachError);

/// An exception that `?` can make from any error. Making one does not need the interpreter.
pub(crate) struct Raised(PyErr);

pub(crate) type Result<T> = std::result::Result<T, Raised>;

impl From<perfecta::Error> for Raised {
    fn from(error: perfecta::Error) -> Self {
        let message = escaped_lines(&error.to_string());
        Self(match error {
            perfecta::Error::Invalid(_) => InputError::new_err(message),
            perfecta::Error::Infeasible(_) => InfeasibleError::new_err(message),
            perfecta::Error::OutOfReach(_) => OutOfReachError::new_err(message),
            perfecta::Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        })
    }
}

impl From<perfecta_io::Error> for Raised {
    fn from(error: perfecta_io::Error) -> Self {
        match &error {
            perfecta_io::Error::Library(error) => error.clone().into(),
            perfecta_io::Error::File { source, .. } if source.kind() == ErrorKind::NotFound => {
                Self(MissingFileError::new_err(escaped(&error.to_string())))
            }
            _ => Self(FileError::new_err(escaped(&error.to_string()))),
        }
    }
}

impl From<numpy::AsSliceError> for Raised {
    fn from(error: numpy::AsSliceError) -> Self {
        Self(error.into())
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}
