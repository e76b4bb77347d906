// The host's twin of the product with a block-diagonal matrix.
#if defined(KRYLITH_HOST_RELAXATION) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_RELAXATION
#undef KRYLITH_HOST_RELAXATION
#else
#define KRYLITH_HOST_RELAXATION
#endif

#include "krylith/host/packs-inl.hpp"
#include "krylith/kernels/relaxation.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// Does the whole blocks from `begin` on, and returns the row after them. The size may be a constant.
template <class T>
HWY_INLINE Count multiply_blocks(auto size, const T* blocks, const T* x, Count begin, Count end,
                                 T* HWY_RESTRICT products) {
  for (; begin + size <= end; begin += size) {
    prefetch_ahead(blocks + begin * size, size * size);
    for (int r = 0; r < size; ++r, ++products) {
      T total{};
      for (int c = 0; c < size; ++c) total += blocks[(begin + r) * size + c] * x[begin + c];
      *products = total;
    }
  }
  return begin;
}

template <std::floating_point T>
HWY_INLINE void row_products(const kernels::BlockDiagonalLayout<T>& a, const T* x, Count begin, Count end,
                             T* products) {
  Count i = begin;
  for (; i < end && i % a.size != 0; ++i) products[i - begin] = row_product(a, i, kernels::In<T>(x));
  const auto whole = [&](auto size) HWY_ATTR {
    return multiply_blocks(size, a.blocks.pointer, x, i, end, products + (i - begin));
  };
  i = a.size == 2   ? whole(std::integral_constant<int, 2>())
      : a.size == 3 ? whole(std::integral_constant<int, 3>())
      : a.size == 4 ? whole(std::integral_constant<int, 4>())
                    : whole(a.size);
  for (; i < end; ++i) products[i - begin] = row_product(a, i, kernels::In<T>(x));
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
