// Runs a kernel over a range of indices, several elements at a time where the kernel allows it.
#if defined(KRYLITH_HOST_PACKS) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_PACKS
#undef KRYLITH_HOST_PACKS
#else
#define KRYLITH_HOST_PACKS
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "krylith/kernels/shapes.hpp"

// Compiled for no instruction set in particular, as the kernels that inline it are.
namespace krylith::host::HWY_NAMESPACE {

inline constexpr int pack_bytes = std::max(16, HWY_MAX_BYTES);

template <class T>
inline constexpr int width = pack_bytes / sizeof(T);

/// The compiler's own vector types, which mix with scalars in expressions as the kernels need.
template <class T, int Bytes = pack_bytes>
struct PackOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
  using Unaligned [[gnu::vector_size(Bytes), gnu::aligned(alignof(T))]] = T;
};
template <class T>
using Pack = typename PackOf<T>::Type;

/// Several neighbouring elements of each vector.
template <class T>
struct Elements {
  Count index;

  template <class Vector>
  KRYLITH_INLINE Pack<T> operator()(const Vector& v) const {
    return *reinterpret_cast<const typename PackOf<T>::Unaligned*>(&v[index]);
  }
  template <class Vector>
  KRYLITH_INLINE void store(const Vector& v, const Pack<T>& values) const {
    *reinterpret_cast<typename PackOf<T>::Unaligned*>(&v[index]) = values;
  }
};

}  // namespace krylith::host::HWY_NAMESPACE

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

template <class T>
HWY_INLINE Pack<T> load(const T* from) {
  return Elements<T>{0}(from);
}

template <class T>
HWY_INLINE void store(T* to, Pack<T> values) {
  Elements<T>{0}.store(to, values);
}

/// The pack of element(0), element(1), ... Separate loads beat the gather instructions of most processors.
template <class T, class Element>
HWY_INLINE Pack<T> pack_of(Element element) {
  return [&]<int... Lanes>(std::integer_sequence<int, Lanes...>) __attribute__((always_inline)) {
    return Pack<T>{element(Lanes)...};
  }
  (std::make_integer_sequence<int, width<T>>{});
}

/// Puts a byte in the low bits of each lane.
template <class Unsigned>
HWY_INLINE Pack<Unsigned> spread_bytes(const std::uint8_t* bytes) {
  if constexpr (sizeof(Unsigned) == 8) {
    Unsigned word = 0;
    __builtin_memcpy(&word, bytes, width<Unsigned>);
    return (Pack<Unsigned>{} + word) >> pack_of<Unsigned>([](int lane) { return Unsigned{8} * lane; });
  } else {
    return pack_of<Unsigned>([&](int lane) { return bytes[lane]; });
  }
}

template <class T, int Bytes>
HWY_INLINE T add_halves(const typename PackOf<T, Bytes>::Type& pack) {
  if constexpr (Bytes == 2 * sizeof(T)) {
    return pack[0] + pack[1];
  } else {
    typename PackOf<T, Bytes / 2>::Type halves[2];
    __builtin_memcpy(halves, &pack, Bytes);
    return add_halves<T, Bytes / 2>(halves[0] + halves[1]);
  }
}

template <class T>
HWY_INLINE T add_lanes(Pack<T> pack) {
  return add_halves<T, pack_bytes>(pack);
}

/// Asks for `count` elements, some way on from here. One core cannot fill the memory bus without this,
/// since the hardware's own prefetching stops at each page.
template <class V>
HWY_INLINE void prefetch_ahead(const V* here, int count) {
  constexpr int distance = 12288, line = 64;
  for (int byte = 0; byte < count * static_cast<int>(sizeof(V)); byte += line) {
    __builtin_prefetch(reinterpret_cast<const char*>(here) + distance + byte, 0, 2);
  }
}

struct NoSum {};

template <class K>
struct SumOf {
  using Type = NoSum;
};
template <kernels::Reduces K>
struct SumOf<K> {
  using Type = typename K::Sum;
};

template <class K, class Sum>
HWY_INLINE void run_elements(const K& kernel, Count begin, Count end, Sum& sum) {
  if constexpr (kernels::Streams<K>) {
    using T = typename K::Lane;
    if constexpr (kernels::Reduces<K>) {
      kernels::Sums<Pack<T>, Sum::size> sums{};
      for (; begin + width<T> <= end; begin += width<T>) kernel(Elements<T>{begin}, sums);
      for (int i = 0; i < Sum::size; ++i) sum[i] += add_lanes<T>(sums[i]);
    } else {
      for (; begin + width<T> <= end; begin += width<T>) kernel(Elements<T>{begin});
    }
  }
  for (; begin < end; ++begin) {
    if constexpr (kernels::Reduces<K>) {
      kernel(kernels::Element{begin}, sum);
    } else {
      kernel(kernels::Element{begin});
    }
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
