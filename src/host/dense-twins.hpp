// The host's twin of the sum and transpose of dense matrices.
#if defined(KRYLITH_HOST_DENSE) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_DENSE
#undef KRYLITH_HOST_DENSE
#else
#define KRYLITH_HOST_DENSE
#endif

#include "krylith/host/packs-inl.hpp"
#include "krylith/kernels/dense/combine.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

using namespace kernels;

/// Z is X or Y, or lies apart from them, so no entry depends on another.
template <class T>
HWY_INLINE void combine_run(const CombineDense<T>& kernel, Count i, Count first, Count last, Count x_step) {
  const Native<T>* x = kernel.x.values + i * kernel.x.row_stride;
  Native<T>* z = kernel.z + i * kernel.z_stride;
#pragma omp simd
  for (Count j = first; j < last; ++j) z[j] = kernel.combined(i, j, x[j * x_step]);
}

template <class T>
HWY_INLINE void run_rows(const CombineDense<T>& kernel, Count begin, Count end) {
  const Count rows = kernel.rows, cols = kernel.cols;
  if (kernel.x.column_stride == 1) {
    for (Count i = begin / cols; i * cols < end; ++i)
      combine_run(kernel, i, std::max<Count>(begin - i * cols, 0), std::min(end - i * cols, cols), 1);
    return;
  }
  // A task takes the share of the tiles that it has of the entries.
  constexpr Count height = 512 / sizeof(T), width = 64, grain = CombineDense<T>::grain;
  const Count across = divide_up(cols, width), tiles = divide_up(rows, height) * across;
  const Count task = begin / grain, tasks = divide_up(rows * cols, grain);
  for (Count tile = task * tiles / tasks; tile < (task + 1) * tiles / tasks; ++tile) {
    const Count top = tile / across * height, left = tile % across * width;
    for (Count i = top; i < std::min(top + height, rows); ++i)
      combine_run(kernel, i, left, std::min(left + width, cols), kernel.x.column_stride);
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
