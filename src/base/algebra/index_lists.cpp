#include "krylith/base/algebra/index_lists.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/storage/pattern.hpp"
#include "krylith/kernels/algebra/selection.hpp"

namespace krylith {

void check_list(std::string_view name, const Array<Index>& list, Index end, const Backend& backend) {
  if (list.empty()) return;
  require_same_place(fmt::format("the array '{}'", name), *list.backend(), "the matrix", backend);
  check_indices(name, list, end);
}

Array<Index> narrowed(std::string_view name, const Array<Count>& wide, Index base) {
  Array<Index> narrow(wide.size(), wide.backend());
  if (const auto fault = reduce(wide.backend(), wide.size(), kernels::NarrowIndices{wide, base, narrow}))
    fail("{}[{}] is {}, but an index must fit 32 bits", name, fault.position(), wide.get(fault.position()));
  return narrow;
}

Array<Index> places_in_list(std::string_view name, const Array<Index>& list, Index end,
                            const BackendPtr& backend) {
  check_list(name, list, end, *backend);
  Array<Index> places(end, backend);
  fill(places, -1);
  backend->run(list.size(), kernels::NotePlaces{list, places});
  if (const auto twice = reduce(backend, list.size(), kernels::FindListedTwice{list, places}))
    fail("the array '{}' lists {} more than once", name, twice.position());
  return places;
}

}  // namespace krylith
