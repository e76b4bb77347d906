#include "krylith/solvers/preconditioners/triangular_factors.hpp"

#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/preconditioner.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
CheckedCsr<T> scaled_triangle(const CheckedCsr<T>& a, const Array<T>& inverses, Side side) {
  const Csr<T> part =
      extract_csr(ScaledTriangle<T>{a.layout(), inverses, side}, a.rows, a.rows, a.entries(), a.backend());
  return {Pattern::trusted(a.rows, a.rows, part.row_offsets, part.columns), part.values};
}

/// Traffic: the triangle, and three or four vectors.
template <class T>
struct Triangle {
  Triangle(CheckedCsr<T> entries, const Levels& levels)
      : rows(std::move(entries)),
        chains(levels.chains),
        stretches(levels.stretches(rows)),
        x(rows.rows, rows.backend()) {}

  void solve(Substitution<T> step) const {
    step.rows = rows.layout(), step.x = x;
    for (const Stretch& stretch : stretches) {
      if (stretch.levels == 1) {
        x.backend()->run(stretch.end - stretch.first, AtOnce<Substitution<T>>{step, stretch});
      } else {
        x.backend()->run(1, InTurn<Substitution<T>>{step, stretch});
      }
    }
  }

  CheckedCsr<T> rows;
  Array<Chain> chains;
  std::vector<Stretch> stretches;
  Array<T> x;
};

}  // namespace

template <class T>
Prepared<T> substitute_exactly(const ByLevels<T>& factors, const Array<T>& inverses,
                               const SubstitutionOptions& options) {
  const auto& [a, order, levels] = factors;
  const auto lower = std::make_shared<Triangle<T>>(scaled_triangle(a, inverses, Side::lower), levels);
  const auto upper = options.only_lower
                         ? nullptr
                         : std::make_shared<Triangle<T>>(scaled_triangle(a, inverses, Side::reversed_upper),
                                                         levels.reversed(a.rows));
  const Array<Index> sources(a.rows, a.backend()), places(a.rows, a.backend());
  a.backend()->run(a.rows,
                   PlaceEnds{order, options.rows, options.columns, upper ? a.rows - 1 : -1, sources, places});
  const auto scale = static_cast<Real<T>>(options.scale);
  return {.recordable = true, .iterations = 50, .faster = [=](const T* b, const Epilogue<T>& out) {
            lower->solve({.sources = sources, .factors = inverses, .b = b, .scale = scale});
            if (upper) upper->solve({.b = lower->x});
            places.backend()->run(places.size(), GatherProduct<T>{places, (upper ? upper : lower)->x, out});
          }};
}

template <class T>
Prepared<T> substitute_by_sweeps(const CheckedCsr<T>& factors, const Array<T>& inverses, int sweeps,
                                 const Array<Index>& rows) {
  const StoragePtr<T> lower = make_fast_layout(scaled_triangle(factors, inverses, Side::lower)),
                      upper = make_fast_layout(scaled_triangle(factors, inverses, Side::upper));
  const Count n = factors.rows, stride = divide_up(n, 16) * 16;
  const Array<T> work(3 * stride, factors.backend());
  const auto apply = [=](const T* b, const Epilogue<T>& out) {
    Backend& backend = *work.backend();
    T *start = work.data(), *spare = start + stride, *other = spare + stride;
    const auto sweep_with = [&](const Storage<T>& triangle) {
      const T* x = start;
      for (int sweep = 0; sweep < sweeps; ++sweep, x = spare, std::swap(spare, other))
        triangle.multiply(x, {.y = spare, .alpha = Real<T>{-1}, .b = start});
      std::swap(start, other);
    };
    if (!rows.empty()) backend.run(n, GatherProduct<T>{rows, b, {.y = spare}});
    backend.run(n, DiagonalProduct<T>{inverses, rows.empty() ? b : spare, {.y = start}});
    sweep_with(*lower);
    sweep_with(*upper);
    backend.run(n, DiagonalProduct<T>{{}, start, out});
  };
  return {.recordable = true, .iterations = 100, .faster = apply};
}

#define INSTANTIATE(T)                                                                                      \
  template Prepared<T> substitute_exactly(const ByLevels<T>&, const Array<T>&, const SubstitutionOptions&); \
  template Prepared<T> substitute_by_sweeps(const CheckedCsr<T>&, const Array<T>&, int, const Array<Index>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
