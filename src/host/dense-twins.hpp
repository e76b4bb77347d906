// The host's twins of the sum, the transpose and the norms of dense matrices.
#if defined(KRYLITH_HOST_DENSE) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_DENSE
#undef KRYLITH_HOST_DENSE
#else
#define KRYLITH_HOST_DENSE
#endif

#include "krylith/host/transpose-inl.hpp"
#include "krylith/kernels/dense/combine.hpp"
#include "krylith/kernels/dense/norms.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

using namespace kernels;

/// Entries `begin` to `end` in the order of Z, which is X or Y, or lies apart: none depends on another.
template <class T>
HWY_INLINE void combine_along_rows(const CombineDense<T>& kernel, Count begin, Count end, Count x_step) {
  const Count cols = kernel.cols;
  for (Count i = begin < cols ? 0 : begin / cols; i * cols < end; ++i) {
    const Native<T>* x = kernel.x.values + i * kernel.x.row_stride;
    Native<T>* z = kernel.z + i * kernel.z_stride;
    const Count first = std::max<Count>(begin - i * cols, 0), last = std::min(end - i * cols, cols);
#pragma omp simd
    for (Count j = first; j < last; ++j) z[j] = kernel.combined(i, j, x[j * x_step]);
  }
}

template <class T>
HWY_INLINE void combine_tile(const CombineDense<T>& kernel, Count top, Count left) {
  TransposedTile<Native<T>> tile;
  const Count rows = std::min(tile.max_rows, kernel.rows - top),
              cols = std::min(tile.max_cols, kernel.cols - left);
  tile.read(kernel.x.values + left * kernel.x.column_stride + top, kernel.x.column_stride, rows, cols);
  const bool bypasses_caches =
      !is_complex<T> && !kernel.y && kernel.rows * kernel.cols * sizeof(T) > 32 << 20;
  for (Count i = 0, ahead = 4; i < rows; ++i) {
    const Native<T>* x = tile.values + i * tile.stride;
    Native<T>* z = kernel.z + (top + i) * kernel.z_stride + left;
    Count j = 0;
    if constexpr (!is_complex<T>) {
      if (bypasses_caches) {
        // Only the cache lines that the row shares with its neighbours have to be fetched.
        if (i + ahead < rows)
          prefetch_run(z + ahead * kernel.z_stride, 1),
              prefetch_run(z + ahead * kernel.z_stride + cols - 1, 1);
        for (; j < cols && reinterpret_cast<std::uintptr_t>(z + j) % 64 != 0; ++j) z[j] = kernel.scaled(x[j]);
        for (const Count end = cols - (cols - j) % (64 / sizeof(T)); j < end; j += width<T>)
          store_past_caches<T>(kernel.alpha * load(x + j), z + j);
      }
    }
    if (!bypasses_caches && i + ahead < rows) prefetch_run(z + ahead * kernel.z_stride, cols);
#pragma omp simd
    for (Count k = j; k < cols; ++k) z[k] = kernel.combined(top + i, left + k, x[k]);
  }
  if (bypasses_caches) hwy::FlushStream();
}

template <class T>
HWY_INLINE void run_rows(const CombineDense<T>& kernel, Count begin, Count end) {
  if (kernel.x.column_stride == 1) return combine_along_rows(kernel, begin, end, 1);
  if (kernel.is_thin()) return combine_along_rows(kernel, begin, end, kernel.x.column_stride);
  // A task takes the share of the tiles that it has of the entries.
  constexpr Count height = TransposedTile<Native<T>>::max_rows, width = TransposedTile<Native<T>>::max_cols,
                  grain = CombineDense<T>::grain;
  const Count across = divide_up(kernel.cols, width), tiles = divide_up(kernel.rows, height) * across;
  const Count task = begin / grain, tasks = divide_up(kernel.rows * kernel.cols, grain);
  for (Count tile = task * tiles / tasks; tile < (task + 1) * tiles / tasks; ++tile)
    combine_tile(kernel, tile / across * height, tile % across * width);
}

/// Along a row, the sum stays in registers. Across rows, neighbouring tasks join up into longer runs.
template <std::floating_point T>
HWY_INLINE void run_rows(const SumRowPieces<T>& kernel, Count task, Count end) {
  const DenseLayout<T>& a = kernel.a;
  for (const Count length = kernel.width * kernel.depth; kernel.by_rows() && task < end; ++task) {
    const Count piece = task % kernel.pieces(), i = task / kernel.pieces();
    Sums<double, 1> sum{};
    run_elementwise(Fold<SumMagnitudes<T>>{{{a.values + i * a.row_stride}}}, piece * length,
                    std::min<Count>((piece + 1) * length, a.cols), sum);
    kernel.sums[piece * kernel.rows + i] = sum[0];
  }
  for (const Count strips = divide_up(kernel.rows, kernel.width); task < end;) {
    const Count piece = task / strips, joined = std::min(end - task, strips - task % strips);
    const Count top = task % strips * kernel.width, size = std::min(joined * kernel.width, kernel.rows - top);
    const Count last = std::min<Count>((piece + 1) * kernel.depth, a.cols), step = a.column_stride;
    double* sums = kernel.sums + piece * kernel.rows + top;
    std::fill_n(sums, size, 0);
    Count j = piece * kernel.depth;
    const auto size_of = [&](Count k) -> double { return std::fabs(a.values[top + j * step + k]); };
    for (; j + 4 <= last; j += 4) {
#pragma omp simd
      for (Count i = 0; i < size; ++i)
        sums[i] += (size_of(i) + size_of(i + step)) + (size_of(i + 2 * step) + size_of(i + 3 * step));
    }
    for (; j < last; ++j) {
      for (Count i = 0; i < size; ++i) sums[i] += size_of(i);
    }
    task += joined;
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
