// krylith convert
#include "commands.hpp"
#include "krylith/base/io.hpp"
#include "paths.hpp"

namespace krylith::cli {

void run_convert(const ConvertArguments& arguments) {
  check_paths({arguments.input}, {arguments.output});
  // In both file formats a vector is a dense matrix of one column.
  std::visit([&](const auto& a) { write_matrix(arguments.output, a); }, read_any_matrix(arguments.input));
}

}  // namespace krylith::cli
