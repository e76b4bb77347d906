// Compiles the group of kernels KRYLITH_GROUP in their plain forms, for plain.hpp.
#include <algorithm>
#include <cstring>

#include "krylith/kernels/row_fold.hpp"
#include "krylith/plugin/plain.hpp"

namespace krylith::plugin {
namespace {

using namespace kernels;

/// Summed in blocks: one running sum would lose single precision's digits.
template <class K>
void reduce(const K& kernel, Count n) {
  constexpr Count block = 512;
  typename K::Sum total{};
  for (Count first = 0; first < n; first += block) {
    typename K::Sum sum{};
    for (Count i = std::min(first + block, n) - 1; i >= first; --i) {
      if constexpr (FoldsRows<K>) {
        fold_row(kernel, i, sum);
      } else {
        kernel(Element{i}, sum);
      }
    }
    total += sum;
  }
  if (wants_sum(kernel)) finish(kernel, total);
}

/// Indices run backwards, so that a kernel that depends on their order gives a wrong answer.
template <class K>
void run_prepared(const K& kernel, Count n) {
  if constexpr (Reduces<K>) {
    reduce(kernel, n);
  } else if constexpr (UsesTeam<K>) {
    typename ScratchOf<K>::Type scratch;
    for (Count i = n - 1; i >= 0; --i) {
      std::memset(static_cast<void*>(&scratch), 0xFF, sizeof scratch);
      kernel(SerialTeam<typename ScratchOf<K>::Type>{scratch}, i);
    }
  } else {
    for (Count i = n - 1; i >= 0; --i) kernel(Element{i});
  }
}

template <class K>
void run(const void* bytes, Count n) {
  const K& kernel = *static_cast<const K*>(bytes);
  for (int group = groups_of(kernel) - 1; group >= 0; --group) {
    with_prepared(kernel, group, [n](const K& prepared) { run_prepared(prepared, n); });
  }
}

}  // namespace

template <>
void add_plain_launchers<KRYLITH_GROUP>(PlainLaunchers& launchers) {
  KRYLITH_GROUP::for_each([&]<class K>() { launchers[typeid(K)] = {sizeof(K), run<K>}; });
}

}  // namespace krylith::plugin
