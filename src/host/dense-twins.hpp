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

/// Entries `begin` to `end` in the order of Z, which is X or Y, or lies apart: none depends on another.
template <class T>
HWY_INLINE void combine_along_rows(const CombineDense<T>& kernel, Count begin, Count end, Count x_step) {
  const Count cols = kernel.cols;
  for (Count i = begin / cols; i * cols < end; ++i) {
    const Native<T>* x = kernel.x.values + i * kernel.x.row_stride;
    Native<T>* z = kernel.z + i * kernel.z_stride;
    const Count first = std::max<Count>(begin - i * cols, 0), last = std::min(end - i * cols, cols);
#pragma omp simd
    for (Count j = first; j < last; ++j) z[j] = kernel.combined(i, j, x[j * x_step]);
  }
}

template <class T>
HWY_INLINE void prefetch_run(const T* first, Count count) {
  for (Count k = 0; k < count; k += 64 / sizeof(T)) __builtin_prefetch(first + k);
}

/// Goes through a buffer, so that both matrices are walked in runs, and no stride crowds a set of the cache.
template <Count Height, Count Width, class T>
HWY_INLINE void combine_tile(const CombineDense<T>& kernel, Count top, Count left) {
  constexpr Count stride = Height + 64 / sizeof(T), ahead = 4;
  const Count height = std::min(Height, kernel.rows - top), width = std::min(Width, kernel.cols - left);
  Native<T> buffer[Width * stride];
  for (Count j = 0; j < width; ++j) {
    const Native<T>* column = kernel.x.values + (left + j) * kernel.x.column_stride + top;
    if (j + ahead < width) prefetch_run(column + ahead * kernel.x.column_stride, height);
    std::copy_n(column, height, buffer + j * stride);
  }
  for (Count i = 0; i < height; ++i) {
    Native<T>* z = kernel.z + (top + i) * kernel.z_stride + left;
    if (i + ahead < height) prefetch_run(z + ahead * kernel.z_stride, width);
#pragma omp simd
    for (Count j = 0; j < width; ++j) z[j] = kernel.combined(top + i, left + j, buffer[j * stride + i]);
  }
}

template <class T>
HWY_INLINE void run_rows(const CombineDense<T>& kernel, Count begin, Count end) {
  if (kernel.x.column_stride == 1) return combine_along_rows(kernel, begin, end, 1);
  if (kernel.is_thin() || kernel.rows * kernel.cols <= 2048)
    return combine_along_rows(kernel, begin, end, kernel.x.column_stride);
  // A task takes the share of the tiles that it has of the entries.
  constexpr Count height = 512 / sizeof(T), width = 64, grain = CombineDense<T>::grain;
  const Count across = divide_up(kernel.cols, width), tiles = divide_up(kernel.rows, height) * across;
  const Count task = begin / grain, tasks = divide_up(kernel.rows * kernel.cols, grain);
  for (Count tile = task * tiles / tasks; tile < (task + 1) * tiles / tasks; ++tile)
    combine_tile<height, width>(kernel, tile / across * height, tile % across * width);
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
