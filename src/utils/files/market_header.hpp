// The banner and size line of a Matrix Market file.
#pragma once

#include <string>

#include "krylith/utils/files/text.hpp"

namespace krylith::files {

enum class Symmetry { general, symmetric, skew, hermitian };

/// The defaults describe a plain column of numbers, which has no header.
struct MarketHeader {
  bool plain = true;
  int indices = 0;  ///< On each line: 0 in an array, 1 in a coordinate vector, 2 in a coordinate matrix.
  int parts = 1;    ///< Numbers in each value: 0 in a pattern, 1 if real, 2 if complex.
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 1;
  Count entries = max_index;  ///< How many are stored; in a plain column, how many may be.
  Count lines = 0;            ///< How many precede the entries.
  std::string entry_fields = "one number a line, as the file has no %%MatrixMarket banner";
};

/// Leaves `blocks` at the line after the header.
MarketHeader read_market_header(const Input& input, Blocks& blocks);

}  // namespace krylith::files
