// krylith solve
#include <chrono>
#include <cmath>

#include "coordinates.hpp"
#include "krylith/base/io.hpp"
#include "krylith/utils/fail.hpp"
#include "paths.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace krylith::cli {
namespace {

/// As the files held it. A vector that was not given is empty.
struct System {
  AnyMatrix a;
  AnyVector b, x;
  LocalVector<double> coordinates;
};

using Shape = std::pair<Index, Index>;

Shape shape_of(const AnyVector& vector) {
  return std::visit([](const auto& v) { return Shape(v.rows(), v.columns()); }, vector);
}

// The library checks shapes too, but cannot name the files.
System read_system(const SolveArguments& arguments, const SolveOptions& options) {
  System system{.a = read_any_matrix(arguments.matrix)};
  const auto [rows, cols] = std::visit([](const auto& a) { return Shape(a.rows(), a.cols()); }, system.a);
  if (rows != cols) fail("{}: the matrix is {} x {}, not square", input_name(arguments.matrix), rows, cols);

  Shape b(rows, 1);
  if (!arguments.rhs.empty()) {
    system.b = read_any_vector(arguments.rhs);
    b = shape_of(system.b);
    if (b.first != rows)
      fail("{}: the right-hand side has {} rows, but the matrix has {}", input_name(arguments.rhs), b.first,
           rows);
  }
  if (!arguments.guess.empty()) {
    system.x = read_any_vector(arguments.guess);
    if (const Shape x = shape_of(system.x); x != b)
      fail("{}: the guess is {} x {}, but the right-hand side is {} x {}", input_name(arguments.guess),
           x.first, x.second, b.first, b.second);
  }
  if (!arguments.coordinates.empty() &&
      (options.preconditioner == Preconditioner::amg || options.preconditioner == Preconditioner::automatic))
    system.coordinates = read_coordinates(arguments.coordinates, system.a, options.amg.block_size);
  return system;
}

/// Takes the object out, and widens a real one if T is complex.
template <class T, template <class> class Object>
Object<T> take(std::variant<Object<double>, Object<std::complex<double>>> any) {
  if (auto* same = std::get_if<Object<T>>(&any)) return std::move(*same);
  return std::get<0>(any).template clone<T>();
}

// A b in the range of A suits a singular matrix too. A constant x would not do: many matrices map it to zero.
template <class T>
LocalVector<T> make_rhs(const LocalMatrix<T>& a) {
  std::vector<T> x(a.cols());
  for (Index i = 0; i < a.cols(); ++i) x[i] = 1 + std::sin(i);
  LocalVector<T> b;
  a.apply(LocalVector<T>(std::move(x)), b);
  return b;
}

// Whatever the library does not count as solving counts as set-up, so that the two times leave nothing out.
template <class T>
SolveResult timed_solve(LocalMatrix<T> a, const LocalVector<T>& b, LocalVector<T>& x, const Config& config,
                        const AmgHints<T>& hints) {
  a.backend()->synchronize();
  const auto start = std::chrono::steady_clock::now();
  if (config.format) a.convert_to(*config.format);
  SolveResult result = solve(a, b, x, config.options, hints);
  a.backend()->synchronize();
  const std::chrono::duration<double> total = std::chrono::steady_clock::now() - start;
  result.setup_seconds = total.count() - result.solve_seconds;
  return result;
}

template <class T>
Report solve_as(System system, const SolveArguments& arguments, Config config) {
  const BackendPtr backend = accelerator();
  LocalMatrix<T> a = take<T>(std::move(system.a));
  LocalVector<T> b = arguments.rhs.empty() ? make_rhs(a) : take<T>(std::move(system.b));
  const LocalVector<T> guess = take<T>(std::move(system.x));
  LocalVector<T> x;
  b.move_to(backend);
  const LocalVector<T> coordinates = system.coordinates.clone<T>(backend);
  const AmgHints<T> hints{.coordinates = coordinates.size() > 0 ? &coordinates : nullptr};

  Report report{.rows = a.rows(),
                .right_hand_sides = b.columns(),
                .nonzeros = a.nonzeros(),
                .complex = is_complex<T>,
                .dimensions = coordinates.columns()};
  {
    constexpr Count vector_passes = 10;
    const Progress progress(config.options.iteration,
                            a.product_bytes() + vector_passes * a.rows() * sizeof(T), backend->is_host());
    for (int left = arguments.repeat; left > 0 && report.result.status != Status::cancelled; --left) {
      // The last run takes the matrix itself, so that a single solve holds one copy.
      LocalMatrix<T> fresh = left > 1 ? a.clone(backend) : std::exchange(a, LocalMatrix<T>());
      fresh.move_to(backend);
      x = guess.clone(backend);
      report.result = timed_solve(std::move(fresh), b, x, config, hints);
    }
  }
  if (!arguments.output.empty()) write_vector(arguments.output, x);
  return report;
}

}  // namespace

ExitStatus run_solve(const SolveArguments& arguments) {
  check_paths({arguments.matrix, arguments.rhs, arguments.guess, arguments.coordinates, arguments.config},
              {arguments.output});
  if (arguments.json && is_standard_output(arguments.output))
    fail("--json and -o {} would both write to standard output; give -o a file", arguments.output);
  const Config config = make_config(arguments);
  select_backend(arguments.backend);

  System system = read_system(arguments, config.options);
  const bool complex = system.a.index() + system.b.index() + system.x.index() > 0;
  const Report report =
      (complex ? solve_as<std::complex<double>> : solve_as<double>)(std::move(system), arguments, config);
  print_report(arguments, config.options, report);
  return report.result.converged() ? success : not_converged;
}

}  // namespace krylith::cli
