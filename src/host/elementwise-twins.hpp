// The host's twin of the element-wise kernels, which runs them on SIMD packs.
#if defined(KRYLITH_HOST_ELEMENTWISE) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_ELEMENTWISE
#undef KRYLITH_HOST_ELEMENTWISE
#else
#define KRYLITH_HOST_ELEMENTWISE
#endif

#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>

#include "krylith/host/packs-inl.hpp"
#include "krylith/kernels/vectors/reductions.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

enum class Function { exp, log, sqrt };

/// Highway's functions hold on a range only, so the standard library's take over outside it. Not forced
/// inline, as the kernels that call it are compiled for no instruction set in particular.
template <Function F, class T>
inline void apply_to_pack(Pack<T>& pack) {
  namespace hn = hwy::HWY_NAMESPACE;
  using Limits = std::numeric_limits<T>;
  constexpr T exp_limit = sizeof(T) == 4 ? 87 : 706;
  constexpr T low = F == Function::exp ? -exp_limit : Limits::min();
  constexpr T high = F == Function::exp ? exp_limit : Limits::max();
  const hn::ScalableTag<T> d;
  T* values = reinterpret_cast<T*>(&pack);
  for (const T* end = values + width<T>; values < end; values += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, values);
    if constexpr (F == Function::sqrt) {
      hn::StoreU(hn::Sqrt(x), d, values);
    } else if (hn::AllTrue(d, hn::And(hn::Ge(x, hn::Set(d, low)), hn::Le(x, hn::Set(d, high))))) {
      hn::StoreU(F == Function::exp ? hn::Exp(d, x) : hn::Log(d, x), d, values);
    } else {
      for (std::size_t k = 0; k < hn::Lanes(d); ++k)
        values[k] = F == Function::exp ? std::exp(values[k]) : std::log(values[k]);
    }
  }
}

template <bool Equal>
inline void replace_where(const Pack<double>& a, const Pack<double>& b, const Pack<double>& by,
                          Pack<double>& pack) {
  pack = (Equal ? a == b : a < b) ? by : pack;
}

/// One instruction, where GCC 12 would convert each half of the pack on its own.
inline void load_widened(const float* from, Pack<double>& pack) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<double> d;
  for (int k = 0; k < width<double>; k += hn::Lanes(d))
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, decltype(d)>(), from + k)), d,
               reinterpret_cast<double*>(&pack) + k);
}

