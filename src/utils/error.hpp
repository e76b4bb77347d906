// What the library throws. A call that throws leaves its operands as they were.
#pragma once

#include <stdexcept>
#include <string>

namespace krylith {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sizes, backends, arrays or options that do not fit the call.
struct InvalidArgument : Error {
  using Error::Error;
};

/// A file that cannot be opened, read as a matrix or written. The message starts with its name.
struct FileError : Error {
  using Error::Error;
};

/// A conversion whose result would be mostly padding.
struct ConversionRefused : Error {
  using Error::Error;
};

/// A factorization that met a pivot it cannot use.
struct PivotError : Error {
  PivotError(const std::string& message, int pivot, int matrix = 0)
      : Error(message), pivot(pivot), matrix(matrix) {}

  int pivot;   ///< Counted from 0
  int matrix;  ///< Its place in a batch
};

struct SingularMatrix : PivotError {
  using PivotError::PivotError;
};

struct NotPositiveDefinite : PivotError {
  using PivotError::PivotError;
};

/// A backend that is missing or has failed.
struct BackendError : Error {
  using Error::Error;
};

struct OutOfMemory : Error {
  using Error::Error;
};

}  // namespace krylith
