// The reader and writer of each format.
#pragma once

#include <string_view>

#include "krylith/utils/files/input.hpp"
#include "krylith/utils/files/matrix_file.hpp"
#include "krylith/utils/files/output.hpp"

namespace krylith::files {

Contents read_market(Input& input, int threads);
void write_market(const View& matrix, int threads, Output& output);

bool is_petsc(std::string_view head);
Contents read_petsc(Input& input);
void write_petsc(const View& matrix, Output& output);

}  // namespace krylith::files
