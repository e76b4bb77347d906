// Matrices and vectors as files hold them, in double precision and in host memory.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "krylith/utils/types.hpp"

namespace krylith::files {

enum class Layout {
  coordinates,      ///< rows and columns of each entry, in any order; repeats are to be summed
  compressed_rows,  ///< row_offsets, and the column of each entry
  column_major,     ///< every value, column by column
};

/// What a file held, with indices from 0 and symmetry expanded. A vector has one column.
struct Contents {
  Layout layout = Layout::coordinates;
  Index rows = 0;
  Index cols = 0;
  Count entries = 0;
  bool complex = false;
  std::unique_ptr<Count[]> row_offsets;
  std::unique_ptr<Index[]> row_indices;
  std::unique_ptr<Index[]> column_indices;
  std::unique_ptr<double[]> values;  ///< Complex values alternate real and imaginary parts.
};

/// What to write: compressed rows, or every value column by column when row_offsets is empty.
struct View {
  Index rows = 0;
  Index cols = 0;
  bool complex = false;
  std::span<const Count> row_offsets;
  std::span<const Index> column_indices;
  std::span<const double> values;
};

/// Reads Matrix Market or PETSc binary, gzipped or not, told apart by content. "-" is standard input.
Contents read(const std::filesystem::path& path, int threads);

/// Writes PETSc binary if the name ends in .petsc or .bin, else Matrix Market; a further .gz compresses.
/// An existing file is replaced whole or not at all.
void write(const std::filesystem::path& path, const View& matrix, int threads);

}  // namespace krylith::files
