// Builds the layout of kernels/stencil.hpp.
#include <fmt/core.h>

#include <algorithm>

#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {

using namespace kernels;

template <class T>
StoragePtr<T> make_stencil(const CheckedCsr<T>& a) {
  using Layout = StencilLayout<T>;
  const BackendPtr& backend = a.backend();
  if (a.entries() == 0) return nullptr;
  const auto found = a.diagonals(std::min<Count>(Layout::max_diagonals, 3 * a.entries() / a.rows / 2));
  if (!found) return nullptr;

  const int count = static_cast<int>(found->size());
  const Array<std::uint8_t> present(divide_up(count, 8) * a.rows, backend);
  std::vector<Array<T>> values;
  Layout layout{a.rows, a.cols, count, present};
  for (int d = 0; d < count; ++d)
    layout.diagonals[d] = {values.emplace_back(a.rows, backend), {}, (*found)[d].offset};
  backend->run(a.rows, FillStencil<T>{a.layout(), layout});

  const Array<T> samples(count, backend);
  SampleStencil<T> sample{.stencil = layout, .samples = samples};
  ClassifyStencil<T> classify{layout, samples};
  for (int d = 0; d < count; ++d) {
    sample.rows[d] = (*found)[d].row;
    for (int upper = d + 1; upper < count; ++upper) {
      if ((*found)[upper].offset == -(*found)[d].offset) classify.mirrors[d] = values[upper];
    }
  }
  backend->run(count, sample);
  const StencilTraits traits = reduce(backend, a.rows, classify);
  const std::vector<T> constants = samples.to_vector();

  // From right to left, so that an upper diagonal is settled before its mirror image asks for it.
  int stored = 0;
  for (int d = count - 1; d >= 0; --d) {
    auto& diagonal = layout.diagonals[d];
    const auto mirror =
        std::find_if(layout.diagonals + d + 1, layout.diagonals + count,
                     [&](const auto& upper) { return upper.offset == -diagonal.offset && upper.values; });
    if ((traits.varies >> d & 1) == 0) {
      diagonal.values = {}, diagonal.constant = constants[d], values[d] = {};
    } else if ((traits.unlike_mirror >> d & 1) == 0 && mirror != layout.diagonals + count) {
      diagonal.values = mirror->values, diagonal.shift = diagonal.offset, values[d] = {};
    } else {
      ++stored;
    }
  }
  return private_storage(fmt::format("stencil ({} of {} diagonals stored)", stored, count),
                         present.bytes() + Count{stored} * a.rows * sizeof(T), backend, a.rows,
                         Product<Layout>{layout}, present, values);
}

#define INSTANTIATE(T) template StoragePtr<T> make_stencil(const CheckedCsr<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
