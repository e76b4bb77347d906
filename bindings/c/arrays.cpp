#include "arrays.hpp"

#include <algorithm>
#include <atomic>

#include "krylith/host/parallel.hpp"

namespace krylith::c {
namespace {

/// The indices that a caller may give.
struct Range {
  int base;
  Count end;  ///< Counted from 0
  bool drops_lower = false;
};

template <class To, class From>
Array<To> rebased(std::string_view name, const Array<From>& given, const Range& range) {
  const Array<From> source = given.on(host_backend());
  const Count size = source.size();
  Array<To> result(size, host_backend());
  const From* from = source.data();
  // In the caller's type and without branches, so that the loop vectorizes.
  using Limits = std::numeric_limits<From>;
  const From base = range.base, lowest = range.drops_lower ? Limits::min() : base;
  const auto highest = static_cast<From>(std::min<Count>(range.end - 1 + base, Limits::max()));
  const auto refuses = [=](From index) { return int{index < lowest} | int{index > highest}; };
  constexpr Count stretch = 1 << 15;
  std::atomic<bool> any_refused = false;
  const auto convert = [=, &any_refused, to = result.data()](Count task) {
    int refused = 0;
    for (Count k = task * stretch, last = std::min(k + stretch, size); k < last; ++k) {
      refused |= refuses(from[k]);
      to[k] = static_cast<To>(std::max<From>(from[k], base - 1) - base);
    }
    if (refused != 0) any_refused = true;
  };
  host::parallel_for((size + stretch - 1) / stretch, host_backend()->info().processors, host::Schedule::even,
                     convert);
  if (!any_refused) return result;
  const Count k = std::find_if(from, from + size, refuses) - from;
  fail("element {0} of {1} (counted from {2}) is {3}, but must be from {2} to {4}", k + range.base, name,
       range.base, from[k], range.end - 1 + range.base);
}

/// The library checks the range of those that need no copy.
template <class To>
Array<To> from_zero(std::string_view name, const krylith_array& array, const Range& range,
                    const BackendPtr& backend) {
  if (range.base != 0 && range.base != 1)
    fail("the base of the indices is {}, but must be 0 or 1", range.base);
  if (range.base == 0 && array.type == type_code<To>) return view<To>(name, array, backend).on(backend);
  if (array.type == KRYLITH_INT64)
    return rebased<To>(name, view<Count>(name, array, backend), range).on(backend);
  if (array.type != KRYLITH_INT32) refuse_type(name, array.type, "int32 or int64");
  return rebased<To>(name, view<Index>(name, array, backend), range).on(backend);
}

}  // namespace

std::string_view type_name(int type) {
  constexpr std::array names = {"float", "double", "complex float", "complex double", "int32", "int64"};
  return names.at(type - KRYLITH_FLOAT);
}

void refuse_type(std::string_view name, int type, std::string_view wanted) {
  if (type < KRYLITH_FLOAT || type > KRYLITH_INT64)
    fail("{} is not a contiguous array of a known type (its code is {}); it must be {}", name, type, wanted);
  fail("the type of {} is {}, but must be {}", name, type_name(type), wanted);
}

Index dimension(std::string_view name, std::int64_t size) {
  if (size < 0 || size > max_index)
    fail("{} cannot have {} rows or columns; the most is {}", name, size, max_index);
  return static_cast<Index>(size);
}

Count checked_size(std::string_view name, const krylith_array& array, int type) {
  if (array.type != type) refuse_type(name, array.type, type_name(type));
  if (array.rows < 0 || array.columns < 1 || array.rows > (Count{1} << 56) / array.columns)
    fail("{} cannot have {} rows and {} columns", name, array.rows, array.columns);
  if (array.rows > 0) non_null(array.data, name);
  return array.rows * array.columns;
}

BackendPtr backend_of(const krylith_array& array, const BackendPtr& worker) {
  if (array.on_accelerator == 0) return host_backend();
  return worker->is_host() ? accelerator() : worker;
}

Array<Index> indices(std::string_view name, const krylith_array& array, int base, Count end,
                     const BackendPtr& backend) {
  return from_zero<Index>(name, array, {base, end}, backend);
}

Array<Index> droppable_indices(std::string_view name, const krylith_array& array, int base, Count end) {
  return from_zero<Index>(name, array, {base, end, true}, backend_of(array));
}

OffsetArray offsets(std::string_view name, const krylith_array& array, int base, Count entries,
                    const BackendPtr& backend) {
  if (entries > max_index) return from_zero<Count>(name, array, {base, entries + 1}, backend);
  return from_zero<Index>(name, array, {base, entries + 1}, backend);
}

}  // namespace krylith::c
