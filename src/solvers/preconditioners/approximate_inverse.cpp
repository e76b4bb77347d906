#include "krylith/solvers/preconditioners/approximate_inverse.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/base/storage/survey.hpp"
#include "krylith/kernels/approximate_inverse.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
CheckedCsr<T> sparse_product(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  const double entries = estimate_product_entries(a.checked_csr(), b.checked_csr());
  if (entries > std::max(1e7, 100.0 * a.nonzeros()))
    fail(
        "a nearly full column would give the approximate inverse {:.0e} entries to set up; use 'ilu' or "
        "'ilut'",
        entries);
  return (a * b).checked_csr();
}

template <class T>
CheckedCsr<T> choose_pattern(const LocalMatrix<T>& a, const ApproximateInverseOptions& options,
                             bool only_lower) {
  CheckedCsr<T> power = a.checked_csr();
  if (options.power > 1) {
    LocalMatrix<T> scaled(CheckedCsr<T>(power, power.values.clone(a.backend())).arrays());
    scale_rows(LocalVector<T>(jacobi_factors(a)), scaled);
    power = scaled.checked_csr();
    for (int k = 1; k < options.power; ++k) power = sparse_product(LocalMatrix<T>(power.arrays()), scaled);
  }
  const Csr<T> chosen = extract_csr(
      Strongest<T>{power.layout(), only_lower ? a.survey()->kinds.data() : nullptr, options.longest_row},
      a.rows(), a.rows(), power.entries() + a.rows(), a.backend());
  return {Pattern::trusted(a.rows(), a.rows(), chosen.row_offsets, chosen.columns), chosen.values};
}

/// Fills in the values of `m`, as many rows at a time as a workspace that stays in cache has room for.
template <class T>
void solve_on_rows(const CheckedCsr<T>& h, const CsrLayout<T>& b, Real<T> sign, const CheckedCsr<T>& m) {
  const BackendPtr& backend = m.backend();
  const Count each = m.longest_row * (m.longest_row + 1) / 2, bytes = backend->is_host() ? 1 << 20 : 1 << 27;
  const Count rows = std::min<Count>(m.rows, std::max<Count>(1024, bytes / (each * sizeof(T) + 1)));
  const Array<T> work(rows * each, backend);
  // Neighbouring threads of a GPU want neighbouring words.
  const Count row_step = backend->is_host() ? each : 1, entry_step = backend->is_host() ? 1 : rows;
  for (Count first = 0; first < m.rows; first += rows) {
    backend->run(std::min(rows, m.rows - first),
                 SolveOnRows<T>{h.layout(), b, sign, m.view(), m.values, static_cast<Index>(first), work,
                                row_step, entry_step});
  }
}

// Kolotilina and Yeremin, "Factorized sparse approximate inverse preconditionings I", SIAM J. Matrix Anal.
// Appl. 14 (1993).
template <class T>
Prepared<T> set_up_fsai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options) {
  const Analysis analysis = a.analysis();
  if (analysis.symmetry == Symmetry::none || !analysis.diagonal_has_one_sign())
    fail("FSAI needs a Hermitian matrix whose diagonal has one sign; use 'spai' for others");
  const Real<T> sign = analysis.negative_diagonals > 0 ? -1 : 1;
  const CheckedCsr<T> g = choose_pattern(a, options, true);
  solve_on_rows(a.checked_csr(), {}, sign, g);
  const StoragePtr<T> lower = make_fast_layout(g),
                      upper = fast_product(transpose(LocalMatrix<T>(g.arrays()), Transpose::conjugate));
  const Array<T> half(a.rows(), a.backend());
  return made_of<T>([=](const T* x, const Epilogue<T>& out) {
    lower->multiply(x, {.y = half, .alpha = sign});
    upper->multiply(half.data(), out);
  });
}

// Chow, "A priori sparsity patterns for parallel sparse approximate inverse preconditioners", SIAM J. Sci.
// Comput. 21 (2000). The normal equations are those of W A, whose squares neither overflow nor underflow.
template <class T>
Prepared<T> set_up_spai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options) {
  const LocalVector<T> weights = LocalVector<Real<T>>(a.row_weights()).template clone<T>();
  const CheckedCsr<T> given = a.checked_csr(), pattern = choose_pattern(a, options, false);
  LocalMatrix<T> b(CheckedCsr<T>(given, given.values.clone(a.backend())).arrays());
  scale_rows(weights, b);
  solve_on_rows(sparse_product(b, transpose(b, Transpose::conjugate)), b.checked_csr().layout(), 1, pattern);
  LocalMatrix<T> m(pattern.arrays());
  scale_columns(weights, m);
  return made_of<T>(
      [product = fast_product(m)](const T* x, const Epilogue<T>& out) { product->multiply(x, out); });
}

}  // namespace

template <class T>
Fsai<T>::Fsai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options)
    : MatrixPreconditioner<T>("fsai", a,
                              [=](const LocalMatrix<T>& matrix) { return set_up_fsai(matrix, options); }) {
  check_ranges(options);
}

template <class T>
Spai<T>::Spai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options)
    : MatrixPreconditioner<T>("spai", a,
                              [=](const LocalMatrix<T>& matrix) { return set_up_spai(matrix, options); }) {
  check_ranges(options);
}

#define INSTANTIATE(T)     \
  template struct Fsai<T>; \
  template struct Spai<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
