// Kernels that move values between positions: by a map, in which -1 is no position, or by strides.
#pragma once

#include "krylith/kernels/pattern.hpp"
#include "krylith/kernels/vectors/stream.hpp"

namespace krylith::kernels {

template <class T>
struct Scattered {
  using Value = Native<T>;
  static constexpr bool one_at_a_time = true;
};

/// y[i] = x[i * row_step + map[i] * step], or zero.
template <class T>
struct GatherValues : Scattered<T> {
  static constexpr int batch = 4;
  In<T> x;
  In<Index> map;
  Out<T> y;
  Count row_step = 0, step = 1;

  KRYLITH_INLINE Native<T> load(auto at) const {
    const Index source = load_once(map + at.index);
    return source < 0 ? Native<T>{} : x[at.index * row_step + source * step];
  }
  KRYLITH_INLINE void operator()(auto at, Native<T> value) const { at.store(y, value); }
};

/// y[map[i]] = x[i]
template <class T>
struct ScatterValues : Scattered<T> {
  struct Loaded {
    Native<T> value;
    Index target;
  };
  In<T> x;
  In<Index> map;
  Out<T> y;

  KRYLITH_INLINE Loaded load(auto at) const { return {at(x), load_once(map + at.index)}; }
  KRYLITH_INLINE void operator()(auto /*at*/, const Loaded& loaded) const {
    if (loaded.target >= 0) y[loaded.target] = loaded.value;
  }
};

/// y = a x + b y. A factor of zero does not read, and one of one does not round. A null x is all ones.
template <class T>
struct AddStrided : Scattered<T> {
  using V = Native<T>;
  V a;
  In<T> x;
  Count x_step;
  V b;
  Out<T> y;
  Count y_step;

  KRYLITH_INLINE static V times(V factor, V value) { return factor == V(1) ? value : factor * value; }
  KRYLITH_INLINE auto load(auto at) const {
    return Several<V, 2>{x && a != V{} ? x[at.index * x_step] : V(1), b == V{} ? V{} : y[at.index * y_step]};
  }
  KRYLITH_INLINE void operator()(auto at, const Several<V, 2>& loaded) const {
    const V term = x ? times(a, loaded[0]) : a;
    y[at.index * y_step] = b == V{} ? term : term + times(b, loaded[1]);
  }
};

/// y[i] = the sum of x over the members of row i.
template <class T>
struct SumMembers {
  using Sum = Count;
  SegmentedRows rows;
  In<Index> members;
  In<T> x;
  Out<T> y;

  KRYLITH_INLINE Native<T> term(Count k) const { return x[load_once(members + k)]; }
  KRYLITH_INLINE void operator()(Count i, Native<T> total, Sum& /*unused*/) const { y[i] = total; }
  KRYLITH_INLINE void finish(Sum /*unused*/) const {}
};

/// The same for a GPU where all rows are short, with one thread a row.
template <class T>
struct SumFewMembers {
  static constexpr int longest_row = 8, together = 4;
  In<Index> offsets, members;
  In<T> x;
  Out<T> y;

  KRYLITH_INLINE void operator()(Count i) const {
    Native<T> total{};
    for (Index first = offsets[i], rest = offsets[i + 1] - first; rest > 0;
         first += smaller(rest, together), rest -= together) {
      Native<T> terms[together];
      for (int k = 0; k < together; ++k) terms[k] = x[members[first + smaller(k, rest - 1)]];
      for (int k = 0; k < together; ++k) total += k < rest ? terms[k] : Native<T>{};
    }
    y[i] = total;
  }
};

/// Sends the indices that have no target to an extra one after the last.
struct BucketOfTarget {
  In<Index> map;
  Index range;
  Out<Index> buckets;

  KRYLITH_INLINE void operator()(Count i) const { buckets[i] = map[i] < 0 ? range : map[i]; }
};

struct PositionOfKey {
  In<std::uint64_t> keys;
  Out<Index> positions;

  KRYLITH_INLINE void operator()(Count k) const { positions[k] = EntryKey::position(keys[k]); }
};

}  // namespace krylith::kernels
