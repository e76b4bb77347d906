#include "arrays.hpp"

#include <algorithm>
#include <atomic>

#include "krylith/host/parallel.hpp"

namespace krylith::c {
namespace {

constexpr std::array<std::string_view, 6> type_names = {"float",          "double", "complex float",
                                                        "complex double", "int32",  "int64"};

template <class To, class From>
Array<To> rebased(std::string_view name, const Array<From>& given, int base, Count end) {
  const Array<From> source = given.on(host_backend());
  const Array<To> result(source.size(), host_backend());
  const From* from = source.data();
  To* to = result.data();
  const auto is_outside = [=](From index) {
    return static_cast<std::uint64_t>(index) - base >= std::uint64_t(end);
  };
  constexpr Count stretch = 1 << 15;
  std::atomic<bool> any_outside = false;
  host::parallel_for((source.size() + stretch - 1) / stretch, host_backend()->info().processors,
                     host::Schedule::even, [&](Count task) {
                       bool outside = false;
                       for (Count k = task * stretch, last = std::min(k + stretch, source.size()); k < last;
                            ++k) {
                         outside |= is_outside(from[k]);
                         to[k] = static_cast<To>(static_cast<std::uint64_t>(from[k]) - base);
                       }
                       if (outside) any_outside = true;
                     });
  if (!any_outside) return result;
  const Count k = std::find_if(from, from + source.size(), is_outside) - from;
  fail("element {} of {} (counted from {}) is {}, but must be from {} to {}", k + base, name, base, from[k],
       base, end - 1 + base);
}

/// The library checks the range of those that need no copy.
template <class To>
Array<To> from_zero(std::string_view name, const krylith_array& array, int base, Count end,
                    const BackendPtr& backend) {
  if (base != 0 && base != 1) fail("the base of the indices is {}, but must be 0 or 1", base);
  if (base == 0 && array.type == type_code<To>) return view<To>(name, array, backend).on(backend);
  if (array.type == KRYLITH_INT64)
    return rebased<To>(name, view<Count>(name, array, backend), base, end).on(backend);
  if (array.type != KRYLITH_INT32) refuse_type(name, array.type, "int32 or int64");
  return rebased<To>(name, view<Index>(name, array, backend), base, end).on(backend);
}

}  // namespace

void refuse_type(std::string_view name, int type, std::string_view wanted) {
  if (type < KRYLITH_FLOAT || type > KRYLITH_INT64)
    fail("{} is not a contiguous array of a known type (its code is {}); it must be {}", name, type, wanted);
  fail("the type of {} is {}, but must be {}", name, type_names[type - KRYLITH_FLOAT], wanted);
}

Index dimension(std::string_view name, std::int64_t size) {
  if (size < 0 || size > max_index)
    fail("{} cannot have {} rows or columns; the most is {}", name, size, max_index);
  return static_cast<Index>(size);
}

Count checked_size(std::string_view name, const krylith_array& array, int type) {
  if (array.type != type) refuse_type(name, array.type, type_names[type - KRYLITH_FLOAT]);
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
  return from_zero<Index>(name, array, base, end, backend);
}

OffsetArray offsets(std::string_view name, const krylith_array& array, int base, Count entries,
                    const BackendPtr& backend) {
  if (entries > max_index) return from_zero<Count>(name, array, base, entries + 1, backend);
  return from_zero<Index>(name, array, base, entries + 1, backend);
}

}  // namespace krylith::c
