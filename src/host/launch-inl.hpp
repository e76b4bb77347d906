// Cuts each shape of kernel into tasks for the threads, and adds up their sums in a fixed order.
#if defined(KRYLITH_HOST_LAUNCH) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_LAUNCH
#undef KRYLITH_HOST_LAUNCH
#else
#define KRYLITH_HOST_LAUNCH
#endif

#include "krylith/host/launchers.hpp"
#include "krylith/host/parallel.hpp"
#include "krylith/host/products-inl.hpp"
#include "krylith/host/spgemm-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

template <class K>
concept HasTwin = requires(const K& kernel) {
  row_products(kernel.a, kernel.x.pointer, 0, 0, kernel.out.y.pointer);
};

template <class K>
concept HasRowsTwin = requires(const K& kernel) {
  run_rows(kernel, 0, 0);
};

template <class K>
concept Vectorizes = K::vectorizes;

template <class K>
inline constexpr bool is_tuned =
    Streams<K> || Vectorizes<K> || HasTwin<K> || HasRowsTwin<K> || FoldsRows<K> || IsElementwise<K>;

/// The indices of one task; for a row fold, its segments.
template <class K>
Count task_size(const K& kernel) {
  if constexpr (FoldsRows<K>) {
    return 8;
  } else if constexpr (requires { K::grain; }) {
    return K::grain;
  } else if constexpr (requires { kernel.task_size(); }) {
    return kernel.task_size();
  } else if constexpr (IsElementwise<K>) {
    return 8192;
  } else if constexpr (UsesTeam<K>) {
    return kernel.lanes < 256 ? 2048 / kernel.lanes : 1;
  } else if constexpr (requires {
                         kernel.out.dots;
                         kernel.a;
                       }) {
    return task_rows(kernel.a);
  } else {
    return 2048;
  }
}

template <class K>
Schedule schedule_of(const K& kernel) {
  if constexpr (requires { kernel.is_uneven(); }) {
    return kernel.is_uneven() ? Schedule::uneven : Schedule::even;
  } else {
    return UsesTeam<K> ? Schedule::uneven : Schedule::even;
  }
}

/// Has a twin write the products of some rows to a buffer, and runs the epilogue over that.
template <class T, class Twin>
HWY_INLINE void run_twin(const Epilogue<T>& out, Count begin, Count end, typename Epilogue<T>::Sum& sum,
                         Twin twin) {
  for (Count first = begin; first < end; first += max_twin_rows) {
    const Count last = std::min(first + max_twin_rows, end);
    alignas(pack_bytes) Native<T> products[max_twin_rows];
    twin(first, last, products);
    DiagonalProduct<T> epilogue{.out = out.from(first)};
    epilogue.x.pointer = products;
    run_elements(epilogue, 0, last - first, sum);
  }
}

template <class K, class Sum>
HWY_INLINE void run_range(const K& kernel, Count begin, Count end, Sum& sum) {
  if constexpr (requires { kernel.head; }) {
    const SegmentedRows& rows = kernel.rows;
    run_twin(kernel.out, rows.segments[begin].row, rows.segments[end].row, sum,
             [&](Count first, Count last, auto* products) {
               if (rows.offsets.wide) {
                 row_products(kernel, static_cast<const Count*>(rows.offsets.pointer), first, last, products);
               } else {
                 row_products(kernel, static_cast<const Index*>(rows.offsets.pointer), first, last, products);
               }
             });
  } else if constexpr (FoldsRows<K>) {
    const Segment* segments = kernel.rows.segments;
    for (Count row = segments[begin].row, last = segments[end].row; row < last; ++row)
      fold_row(kernel, row, sum);
  } else if constexpr (IsElementwise<K>) {
    run_elementwise(kernel, begin, end, sum);
  } else if constexpr (HasRowsTwin<K>) {
    run_rows(kernel, begin, end);
  } else if constexpr (UsesTeam<K>) {
    typename ScratchOf<K>::Type scratch;
    for (Count i = begin; i < end; ++i) kernel(SerialTeam<typename ScratchOf<K>::Type>{scratch}, i);
  } else if constexpr (HasTwin<K>) {
    run_twin(kernel.out, begin, end, sum, [&](Count first, Count last, auto* products) {
      row_products(kernel.a, kernel.x.pointer, first, last, products);
    });
  } else {
    run_elements(kernel, begin, end, sum);
  }
}

/// Works on copies of the kernel and the sum, which the compiler can then keep in registers.
template <class K, class Sum>
HWY_NOINLINE void run_task(const K& shared, Count begin, Count end, Sum* sums) {
  for (int group = 0; group < groups_of(shared); ++group) {
    std::conditional_t<(sizeof(K) > 256 && !Prepares<K>), const K&, K> kernel = shared;
    if constexpr (Prepares<K>) {
      if (!kernel.prepare(group)) continue;
    }
    Sum sum{};
    run_range(kernel, begin, end, sum);
    if constexpr (Reduces<K>) sums[group] = sum;
  }
}

template <class K>
void launch(const void* erased, Count n, int threads) {
  using Sum = typename SumOf<K>::Type;
  const K& kernel = *static_cast<const K*>(erased);
  if constexpr (FoldsRows<K>) n = kernel.rows.count;
  const Count size = task_size(kernel), groups = groups_of(kernel);
  if constexpr (IsElementwise<K> || (Vectorizes<K> && !Reduces<K>)) {
    // Sharing out one task would take as long as a short vector's arithmetic.
    if (n > 0 && n <= size) {
      Sum sum{};
      run_task(kernel, 0, n, &sum);
      if constexpr (Reduces<K>) finish(kernel, sum);
      return;
    }
  }
  const Count tasks = divide_up(n, size);
  // Kept between launches, so that an iteration allocates nothing.
  static thread_local std::vector<Sum> partial_sums;
  if (Reduces<K>) partial_sums.resize(std::max<Count>(partial_sums.size(), tasks * groups));
  Sum* sums = partial_sums.data();
  parallel_for(tasks, threads, schedule_of(kernel), [&](Count task) {
    run_task(kernel, task * size, std::min(n, (task + 1) * size),
             Reduces<K> ? sums + task * groups : nullptr);
  });
  if constexpr (Reduces<K>) {
    for (int group = 0; group < groups && wants_sum(kernel); ++group) {
      with_prepared(kernel, group, [&](const K& prepared) {
        Sum total{};
        for (Count task = 0; task < tasks; ++task) total += sums[task * groups + group];
        finish(prepared, total);
      });
    }
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
