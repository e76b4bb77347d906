#include "krylith/solvers/multigrid/level.hpp"

#include "krylith/kernels/multigrid/scaling.hpp"

namespace krylith {

using namespace kernels;

template <class T>
Level<T>::Level(Blocks<T> matrix, bool by_row_norm, const Array<Real<T>>& noise)
    : a(std::move(matrix)),
      left(unknowns(), a.backend()),
      right(unknowns(), a.backend()),
      radii(unknowns(), a.backend()) {
  const ScaleSurvey survey =
      reduce(a.backend(), unknowns(), FindScales<T>{a.layout(), by_row_norm, noise, left, right, radii});
  radius = survey.radius;
  typical_exponent = survey.exponents / std::max<Count>(survey.unknowns, 1);
  if (survey.unlike_scales == 0) left = right;
}

template <class T>
Level<T> Level<T>::next(Blocks<T> matrix, const Blocks<T>& restriction, bool by_row_norm) const {
  const Array<Real<T>> noise(matrix.rows * matrix.height, a.backend());
  a.backend()->run(noise.size(), BoundNoise<T>{restriction.layout(), right, noise});
  return {std::move(matrix), by_row_norm, noise};
}

#define INSTANTIATE(T) template struct Level<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
