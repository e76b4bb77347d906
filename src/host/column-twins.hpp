// The host's twin of the product of CSR with a bundle.
#if defined(KRYLITH_HOST_COLUMN) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_COLUMN
#undef KRYLITH_HOST_COLUMN
#else
#define KRYLITH_HOST_COLUMN
#endif

#include "krylith/host/packs-inl.hpp"
#include "krylith/kernels/column.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

using namespace kernels;

/// A row of the bundle is one or two SIMD registers, so an entry costs one load and one multiply-add.
template <std::floating_point T>
HWY_INLINE void run_rows(const CsrBundleProduct<T>& kernel, Count begin, Count end) {
  constexpr int bytes = std::min<int>(pack_bytes, bundle_width<T> * sizeof(T)), lanes = bytes / sizeof(T),
                packs = bundle_width<T> / lanes;
  using Row = typename PackOf<T, bytes>::Type;
  const Index* columns = kernel.a.columns;
  const T *values = kernel.a.values, *x = kernel.x;
  for (Count i = begin, k = kernel.a.offsets[begin]; i < end; ++i) {
    Row sums[packs] = {};
    const Count stop = kernel.a.offsets[i + 1];
    prefetch_ahead(values + k, 16), prefetch_ahead(columns + k, 16);
    for (; k < stop; ++k) {
      // Rows of x are first met in no order that the hardware could follow.
      __builtin_prefetch(x + Count{columns[std::min(k + 192, kernel.entries - 1)]} * bundle_width<T>);
      const auto* near = reinterpret_cast<const Row*>(x + Count{columns[k]} * bundle_width<T>);
      for (int p = 0; p < packs; ++p) sums[p] += values[k] * near[p];
    }
    typename WholeRow<T>::Value product;
    __builtin_memcpy(&product, sums, sizeof product);
    kernel.write(WholeRow<T>{i, 0}, product);
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
