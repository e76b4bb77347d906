// Benzi, Golub and Liesen, "Numerical solution of saddle point problems", Acta Numerica 14 (2005), 10.1.
#include "krylith/solvers/preconditioners/schur.hpp"

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/base/storage/survey.hpp"
#include "krylith/kernels/elimination.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/relaxation.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// The flagged rows are the second block.
template <class T>
Prepared<T> eliminate_block(const LocalMatrix<T>& matrix, const Array<Index>& flags, SchurForm form,
                            const InverseFactory<T>& for_primary, const InverseFactory<T>& for_complement) {
  const BackendPtr backend = matrix.backend();
  const CheckedCsr<T> a = matrix.checked_csr();
  const Scanned flagged = scan(flags, a.rows);
  const Index n = a.rows, second = flagged.total, split = n - second;
  const Array<Index> places(n, backend), order(n, backend);
  backend->run(n, SplitUnknowns{flags, view(flagged.offsets), split, places, order});

  const auto part = [&](Index first_row, Index first, Index end) {
    return Submatrix<T>{a.layout(), order.data() + first_row, places, first, end};
  };
  const auto extract = [&](const auto& layout, Index rows, Index cols) {
    return CheckedCsr<T>(extract_csr(layout, rows, cols, a.entries() + n, backend));
  };
  const PartInverse<T> primary(LocalMatrix<T>(extract(part(0, 0, split), split, split).arrays()),
                               for_primary);
  const StoragePtr<T> b = form == SchurForm::diagonal
                              ? nullptr
                              : make_fast_layout(extract(part(0, split, n), split, second)),
                      c = form == SchurForm::full
                              ? make_fast_layout(extract(part(split, 0, split), second, split))
                              : nullptr;

  const Array<T> diagonal = a.diagonal();
  Eliminator<T> eliminator{part(0, split, n), 1000 + static_cast<Count>(std::sqrt(a.entries()))};
  eliminator.coupling.divisors = diagonal;
  const Submatrix<T> rows{a.layout(), order.data() + split, {}, 0, n};
  const LocalMatrix<T> product(
      Blocks<T>(extract(rows, second, n)).times(Blocks<T>(extract(eliminator, n, second))).to_csr().arrays());
  const PartInverse<T> complement(product, for_complement);

  const Array<T> residual(n, backend), solution(n, backend);
  const auto apply = [=](const T* x, const Epilogue<T>& out) {
    T *r = residual.data(), *y = solution.data();
    backend->run(n, GatherProduct<T>{order, x, {.y = r}});
    if (c) primary.apply(r, {.y = y}), c->multiply(y, {.y = r + split, .alpha = Real<T>{-1}, .b = r + split});
    // The complement has the opposite sign to A, so the definite form negates it.
    complement.apply(r + split, {.y = y + split, .alpha = Real<T>(b ? 1 : -1)});
    if (b) b->multiply(y + split, {.y = r, .alpha = Real<T>{-1}, .b = r});
    primary.apply(r, {.y = y});
    backend->run(n, GatherProduct<T>{places, y, out});
  };
  return made_of<T>(apply, primary, complement);
}

template <class T>
Array<Index> flag_constraints(const LocalMatrix<T>& a, Index split) {
  if (split < 0 || (split > 0 && split >= a.rows()))
    fail("the second block cannot start at row {} of {}", split, a.rows());
  Array<Index> flags(a.rows(), a.backend());
  if (split > 0) return a.backend()->run(a.rows(), NumberFields{2, split, flags}), flags;
  const Analysis analysis = a.analysis();
  const Real<T> sign = analysis.positive_diagonals >= analysis.negative_diagonals ? 1 : -1;
  a.backend()->run(a.rows(), FlagConstraints<T>{a.checked_csr().diagonal(), a.survey()->kinds, sign, flags});
  return flags;
}

// Saad, "ILUM: a multi-elimination ILU preconditioner for general sparse matrices", SIAM J. Sci. Comput. 17
// (1996).
template <class T>
Prepared<T> eliminate_independent_set(const LocalMatrix<T>& a, const EliminationOptions& options,
                                      const InverseFactory<T>& last) {
  const Array<Index> independent = maximal_independent_set(a), flags(a.rows(), a.backend());
  fill(flags, 1);
  a.backend()->run(independent.size(),
                   UnflagPivots<T>{a.checked_csr().layout(), independent, a.survey()->weights, flags});
  const auto next = [&](const LocalMatrix<T>& complement) -> std::shared_ptr<const Operator<T>> {
    const CheckedCsr<T> s = complement.checked_csr();
    const Array<T> inverses = jacobi_factors(complement);
    const Significant<T> large{s.layout(), s.values, inverses, static_cast<Real<T>>(options.drop_tolerance)};
    const LocalMatrix<T> kept(extract_csr(large, s.rows, s.cols, s.entries(), s.backend()));
    if (options.levels == 1) return last(kept);
    return std::make_shared<MultiElimination<T>>(
        kept, EliminationOptions{options.levels - 1, options.drop_tolerance}, last);
  };
  return eliminate_block<T>(a, flags, SchurForm::full, or_default<Jacobi<T>, T>(nullptr), next);
}

}  // namespace

template <class T>
Schur<T>::Schur(const LocalMatrix<T>& a, SchurForm form, Factory primary, Factory complement, Index split)
    : MatrixPreconditioner<T>("schur", a, [=](const LocalMatrix<T>& matrix) {
        return eliminate_block(matrix, flag_constraints(matrix, split), form, or_default<Amg<T>>(primary),
                               or_default<Jacobi<T>>(complement));
      }) {}

template <class T>
MultiElimination<T>::MultiElimination(const LocalMatrix<T>& a, const EliminationOptions& options,
                                      InverseFactory<T> last)
    : MatrixPreconditioner<T>("multi-elimination", a, [=](const LocalMatrix<T>& matrix) {
        return eliminate_independent_set(matrix, options, or_default<Ilu<T>>(last));
      }) {
  check_ranges(options);
}

#define INSTANTIATE(T)      \
  template struct Schur<T>; \
  template struct MultiElimination<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
