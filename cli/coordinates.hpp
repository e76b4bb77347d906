// The file that --coordinates names.
#pragma once

#include "krylith/base/io.hpp"

namespace krylith::cli {

/// As nodes x 2 or 3, also if the file has one column, x0 y0 z0 x1 ... A block size of zero is unknown.
LocalVector<double> read_coordinates(const std::string& path, const AnyMatrix& a, int block_size);

}  // namespace krylith::cli
