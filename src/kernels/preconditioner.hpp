// The kernels of the preconditioners other than multigrid.
#pragma once

#include "krylith/kernels/analysis.hpp"
#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/epilogue.hpp"

namespace krylith::kernels {

/// The inverse of each diagonal entry. One with no inverse takes its row's weight.
template <class T>
struct InvertDiagonal {
  CsrLayout<T> a;
  In<Real<T>> weights;
  Out<T> factors;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count k = a.find(i, i);
    const Native<T> inverse = k < 0 ? Native<T>{} : guarded_ratio<Native<T>>(Real<T>{1}, a.values[k]);
    factors[i] = inverse == Native<T>{} ? Native<T>(weights[i]) : inverse;
  }
};

/// Flags the constraints of a saddle point: the rows whose diagonal is zero, or has the opposite sign.
template <class T>
struct FlagConstraints {
  In<T> diagonal;
  In<RowKind> kinds;
  Real<T> primary_sign;
  Out<Index> flags;

  KRYLITH_INLINE void operator()(Count i) const {
    flags[i] = kinds[i] == RowKind::zero_diagonal ||
               (kinds[i] == RowKind::ordinary && real_part(diagonal[i]) * primary_sign < 0);
  }
};

/// Puts the flagged unknowns after the others, each kind in its own order.
struct SplitUnknowns {
  In<Index> flags;
  Offsets flagged_before;
  Index unflagged;
  Out<Index> places, order;

  KRYLITH_INLINE void operator()(Count i) const {
    places[i] = flags[i] ? unflagged + flagged_before[i] : i - flagged_before[i];
    order[places[i]] = i;
  }
};

/// The given rows of a matrix, with those columns whose places lie in a range. Null places keep the order.
template <class T>
struct Submatrix {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  In<Index> rows, places;
  Index first, end;
  In<T> divisors;  ///< If given, each row is divided by minus its own

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    a.for_each(rows[i], [&](Index j, Native<T> value) {
      const Index place = places ? places[j] : j;
      if (place >= first && place < end) visit(place - first, divisors ? -value / divisors[rows[i]] : value);
    });
  }
};

/// [-D^-1 B; I] in the matrix's own order. The constraints' rows times this are the Schur complement.
template <class T>
struct Eliminator {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  Submatrix<T> coupling;
  Count
      longest_row;  ///< A longer one is left out. It would make the complement dense, and adds only rank one.

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Index place = coupling.places[i];
    if (place >= coupling.first) return visit(place - coupling.first, Native<T>(Real<T>{1}));
    if (coupling.a.offsets[i + 1] - coupling.a.offsets[i] <= longest_row) coupling.for_each(place, visit);
  }
};

/// Hands x[indices[i]] to the epilogue.
template <class T>
struct GatherProduct {
  using Sum = typename Epilogue<T>::Sum;
  In<Index> indices;
  In<T> x;
  Epilogue<T> out;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const { out(Element{i}, x[indices[i]], sum); }
};

template <class T>
using PreconditionerKernelsOf =
    List<InvertDiagonal<T>, FlagConstraints<T>, ToCsr<Submatrix<T>>, ToCsr<Eliminator<T>>, GatherProduct<T>>;

struct PreconditionerKernels : List<SplitUnknowns, ForEachScalar<PreconditionerKernelsOf>> {};

}  // namespace krylith::kernels
