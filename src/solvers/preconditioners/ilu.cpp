#include "krylith/solvers/preconditioners/ilu.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/elimination.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/direct/matching.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"
#include "krylith/solvers/preconditioners/pivoted_ilut.hpp"
#include "krylith/solvers/preconditioners/triangular_factors.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
using MatrixPtr = std::shared_ptr<const LocalMatrix<T>>;

template <class T>
MatrixPtr<T> shared(LocalMatrix<T> a) {
  return std::make_shared<LocalMatrix<T>>(std::move(a));
}

/// The matrix, with its rows in an order that leaves no zero on the diagonal.
template <class T>
struct FullDiagonal {
  explicit FullDiagonal(const LocalMatrix<T>& a) : matrix(a.share_matrix()) {
    if (a.analysis().zero_diagonals == 0) return;
    std::vector<Index> matched(a.rows());
    for (Index i = 0; const Index j : match(fetch(a), a.is_hermitian()).columns) matched[j] = i++;
    rows = Array<Index>(std::move(matched)).on(a.backend());
    matrix = shared(submatrix(a, rows, progression(a.rows(), a.backend())));
  }

  MatrixPtr<T> matrix;
  Array<Index> rows;  ///< Empty if they are in their own order
};

/// `a`, with a zero wherever eliminating with the left part of `lower` and the right part of `upper` fills
/// in.
template <class T>
MatrixPtr<T> with_fill(const LocalMatrix<T>& a, const LocalMatrix<T>& lower, const LocalMatrix<T>& upper) {
  return shared(
      add(1, a, 0, lower_triangle(lower, WithDiagonal::no) * upper_triangle(upper, WithDiagonal::no)));
}

/// A Hermitian matrix may store a zero whose mirror image it lacks, and only one factor could fill in there.
template <class T>
MatrixPtr<T> with_mirrors(const MatrixPtr<T>& a) {
  if (reduce(a->backend(), a->rows(), SketchMirror{a->checked_csr().view()}) == 0) return a;
  return shared(add(1, *a, 0, transpose(*a)));
}

/// An entry of level p comes from two whose levels add up to p - 1. Saad, Iterative Methods for Sparse Linear
/// Systems, 2nd ed., section 10.3.3.
template <class T>
MatrixPtr<T> with_levels(const MatrixPtr<T>& a, int levels) {
  std::vector<MatrixPtr<T>> up_to = {a};
  for (int p = 1; p <= levels; ++p) {
    up_to.push_back(up_to.back());
    for (int q = 0; q < p; ++q) up_to[p] = with_fill(*up_to[p], *up_to[q], *up_to[p - 1 - q]);
  }
  return up_to.back();
}

Count band_of(const Pattern& a) { return a.lower_bandwidth + a.upper_bandwidth + 1; }

/// Gives the matrix new values, which are its factors, and returns D^-1.
template <class T>
Array<T> eliminate(ByLevels<T>& a, bool is_hermitian = false, Real<T> shift = 0,
                   Index* indefinite = nullptr) {
  const BackendPtr& backend = a.matrix.backend();
  a.matrix.values = a.matrix.values.clone(backend);
  Array<T> inverses(a.matrix.rows, backend);
  const Array<Index> finished = zeros<Index>(a.matrix.rows, backend);
  const Elimination<T> rows{a.matrix.view(), band_of(a.matrix), a.matrix.values, inverses,  a.matrix.values,
                            inverses,        is_hermitian,      shift,           indefinite};
  for (const Stretch& stretch : a.levels.stretches(a.matrix)) {
    if (stretch.levels == 1) {
      backend->run(stretch.end - stretch.first, EliminateAtOnce<T>{rows, stretch});
    } else {
      backend->run(1, EliminateInTurn<T>{rows, stretch, finished});
    }
  }
  return inverses;
}

template <class T>
struct SweptFactors {
  /// Each sweep eliminates all rows at once, with the rows of the sweep before. After Chow and Patel,
  /// "Fine-grained parallel incomplete LU factorization", SIAM J. Sci. Comput. 37 (2015).
  SweptFactors(const LocalMatrix<T>& matrix, int sweeps)
      : factors(matrix.checked_csr()), inverses(jacobi_factors(matrix)) {
    const CheckedCsr<T> a = factors;
    const Stretch all{0, a.rows, 1, static_cast<float>(a.mean_row_length())};
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const Array<T> known = std::exchange(factors.values, a.values.clone(a.backend())),
                     known_inverses = std::exchange(inverses, {a.rows, a.backend()});
      a.backend()->run(
          a.rows,
          EliminateAtOnce<T>{{a.view(), band_of(a), factors.values, inverses, known, known_inverses}, all});
    }
  }

  CheckedCsr<T> factors;
  Array<T> inverses;
};

