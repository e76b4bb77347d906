// The parts of the module, in the order in which they are bound.
#pragma once

#include <nanobind/nanobind.h>

namespace krylith::python {

namespace nb = nanobind;

/// Arguments are positional. These say which of them may be None.
inline auto given() { return nb::arg(); }
inline auto or_none() { return nb::arg().none(); }

void bind_arrays(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_batches(nb::module_& module);
void bind_eigenvalues(nb::module_& module);
void bind_assembly(nb::module_& module);

}  // namespace krylith::python