template <class T, class Stored>
inline void store_past_caches(const Pack<T>& pack, Stored* to) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<T> d;
  const hn::Rebind<Stored, decltype(d)> stored;
  for (int k = 0; k < width<T>; k += hn::Lanes(d)) {
    const auto values = hn::LoadU(d, reinterpret_cast<const T*>(&pack) + k);
    if constexpr (std::is_same_v<T, Stored>) {
      hn::Stream(values, d, to + k);
    } else {
      hn::Stream(hn::DemoteTo(stored, values), stored, to + k);
    }
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

template <>
struct krylith::kernels::Choose<krylith::host::HWY_NAMESPACE::Pack<double>> {
  using V = host::HWY_NAMESPACE::Pack<double>;
  KRYLITH_INLINE static V if_less(const V& a, const V& b, const V& then, V otherwise) {
    return host::HWY_NAMESPACE::replace_where<false>(a, b, then, otherwise), otherwise;
  }
  KRYLITH_INLINE static V if_equal(const V& a, const V& b, const V& then, V otherwise) {
    return host::HWY_NAMESPACE::replace_where<true>(a, b, then, otherwise), otherwise;
  }
};

namespace krylith::host::HWY_NAMESPACE {

/// Several neighbouring elements of each vector, as a pack of T. It mirrors kernels::ElementAs.
template <class T, bool PastCaches = false>
struct ElementsAs {
  template <class Stored>
  using PackFor = PackOf<Stored, width<T> * sizeof(Stored)>;
  Count index;

  KRYLITH_INLINE Pack<T> operator()(const auto& v) const {
    if constexpr (sizeof(*v.pointer) == sizeof(T)) {
      return Elements<T>{index}(v);
    } else {
      Pack<T> widened;
      return load_widened(v.pointer + index, widened), widened;
    }
  }
  KRYLITH_INLINE Pack<T> unconverted(const auto& v) const { return (*this)(v); }
  template <class Stored>
  KRYLITH_INLINE void store(const kernels::Out<Stored>& v, const Pack<T>& values) const {
    // Highway's portable form would clamp a value that overflows.
    if constexpr (PastCaches && (std::is_same_v<Stored, T> || pack_bytes > 16))
      return store_past_caches<T>(values, v.pointer + index);
    *reinterpret_cast<typename PackFor<Stored>::Unaligned*>(v.pointer + index) =
        __builtin_convertvector(values, typename PackFor<Stored>::Type);
  }
  KRYLITH_INLINE Pack<T> position() const {
    Pack<T> lanes{};
    for (int lane = 0; lane < width<T>; ++lane) lanes[lane] = lane;
    return lanes + static_cast<T>(index);
  }
  KRYLITH_INLINE Pack<T> generate(const auto& source) const {
    T lanes[width<T>];
#pragma omp simd
    for (Count lane = 0; lane < width<T>; ++lane) lanes[lane] = source.value_at(index + lane);
    return Elements<T>{0}(lanes);
  }

  KRYLITH_INLINE static Pack<T> abs(const Pack<T>& v) {
    using Bits = hwy::MakeUnsigned<T>;
    return reinterpret_cast<Pack<T>>(reinterpret_cast<Pack<Bits>>(v) & (~Bits{0} >> 1));
  }
  KRYLITH_INLINE static Pack<T> exp(Pack<T> v) { return apply_to_pack<Function::exp, T>(v), v; }
  KRYLITH_INLINE static Pack<T> log(Pack<T> v) { return apply_to_pack<Function::log, T>(v), v; }
  KRYLITH_INLINE static Pack<T> sqrt(Pack<T> v) { return apply_to_pack<Function::sqrt, T>(v), v; }
};

}  // namespace krylith::host::HWY_NAMESPACE

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// Adds each lane of a total of packs to a total of scalars.
template <class Packs, class Sum>
HWY_INLINE void add_each_lane(const Packs& packs, Sum& sum) {
  constexpr int fields = sizeof(Sum) / sizeof(double);
  double lanes[fields][width<double>];
  static_assert(sizeof lanes == sizeof packs);
  __builtin_memcpy(lanes, &packs, sizeof lanes);
  for (int lane = 0; lane < width<double>; ++lane) {
    std::array<double, fields> one;
    for (int field = 0; field < fields; ++field) one[field] = lanes[field][lane];
    sum += __builtin_bit_cast(Sum, one);
  }
}

/// Leaves `begin` at the elements that make no whole pack.
template <class At, class K>
HWY_INLINE void run_packs(const K& kernel, Count& begin, Count end) {
  constexpr int step = width<typename K::Value>;
  for (; begin + step <= end; begin += step) kernel.operation()(At{begin}, kernel.load(At{begin}));
}

template <class K, class Sum>
HWY_INLINE void run_elementwise(const K& kernel, Count begin, Count end, Sum& sum) {
  using T = typename K::Value;
  if constexpr (std::is_floating_point_v<T> && !requires { K::one_at_a_time; }) {
    if constexpr (kernels::Reduces<K>) {
      // Several totals, so that no addition waits for the one before.
      constexpr int ways = 4;
      typename K::template Total<Pack<T>> totals[ways] = {};
      for (; begin + ways * width<T> <= end; begin += ways * width<T>) {
        // Widened loads take half a cache line each, so too few lines would be in flight.
        if constexpr (requires { requires sizeof(*kernel.x.pointer) < sizeof(T); })
          prefetch_ahead(kernel.x + begin, ways * width<T>);
#pragma GCC unroll 4
        for (int k = 0; k < ways; ++k) {
          const ElementsAs<T> at{begin + k * width<T>};
          kernel.operation()(at, kernel.load(at), totals[k]);
        }
      }
      for (int k = 1; k < ways; ++k) totals[0] += totals[k];
      add_each_lane(totals[0], sum);
    } else if (kernel.bypasses_caches) {
      run_packs<ElementsAs<T, true>>(kernel, begin, end);
      hwy::FlushStream();
    } else {
      run_packs<ElementsAs<T>>(kernel, begin, end);
    }
  }
  run_elements(kernel, begin, end, sum);
}

/// Runs a kernel on the first largest key(x) alone, which two cheap passes in x's own precision find while
/// the task is cached. Where some value is not finite, the kernel sees them all.
template <class K, class Sum, class Key>
HWY_INLINE void run_on_largest(const K& kernel, Count begin, Count end, Sum& sum, Key key) {
  namespace hn = hwy::HWY_NAMESPACE;
  const auto* x = kernel.x.pointer;
  const hn::ScalableTag<std::remove_cvref_t<decltype(*x)>> d;
  const Count lanes = hn::Lanes(d);
  if (end - begin < 4 * lanes) return run_elements(kernel, begin, end, sum);
  decltype(hn::Zero(d)) tops[4], poisons[4];
  for (int k = 0; k < 4; ++k) tops[k] = key(d, hn::LoadU(d, x + begin)), poisons[k] = hn::Zero(d);
  // The last step overlaps the one before, which does a maximum no harm.
  for (Count i = begin; i < end; i += 4 * lanes) {
    prefetch_ahead(x + i, 4 * lanes);
    for (int k = 0; k < 4; ++k) {
      const auto values = hn::LoadU(d, x + std::min(i, end - 4 * lanes) + k * lanes);
      tops[k] = hn::Max(tops[k], key(d, values));
      poisons[k] = hn::MulAdd(values, hn::Zero(d), poisons[k]);
    }
  }
  const bool all_finite =
      hn::AllTrue(d, hn::Eq(poisons[0] + poisons[1] + poisons[2] + poisons[3], hn::Zero(d)));
  if (!all_finite) return run_elements(kernel, begin, end, sum);
  const auto top = hn::MaxOfLanes(d, hn::Max(hn::Max(tops[0], tops[1]), hn::Max(tops[2], tops[3])));
  for (Count i = begin;; i += lanes) {
    const Count first = std::min(i, end - lanes);
    const auto found = hn::Eq(key(d, hn::LoadU(d, x + first)), top);
    if (!hn::AllFalse(d, found)) return kernel(first + hn::FindFirstTrue(d, found), sum);
  }
}

template <class R, class Sum>
HWY_INLINE void run_elementwise(const kernels::Fold<kernels::FindLeader<R>>& kernel, Count begin, Count end,
                                Sum& sum) {
  run_on_largest(kernel, begin, end, sum, [sign = static_cast<R>(kernel.sign)](auto d, auto values) HWY_ATTR {
    return values * hwy::HWY_NAMESPACE::Set(d, sign);
  });
}

template <std::floating_point R, class Sum>
HWY_INLINE void run_elementwise(const kernels::Fold<kernels::LargestMagnitude<R>>& kernel, Count begin,
                                Count end, Sum& sum) {
  run_on_largest(kernel, begin, end, sum,
                 [](auto /*d*/, auto values) HWY_ATTR { return hwy::HWY_NAMESPACE::Abs(values); });
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
