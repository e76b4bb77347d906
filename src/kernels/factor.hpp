// The kernels that compute incomplete factors and solve with them.
#pragma once

#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/elimination.hpp"

namespace krylith::kernels {

template <class T>
using FactorKernelsOf = List<AtOnce<Substitution<T>>, InTurn<Substitution<T>>, ToCsr<ScaledTriangle<T>>,
                             EliminateAtOnce<T>, EliminateInTurn<T>, ToCsr<Significant<T>>>;

struct FactorKernels
    : List<InTurn<Levelling>, CheckLevels, SketchMirror, PlaceEnds, ForEachScalar<FactorKernelsOf>> {};

}  // namespace krylith::kernels
