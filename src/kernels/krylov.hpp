// The kernels of the Krylov methods that the automatic solve uses.
#pragma once

#include "krylith/kernels/krylov/bicgstab.hpp"
#include "krylith/kernels/krylov/cg.hpp"
#include "krylith/kernels/krylov/gmres.hpp"
#include "krylith/kernels/krylov/minres.hpp"
#include "krylith/kernels/krylov/richardson.hpp"

namespace krylith::kernels {

template <class T, class Stored>
using BasisKernels = List<GmresStart<T, Stored>, GmresProject<T, Stored>, GmresExtend<T, Stored>,
                          SubtractCombination<T, Stored>>;

template <class T>
using KrylovKernelsOf =
    List<NormaliseResidual<T>, CgDirection<T>, CgResidual<T>, BicgstabDirection<T>, BicgstabHalfStep<T>,
         BicgstabFullStep<T>, BasisKernels<T, T>, GmresCorrect<T>, RichardsonStep<T>, MinresStart<T>,
         MinresLanczos<T>, MinresStep<T>, TakeMagnitudes<T>, MakeRowScales<T>>;

struct KrylovKernels : List<ForEachScalar<KrylovKernelsOf>, BasisKernels<double, float>,
                            BasisKernels<std::complex<double>, std::complex<float>>> {};

}  // namespace krylith::kernels
