// The kernels that make up the less common Krylov methods.
#pragma once

#include "krylith/kernels/krylov/bicgstab_l.hpp"
#include "krylith/kernels/krylov/chebyshev.hpp"
#include "krylith/kernels/krylov/cocg.hpp"
#include "krylith/kernels/krylov/cr.hpp"
#include "krylith/kernels/krylov/idr.hpp"
#include "krylith/kernels/krylov/lsqr.hpp"
#include "krylith/kernels/krylov/pipelined_cg.hpp"
#include "krylith/kernels/krylov/qmrcgstab.hpp"

namespace krylith::kernels {

template <class T>
using RecurrenceKernelsOf =
    List<InnerProducts<T>, Scramble<T>, PipelinedCgStep<T>, CrDirection<T>, CrStep<T>, CocgDirection<T>,
         CocgStep<T>, QmrcgstabHalfStep<T>, QmrcgstabFullStep<T>, BicgstabLDirections<T>,
         BicgstabLResiduals<T>, BicgstabLPolynomial<T>, BicgstabLMinimise<T>, IdrDirection<T>,
         IdrCoefficients<T>, IdrStep<T>, ChebyshevStep<T>, ChebyshevAdvance<T>, LsqrLeft<T>, LsqrRight<T>,
         SquareRows<T>>;

struct RecurrenceKernels : ForEachScalar<RecurrenceKernelsOf> {};

}  // namespace krylith::kernels
