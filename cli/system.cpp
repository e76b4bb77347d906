#include "system.hpp"

#include <cmath>

#include "coordinates.hpp"
#include "finite.hpp"
#include "krylith/utils/fail.hpp"
#include "krylith/utils/stopwatch.hpp"
#include "paths.hpp"

namespace krylith::cli {
namespace {

/// As the files held it. A vector that was not given is empty.
struct Files {
  AnyMatrix a;
  AnyVector b, x;
  LocalVector<double> coordinates;
};

using Shape = std::pair<Index, Index>;

Shape shape_of(const AnyVector& vector) {
  return std::visit([](const auto& v) { return Shape(v.rows(), v.columns()); }, vector);
}

// The library checks shapes and values too, but cannot name the files.
Files read_files(const SystemArguments& arguments, const SolveOptions& options) {
  const auto finite = [](auto any, const std::string& path, std::string_view what) {
    std::visit([&](const auto& object) { require_finite_file(path, what, object); }, any);
    return any;
  };
  Files files{.a = finite(read_any_matrix(arguments.matrix), arguments.matrix, "matrix")};
  const auto [rows, cols] = std::visit([](const auto& a) { return Shape(a.rows(), a.cols()); }, files.a);
  if (rows != cols && options.solver != Method::lsqr)
    fail("{}: the matrix is {} x {}, not square; --solver lsqr finds a least-squares solution",
         input_name(arguments.matrix), rows, cols);

  Shape b(rows, 1);
  if (!arguments.rhs.empty()) {
    files.b = finite(read_any_vector(arguments.rhs), arguments.rhs, "right-hand side");
    b = shape_of(files.b);
    if (b.first != rows)
      fail("{}: the right-hand side has {} rows, but the matrix has {}", input_name(arguments.rhs), b.first,
           rows);
  }
  if (!arguments.guess.empty()) {
    files.x = finite(read_any_vector(arguments.guess), arguments.guess, "guess");
    if (const Shape x = shape_of(files.x); x != Shape(cols, b.second))
      fail("{}: the guess is {} x {}, but the {} is {} x {}", input_name(arguments.guess), x.first, x.second,
           rows == cols ? "right-hand side" : "solution", cols, b.second);
  }
  if (!arguments.coordinates.empty() && takes_coordinates(options))
    files.coordinates = read_coordinates(arguments.coordinates, files.a, options.amg.block_size);
  return files;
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

template <class T>
System<T> in_arithmetic(Files files, bool has_rhs) {
  System<T> system{.a = take<T>(std::move(files.a)),
                   .guess = take<T>(std::move(files.x)),
                   .coordinates = files.coordinates.clone<T>(accelerator())};
  system.b = has_rhs ? take<T>(std::move(files.b)) : make_rhs(system.a);
  system.b.move_to_accelerator();
  return system;
}

}  // namespace

bool takes_coordinates(const SolveOptions& options) {
  const SolveOptions* used = &options;
  while (used->preconditioner == Preconditioner::inner && used->inner.get()) used = used->inner.get();
  return used->preconditioner == Preconditioner::amg || used->preconditioner == Preconditioner::automatic;
}

AnySystem read_system(const SystemArguments& arguments, const SolveOptions& options) {
  Files files = read_files(arguments, options);
  const bool has_rhs = !arguments.rhs.empty();
  if (files.a.index() + files.b.index() + files.x.index() > 0)
    return in_arithmetic<std::complex<double>>(std::move(files), has_rhs);
  return in_arithmetic<double>(std::move(files), has_rhs);
}

template <class T>
SolveResult System<T>::timed_solve(LocalMatrix<T>& fresh, LocalVector<T>& x, const Config& config) const {
  const BackendPtr& backend = b.backend();
  fresh.move_to(backend);
  x = guess.clone(backend);
  backend->synchronize();
  Stopwatch watch;
  if (config.format) fresh.convert_to(*config.format);
  const double converting = watch.lap();
  SolveResult result = solve(fresh, b, x, config.options, hints());
  backend->synchronize();
  // Whatever is not solving counts as set-up, so that the two times leave out nothing but files.
  if (result.saved_to.empty() && result.save_error.empty())
    result.setup_seconds = watch.lap() - result.solve_seconds;
  result.setup_seconds += converting;
  return result;
}

template struct System<double>;
template struct System<std::complex<double>>;

}  // namespace krylith::cli
