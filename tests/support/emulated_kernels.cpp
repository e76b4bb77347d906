// The emulated device's launchers. A new group of kernels needs only its header included here.
#include <algorithm>
#include <cstring>
#include <map>
#include <typeindex>

#include "emulated_device.hpp"
#include "krylith/kernels/analysis.hpp"
#include "krylith/kernels/batched.hpp"
#include "krylith/kernels/coarsening.hpp"
#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/cycle.hpp"
#include "krylith/kernels/dense.hpp"
#include "krylith/kernels/elementwise.hpp"
#include "krylith/kernels/groups.hpp"
#include "krylith/kernels/indexed.hpp"
#include "krylith/kernels/krylov.hpp"
#include "krylith/kernels/pattern.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/product.hpp"
#include "krylith/kernels/spgemm.hpp"
#include "krylith/kernels/vector.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::testing {
namespace {

using namespace kernels;

/// Summed in blocks, as real backends do: one running sum would lose single precision's digits.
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

struct Launcher {
  std::size_t kernel_bytes;
  void (*run)(const void* kernel, Count n);
};

std::map<std::type_index, Launcher> make_launchers() {
  std::map<std::type_index, Launcher> launchers;
  for_each_group([&]<class Group>() {
    Group::for_each([&]<class K>() { launchers[typeid(K)] = {sizeof(K), run<K>}; });
  });
  return launchers;
}

}  // namespace

Work plain_launch(const std::type_info& type, const void* kernel, Count n) {
  static const auto launchers = make_launchers();
  const auto found = launchers.find(type);
  if (found == launchers.end()) throw BackendError(std::string(type.name()) + " is in no group of kernels");
  const auto* first = static_cast<const std::byte*>(kernel);
  return [n, launcher = found->second, copy = std::vector(first, first + found->second.kernel_bytes)] {
    launcher.run(copy.data(), n);
  };
}

}  // namespace krylith::testing
