// How kernels reach memory.
#pragma once

#include <concepts>

#include "krylith/kernels/scalar.hpp"

namespace krylith::kernels {

/// An array that a kernel reads, made from a pointer or from anything with data(). It may be null.
template <class T>
struct In {
  const Native<T>* pointer = nullptr;

  In() = default;
  KRYLITH_INLINE In(const T* data) : pointer(reinterpret_cast<const Native<T>*>(data)) {}
  template <class Owner>
  requires requires(const Owner& owner) { static_cast<const T*>(owner.data()); }
  In(const Owner& owner) : In(owner.data()) {}

  KRYLITH_INLINE operator const Native<T>*() const { return pointer; }
};

/// An array that a kernel writes, and may read.
template <class T>
struct Out {
  Native<T>* pointer = nullptr;

  Out() = default;
  KRYLITH_INLINE Out(T* data) : pointer(reinterpret_cast<Native<T>*>(data)) {}
  template <class Owner>
  requires requires(Owner& owner) { static_cast<T*>(owner.data()); }
  Out(Owner& owner) : Out(owner.data()) {}

  KRYLITH_INLINE operator Native<T>*() const { return pointer; }
};

/// Row offsets of either width. They are read once a row, so a branch is cheaper than a second kernel.
struct Offsets {
  void* pointer = nullptr;
  bool wide = false;

  KRYLITH_INLINE Count operator[](Count i) const {
    return wide ? static_cast<const Count*>(pointer)[i] : static_cast<const Index*>(pointer)[i];
  }
  KRYLITH_INLINE void set(Count i, Count offset) const {
    if (wide) {
      static_cast<Count*>(pointer)[i] = offset;
    } else {
      static_cast<Index*>(pointer)[i] = static_cast<Index>(offset);
    }
  }
};

/// Reads matrix data that this launch will not need again, leaving the caches to the vectors.
template <class V>
KRYLITH_INLINE V load_once(const V* address) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<V>) return __ldcs(address);
#endif
  return *address;
}

/// Returns the value before the addition. There are no floating-point atomics: sums must repeat.
KRYLITH_INLINE Index atomic_add(Index& counter, Index amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, amount);
#else
  return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
#endif
}

/// Reads a flag that other threads may be raising. It may still look lowered for a while.
KRYLITH_INLINE Index peek(const Index& flag) {
#ifdef __CUDA_ARCH__
  return flag;
#else
  return __atomic_load_n(&flag, __ATOMIC_RELAXED);
#endif
}

/// Writes a value that other threads may be peeking at.
KRYLITH_INLINE void publish(Index& target, Index value) {
#ifdef __CUDA_ARCH__
  target = value;
#else
  __atomic_store_n(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Sets a flag that is still zero. Of several threads that race to do so, any one wins.
KRYLITH_INLINE void raise(Index& flag, Index value = 1) {
  if (peek(flag) == 0) publish(flag, value);
}

/// The first position in [begin, end) where is_before fails; it must hold for a prefix only.
template <class Predicate>
KRYLITH_INLINE Count first_not(Count begin, Count end, Predicate is_before) {
  while (begin < end) {
    const Count middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace krylith::kernels
