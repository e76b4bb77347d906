// The kernels of the Krylov methods and of the Jacobi preconditioner.
#pragma once

#include "krylith/kernels/krylov/bicgstab.hpp"
#include "krylith/kernels/krylov/cg.hpp"
#include "krylith/kernels/krylov/gmres.hpp"
#include "krylith/kernels/krylov/richardson.hpp"

namespace krylith::kernels {

/// Inverts a diagonal in place. Counts the entries with a positive and a negative real part.
/// An entry with no inverse takes its row's weight.
template <class T>
struct InvertDiagonal {
  using Sum = Sums<Count, 2>;
  Out<T> diagonal;
  In<Real<T>> weights;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& counts) const {
    const Native<T> inverse = guarded_ratio<Native<T>>(Real<T>{1}, diagonal[i]);
    const bool missing = inverse == Native<T>{};
    counts += {{real_part(inverse) > 0, real_part(inverse) < 0}};
    diagonal[i] = missing ? Native<T>(weights[i]) : inverse;
  }
};

template <class T>
using KrylovKernelsOf = List<NormaliseResidual<T>, CgDirection<T>, CgResidual<T>, BicgstabDirection<T>,
                             BicgstabHalfStep<T>, BicgstabFullStep<T>, GmresProject<T>, GmresCorrect<T>,
                             GmresExtend<T>, SubtractCombination<T>, RichardsonStep<T>, InvertDiagonal<T>>;

struct KrylovKernels : ForEachScalar<KrylovKernelsOf> {};

}  // namespace krylith::kernels
