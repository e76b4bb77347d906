// krylith generate
#include "commands.hpp"
#include "krylith/base/io.hpp"
#include "krylith/utils/fail.hpp"
#include "paths.hpp"
#include "workloads/workloads.hpp"

namespace krylith::cli {

void run_generate(const GenerateArguments& arguments) {
  const std::vector outputs = {arguments.matrix, arguments.rhs, arguments.coordinates};
  check_paths({}, outputs);
  const workloads::System system = workloads::make(arguments.name, arguments.size, arguments.seed);
  if (!arguments.coordinates.empty() && system.coordinates.size() == 0)
    fail("the problem \"{}\" has no coordinates; leave out --coordinates", arguments.name);

  write_matrix(arguments.matrix, system.a);
  if (!arguments.rhs.empty()) write_vector(arguments.rhs, system.b);
  if (!arguments.coordinates.empty()) write_vector(arguments.coordinates, system.coordinates);
  fmt::print(report_stream(false, outputs), "{}: {} x {}, {} nonzeros\n", arguments.name, system.a.rows(),
             system.a.cols(), system.a.nonzeros());
}

}  // namespace krylith::cli
