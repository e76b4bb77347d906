#pragma once

#include "operators.hpp"

namespace krylith::python {

void bind_solvers(nb::module_& module);

}  // namespace krylith::python
