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
  typical_exponent = survey.counts[survey.exponents] / std::max<Count>(survey.counts[survey.unknowns], 1);
  contrast = squared_magnitude(survey.largest.value * survey.inverse.value);
  if (survey.counts[survey.unlike_scales] == 0) left = right;
}

template <class T>
Level<T> Level<T>::next(Blocks<T> matrix, const Blocks<T>& restriction, bool by_row_norm) const {
  const Array<Real<T>> noise(matrix.rows * matrix.height, a.backend());
  a.backend()->run(noise.size(), BoundNoise<T>{restriction.layout(), right, noise});
  return {std::move(matrix), by_row_norm, noise};
}

template <class T>
bool Level<T>::has_scaled_rows(const CheckedCsr<T>& scalars) const {
  const Count samples = std::min(scalars.rows, 1024);
  const auto orders = reduce(a.backend(), samples, SampleImbalance<T>{scalars.layout(), right, samples});
  return orders[0] > 2 * orders[1] + samples;
}

template <class T>
void Level<T>::divide_columns_by_diagonal(const Blocks<T>& matrix) const {
  const CheckedCsr<T> csr = matrix.to_csr();
  for (const Array<T>& scales : {left, right}) {
    a.backend()->run(csr.rows,
                     Rescale<T, T>{csr.lanes(), csr.layout(), {}, scales, false, false, matrix.values});
  }
}

template <class T>
std::optional<double> Level<T>::keep_if_close(const Calibration<T>& old) {
  const double drift =
      reduce(a.backend(), unknowns(), MeasureDrift<T>{left, old.left, radii, old.radii}).value;
  if (drift > 0.15) return {};
  left = old.left, right = old.right;
  return old.spectral_radius * (1 + drift);
}

#define INSTANTIATE(T) template struct Level<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
