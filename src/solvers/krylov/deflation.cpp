#include "krylith/solvers/krylov/deflation.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/storage/galerkin.hpp"
#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/multigrid/coarsener.hpp"

namespace krylith {

using namespace kernels;

namespace {

constexpr int most_vectors = 4096;

/// The coarsest level of multigrid is a dense inverse that is recordable, and copes with a singular matrix.
template <class T>
CoarseSolve<T> through(Multiply<T> restriction, const LocalMatrix<T>& e, const LocalMatrix<T>& z) {
  const Amg<T> inverse(e, {.block_size = 1, .coarsest_rows = most_vectors, .reduced_precision = false});
  const Array<T> b(e.rows(), e.backend()), y(e.rows(), e.backend());
  return [=, solve = inverse.prepare(max_index).faster, prolongation = z.prepare(0).faster](
             const T* r, const Epilogue<T>& out) {
    restriction(r, {.y = b});
    solve(b.data(), {.y = y});
    prolongation(y.data(), out);
  };
}

template <class T>
LocalMatrix<T> matrix_of(const Blocks<T>& blocks) {
  return LocalMatrix<T>(blocks.to_csr().arrays());
}

}  // namespace

template <class T>
CoarseSolve<T> deflate_vectors(const KrylovSystem<T>& system, const LocalVector<T>& vectors) {
  const Index n = system.n, k = vectors.columns();
  if (vectors.rows() != n || k > most_vectors) {
    fail("the deflation vectors are {} x {}, but must have {} rows and at most {} columns", vectors.rows(), k,
         n, most_vectors);
  }
  const Array<T> z = vectors.array().on(system.backend), product = system.vector();
  require_finite("the deflation vectors", z);
  const Multiply<T> restriction = [=](const T* r, const Epilogue<T>& out) {
    z.backend()->run(n, InnerProducts<T>{z, r, n, k, 1, out.y});
  };
  const Array<T> e(Count{k} * k, system.backend);
  for (Count j = 0; j < k; ++j) {
    system.a(z.data() + j * n, {.y = product});
    restriction(product.data(), {.y = e.data() + j * k});
  }
  return through(restriction, LocalMatrix<T>(Dense<T>{k, k, e, Order::column_major}),
                 LocalMatrix<T>(Dense<T>{n, k, z, Order::column_major}));
}

// Nicolaides, SIAM J. Numer. Anal. 24 (1987). The subdomains grow by pairing along the strongest couplings,
// so they end at jumps in the coefficients, which is where the small eigenvalues come from.
template <class T>
CoarseSolve<T> deflate_subdomains(const LocalMatrix<T>& a, int most) {
  // The dense inverse should cost no more than a few vectors.
  if (most == 0) most = std::min(static_cast<int>(2 * std::sqrt(a.rows())), 512);
  const CheckedCsr<T> csr = a.checked_csr();
  const int size = a.analysis().block_size;
  const auto coarsener =
      make_aggregation<T>({.coarsening = Coarsening::pairwise, .strength_threshold = 0.2}, true, {}, 0);
  Level<T> level(Blocks<T>(csr, csr.blocks(size), size), false);
  std::vector<Blocks<T>> steps;
  while (level.unknowns() > most) {
    const Count count = coarsener->select(level);
    if (count == 0 || count > 0.9 * level.unknowns()) break;
    const Blocks<T>& p = steps.emplace_back(coarsener->interpolate(level, 1).p);
    const GalerkinPatterns patterns(p, level.a, p);
    const Blocks<T> r = patterns.restriction(p);
    level = level.next(patterns.product(r, level.a, p), r, false);
  }
  if (steps.empty()) return nullptr;
  Blocks<T> z = steps.back();
  for (auto p = steps.rbegin() + 1; p != steps.rend(); ++p) z = p->times(z);
  return through(matrix_of(z.transposed(TransposedPattern(z), true)).prepare(0).faster, matrix_of(level.a),
                 matrix_of(z));
}

#define INSTANTIATE(T)                                                                    \
  template CoarseSolve<T> deflate_vectors(const KrylovSystem<T>&, const LocalVector<T>&); \
  template CoarseSolve<T> deflate_subdomains(const LocalMatrix<T>&, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
