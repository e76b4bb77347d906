// A kernel is a trivially copyable struct, launched over n indices. Its members give its shape:
//
//   map       operator()(i)
//   reduce    `Sum`, operator()(i, sum), and finish(sum), which runs once, where the data lives.
//             Sum{} is zero and += combines. `Sum* result` may stand in for finish.
//   row fold  a reduce over compressed rows: see row_fold.hpp
//   team      `lanes`, `Scratch`, operator()(team, i): a few lanes that share scratch memory.
//             With no Scratch, `lanes` is a power of two up to 32 chosen at run time, and lanes never wait.
// The maps and reduces of vectors/stream.hpp are element-wise: they load apart from the rest of their work.
//
// Six members are optional. `grain`, or task_size(), is the number of indices in a CPU thread's task,
// and is_uneven() says whether tasks differ in cost.
// `vectorizes` asks the host to compile the kernel's own loops for each of its instruction sets.
// prepare(group) reads scalars from backend memory into the launcher's copy
// of the kernel, and returns false if there is nothing to do. `groups` runs a reduce several times over
// the same indices, each with its own sum. `Lane` promises that the kernel reaches its vectors only
// through at(v) and at.store(v, value), so that a launcher may pass several elements at once.
#pragma once

#include "krylith/kernels/memory.hpp"

namespace krylith::kernels {

template <class K>
concept Reduces = requires {
  typename K::Sum;
};
template <class K>
concept FoldsRows = requires(const K& kernel) {
  kernel.term(Count{});
};
template <class K>
concept UsesTeam = requires {
  &K::lanes;
};
template <class K>
concept Prepares = requires(K& kernel) {
  kernel.prepare(0);
};
template <class K>
concept IsElementwise = requires(const K& kernel) {
  kernel.operation();
};
template <class K>
concept Streams = std::is_floating_point_v<typename K::Lane>;

/// One element of each vector.
struct Element {
  Count index;

  KRYLITH_INLINE operator Count() const { return index; }
  template <class Vector>
  KRYLITH_INLINE auto operator()(const Vector& v) const {
    return v[index];
  }
  template <class Vector, class V>
  KRYLITH_INLINE void store(const Vector& v, const V& value) const {
    v[index] = value;
  }
};

template <class V, int N>
struct Sums {
  static constexpr int size = N;
  V values[N];

  KRYLITH_INLINE V& operator[](int i) { return values[i]; }
  KRYLITH_INLINE const V& operator[](int i) const { return values[i]; }
  KRYLITH_INLINE void operator+=(const Sums& other) {
    for (int i = 0; i < N; ++i) values[i] += other[i];
  }
};

/// The maximum of values that are not negative, as a Sum.
template <class V>
struct Largest {
  V value;
  KRYLITH_INLINE void operator+=(const Largest& other) { value = larger(value, other.value); }
};

/// Remembers the first position at which something is wrong.
struct FirstFault {
  Count from_end;

  static constexpr Count end = std::numeric_limits<Count>::max();
  KRYLITH_INLINE void note(Count position) { from_end = larger(from_end, end - position); }
  KRYLITH_INLINE void operator+=(const FirstFault& other) { from_end = larger(from_end, other.from_end); }
  explicit operator bool() const { return from_end != 0; }
  [[nodiscard]] Count position() const { return end - from_end; }
};

struct NoScratch {};

template <class K>
struct ScratchOf {
  using Type = NoScratch;
};
template <class K>
requires requires { typename K::Scratch; }
struct ScratchOf<K> {
  using Type = typename K::Scratch;
};

/// A team of one lane, which is what a CPU thread is. The updates of scratch return the old value.
template <class Scratch>
struct SerialTeam {
  static constexpr int lane = 0, size = 1;
  Scratch& scratch;

  KRYLITH_INLINE void sync() const {}
  KRYLITH_INLINE static Index add(Index& target, Index amount) { return (target += amount) - amount; }
  KRYLITH_INLINE static void set_bits(std::uint32_t& target, std::uint32_t bits) { target |= bits; }
  KRYLITH_INLINE static Index replace_if(Index& target, Index expected, Index desired) {
    const Index old = target;
    if (old == expected) target = desired;
    return old;
  }
};

template <class K>
KRYLITH_INLINE int groups_of(const K& kernel) {
  if constexpr (requires { kernel.groups; }) {
    return kernel.groups;
  } else {
    return 1;
  }
}

/// False for a product whose caller asked for no dots: the launcher can then skip the sum.
template <class K>
KRYLITH_INLINE bool wants_sum(const K& kernel) {
  if constexpr (requires { kernel.out.dots; }) {
    return kernel.out.dots.pointer != nullptr;
  } else {
    return true;
  }
}

template <class K>
KRYLITH_INLINE void finish(const K& kernel, const typename K::Sum& sum) {
  if constexpr (requires { kernel.result; }) {
    *kernel.result = sum;
  } else if constexpr (requires { kernel.out.dots; }) {
    kernel.out.finish(sum);
  } else {
    kernel.finish(sum);
  }
}

/// Calls work(kernel) once the kernel has read its scalars, unless it has nothing to do.
template <class K, class Work>
KRYLITH_INLINE void with_prepared(const K& kernel, int group, Work work) {
  if constexpr (Prepares<K>) {
    K prepared = kernel;
    if (prepared.prepare(group)) work(prepared);
  } else {
    work(kernel);
  }
}

/// A list of kernels, or of further lists.
template <class... Items>
struct List {
  using IsList = void;

  /// Calls visit.operator()<K>() for each kernel K.
  template <class Visit>
  static void for_each([[maybe_unused]] Visit visit) {
    (visit_item<Items>(visit), ...);
  }

 private:
  template <class Item, class Visit>
  static void visit_item(Visit visit) {
    if constexpr (requires { typename Item::IsList; }) {
      Item::for_each(visit);
    } else {
      static_assert(std::is_trivially_copyable_v<Item>);
      visit.template operator()<Item>();
    }
  }
};

template <template <class> class Item>
using ForEachScalar = List<Item<float>, Item<double>, Item<std::complex<float>>, Item<std::complex<double>>>;

}  // namespace krylith::kernels
