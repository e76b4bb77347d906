#include "krylith/solvers/preconditioners/parts.hpp"

#include "krylith/kernels/relaxation.hpp"

namespace krylith {

Array<Index> progression(Count size, const BackendPtr& backend, Index first, Index step) {
  Array<Index> indices(size, backend);
  backend->run(size, kernels::Progression{first, step, indices});
  return indices;
}

}  // namespace krylith