/// Adds the fill of the pattern so far, factors on that, and keeps what is large, until little is gained.
/// After Anzt, Chow and Dongarra, "ParILUT", SIAM J. Sci. Comput. 40 (2018).
template <class T>
MatrixPtr<T> with_large_fill(const MatrixPtr<T>& a, const IlutOptions& options) {
  const BackendPtr backend = a->backend();
  const Index n = a->rows();
  const double most = std::max<double>(options.max_fill * a->nonzeros(), a->nonzeros() + n);
  MatrixPtr<T> kept = a;
  for (Count before = 0; kept->nonzeros() > 1.2 * before && before < 0.8 * most;) {
    before = kept->nonzeros();
    // A full row and column would make every position a candidate.
    if (const Pattern so_far = kept->checked_csr(); estimate_product_entries(so_far, so_far) > 50 * most)
      break;
    ByLevels<T> ordered(*with_fill(*a, *kept, *kept), RowOrder::given);
    const CheckedCsr<T> candidates = ordered.matrix;
    const Array<T> inverses = eliminate(ordered);
    Significant<T> large{candidates.layout(), ordered.matrix.values, inverses,
                         static_cast<Real<T>>(options.drop_tolerance)};
    const auto count = [&, lengths = Array<Index>(n, backend)] {
      backend->run(n, CountEntries<Significant<T>>{large, lengths});
      return scan(lengths, candidates.entries()).total;
    };
    while (count() > most) large.tolerance = std::max<Real<T>>(2 * large.tolerance, 1e-6);
    kept = shared(permute(LocalMatrix<T>(extract_csr(large, n, n, candidates.entries(), backend)),
                          places_in_list("order", ordered.order, n, backend)));
  }
  return kept;
}

template <class T>
Prepared<T> factor(const LocalMatrix<T>& a, RowOrder order, const Array<Index>& rows, bool is_hermitian) {
  ByLevels<T> ordered(a, order);
  const Array<T> inverses = eliminate(ordered, is_hermitian && rows.empty());
  return substitute_exactly(ordered, inverses, {.rows = rows});
}

// Manteuffel, "An incomplete factorization technique for positive definite linear systems", Math. Comp. 34
// (1980).
template <class T>
Prepared<T> factor_definitely(const LocalMatrix<T>& a, const IluOptions& options) {
  if (const Analysis analysis = a.analysis();
      analysis.symmetry == Symmetry::none || !analysis.diagonal_has_one_sign())
    fail("incomplete Cholesky needs a Hermitian matrix whose diagonal has one sign; use 'ilu' for others");
  const ByLevels<T> filled(*with_levels(with_mirrors(a.share_matrix()), options.levels), RowOrder::given);
  for (Real<T> shift = 0; shift < 1e6; shift = std::max<Real<T>>(4 * shift, 1.0 / 256)) {
    ByLevels<T> ordered = filled;
    const Array<Index> indefinite = zeros<Index>(1, a.backend());
    const Array<T> inverses = eliminate(ordered, a.is_hermitian(), shift, indefinite.data());
    if (indefinite.get(0) == 0) return substitute_exactly(ordered, inverses);
  }
  fail(
      "incomplete Cholesky needs a definite matrix, but this one's diagonal is tiny beside its other "
      "entries");
}

}  // namespace

template <class T>
Ilu<T>::Ilu(const LocalMatrix<T>& a, const IluOptions& options, RowOrder order)
    : MatrixPreconditioner<T>(
          order == RowOrder::given ? "ilu" : "multicolor-ilu", a, [=](const LocalMatrix<T>& given) {
            const auto [matrix, rows] = FullDiagonal<T>(given);
            const bool is_symmetric = given.analysis().symmetry != Symmetry::none && rows.empty();
            return factor(*with_levels(is_symmetric ? with_mirrors(matrix) : matrix, options.levels), order,
                          rows, given.is_hermitian());
          }) {
  check_ranges(options);
}

template <class T>
IncompleteCholesky<T>::IncompleteCholesky(const LocalMatrix<T>& a, const IluOptions& options)
    : MatrixPreconditioner<T>(
          "ic", a, [=](const LocalMatrix<T>& given) { return factor_definitely(given, options); }) {
  check_ranges(options);
}

template <class T>
FixedPointIlu<T>::FixedPointIlu(const LocalMatrix<T>& a, const IluOptions& options)
    : MatrixPreconditioner<T>("fixed-point-ilu", a, [=](const LocalMatrix<T>& given) {
        const auto [matrix, rows] = FullDiagonal<T>(given);
        const auto [factors, inverses] =
            SweptFactors<T>(*with_levels(matrix, options.levels), options.factor_sweeps);
        return substitute_by_sweeps(factors, inverses, options.solve_sweeps, rows);
      }) {
  check_ranges(options);
}

template <class T>
Ilut<T>::Ilut(const LocalMatrix<T>& a, const IlutOptions& options)
    : MatrixPreconditioner<T>("ilut", a, [=](const LocalMatrix<T>& given) {
        if (options.pivot) return set_up_pivoted_ilut(given, options);
        const auto [matrix, rows] = FullDiagonal<T>(given);
        return factor(*with_large_fill(matrix, options), RowOrder::given, rows, given.is_hermitian());
      }) {
  check_ranges(options);
}

#define INSTANTIATE(T)                   \
  template struct Ilu<T>;                \
  template struct IncompleteCholesky<T>; \
  template struct FixedPointIlu<T>;      \
  template struct Ilut<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
