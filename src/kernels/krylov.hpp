// The kernels of the Krylov methods .
#pragma once

#include "krylith/kernels/krylov/bicgstab.hpp"
#include "krylith/kernels/krylov/cg.hpp"
#include "krylith/kernels/krylov/gmres.hpp"
#include "krylith/kernels/krylov/minres.hpp"
#include "krylith/kernels/krylov/richardson.hpp"

namespace krylith::kernels {

template <class T>
using KrylovKernelsOf = List<NormaliseResidual<T>, CgDirection<T>, CgResidual<T>, BicgstabDirection<T>,
                             BicgstabHalfStep<T>, BicgstabFullStep<T>, GmresProject<T>, GmresCorrect<T>,
                             GmresExtend<T>, SubtractCombination<T>, RichardsonStep<T>, MinresStart<T>,
                             MinresLanczos<T>, MinresStep<T>, TakeMagnitudes<T>, MakeRowScales<T>>;

struct KrylovKernels : ForEachScalar<KrylovKernelsOf> {};

}  // namespace krylith::kernels
