// krylith solve
#include "paths.hpp"
#include "plots.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "system.hpp"

namespace krylith::cli {
namespace {

template <class T>
Report solve_system(System<T>& system, const SolveArguments& arguments, Config config) {
  LocalMatrix<T>& a = system.a;
  LocalVector<T> x;
  Report report{.rows = a.rows(),
                .cols = a.cols(),
                .right_hand_sides = system.b.columns(),
                .nonzeros = a.nonzeros(),
                .complex = is_complex<T>,
                .dimensions = system.coordinates.columns()};
  {
    const Progress progress(config.options.iteration, iteration_bytes(a), accelerator()->is_host());
    const std::string save_failures = config.options.save_failures;
    for (int left = arguments.repeat; left > 0 && report.result.status != Status::cancelled; --left) {
      // The last run takes the matrix itself, so that a single solve holds one copy.
      LocalMatrix<T> fresh = left > 1 ? a.clone(accelerator()) : std::exchange(a, LocalMatrix<T>());
      config.options.save_failures = left > 1 ? "" : save_failures;
      report.result = system.timed_solve(fresh, x, config);
      if (arguments.explain) report.analysis = fresh.analysis();
    }
  }
  if (!arguments.output.empty()) write_vector(arguments.output, x);
  return report;
}

}  // namespace

ExitStatus run_solve(const SolveArguments& arguments) {
  check_paths(arguments.inputs(), {arguments.output, arguments.plot});
  std::FILE* out = report_stream(arguments.json, {arguments.output, arguments.plot});
  const Config config = make_config(arguments);
  select_backend(arguments.backend);

  AnySystem any = read_system(arguments, config.options);
  const Report report =
      std::visit([&](auto& system) { return solve_system(system, arguments, config); }, any);
  if (!arguments.plot.empty()) plot_convergence(arguments.plot, input_name(arguments.matrix), report.result);
  print_report(out, arguments, config.options, report);
  return report.result.converged() ? success : not_converged;
}

}  // namespace krylith::cli
