// The matrix operations, each beside the time that its least traffic would take at copy bandwidth.
#include <cmath>

#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/algebra/bounds.hpp"
#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/algebra/stencil_operator.hpp"
#include "krylith/base/dense/algebra.hpp"

namespace krylith::bench {
namespace {

using Matrix = LocalMatrix<double>;

void time(const Run& run, const std::string& name, Count bytes, const Work& work,
          const std::string& note = {}) {
  run.add("algebra", [&] {
    Row row = run.bench.compare(repeated(work, run.bench.wait()), bytes);
    row.method = name;
    if (!note.empty()) row.notes.push_back(note);
    return row;
  });
}

void time_extractions(const Run& run) {
  const Matrix& a = run.problem.a;
  const Count bytes = a.product_bytes();
  const auto making = [&](const std::string& name, Count read, const std::function<Matrix()>& make) {
    time(run, name, read + make().product_bytes(), [&] { make(); });
  };
  const Array<Index> order = reverse_cuthill_mckee(a), half = order.slice(0, order.size() / 2);
  const Matrix lower = lower_triangle(a), twin = a.clone();
  making("permute", bytes, [&] { return permute(a, order); });
  making("submatrix", bytes / 2, [&] { return submatrix(a, half, half); });
  making("triangle", lower.product_bytes(), [&] { return lower_triangle(a); });
  making("drop small", bytes, [&] { return drop_small(a); });
  making("add, one pattern", 2 * bytes, [&] { return add(1, a, 2, twin); });
  making("add, two patterns", bytes + lower.product_bytes(), [&] { return add(1, a, 2, lower); });
}

void time_edits_and_bounds(const Run& run) {
  Matrix a = run.problem.a.clone();
  const Count bytes = a.product_bytes(), values = a.nonzeros() * sizeof(double);
  const LocalVector<double> ones(a.rows(), 1, a.backend());
  time(run, "scale both sides", bytes + values, [&] { scale_rows_and_columns(ones, ones, a); });
  time(run, "shift diagonal", bytes - values + 2 * ones.array().bytes(),
       [&] { shift_entries(1, a, Entries::diagonal); });
  time(run, "gershgorin", bytes, [&] { static_cast<void>(gershgorin_bounds(a)); });
  time(run, "one norm", bytes, [&] { static_cast<void>(one_norm(a)); });
}

void time_orderings(const Run& run) {
  const Matrix& a = run.problem.a;
  const Count indices = a.product_bytes() - a.nonzeros() * sizeof(double);
  time(
      run, "colour", indices, [&] { static_cast<void>(colour(a)); },
      fmt::format("{} colours", colour(a).colours()));
  time(
      run, "independent set", indices, [&] { static_cast<void>(maximal_independent_set(a)); },
      fmt::format("{:.0f}% of the rows", 100.0 * maximal_independent_set(a).size() / a.rows()));
  time(run, "cuthill-mckee", indices, [&] { static_cast<void>(reverse_cuthill_mckee(a)); });
}

/// On a cube of about the problem's size.
void time_stencil(const Run& run) {
  const Index side = std::cbrt(run.problem.a.rows());
  const auto stencil = StencilOperator<double>::laplacian({side, side, side}, run.problem.a.backend());
  const LocalVector<double> x = run.problem.x.segment(0, stencil.rows());
  LocalVector<double> y;
  time(run, "stencil product", 2 * x.array().bytes() + x.size(), [&] { stencil.apply(x, y); });
}

void algebra_suite(const Run& run) {
  if (!run.is_square() || run.problem.a.rows() == 0) return;
  time_extractions(run);
  time_edits_and_bounds(run);
  time_orderings(run);
  time_stencil(run);
}

const bool added = add_suite({"algebra", algebra_suite, [](const std::string& system) {
                                return system == "heat" || system == "reservoir" || system == "elasticity";
                              }});

}  // namespace
}  // namespace krylith::bench
