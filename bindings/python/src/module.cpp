// krylith._core, which only the package around it calls.
#include "module.hpp"

#include <omp.h>

#include "krylith/utils/error.hpp"

namespace krylith::python {
namespace {

template <class... Arguments>
void set_error(const char* name, const Error& error, Arguments... arguments) {
  const nb::object type = nb::module_::import_("krylith._errors").attr(name);
  const std::string_view text = error.what();  // It may quote a file's name, in any encoding.
  const auto message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  PyErr_SetObject(type.ptr(), type(message, arguments...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    set_error("InvalidArgument", error);
  } catch (const PivotError& error) {
    set_error("PivotError", error, error.pivot, error.matrix);
  } catch (const BackendError& error) {
    set_error("BackendError", error);
  } catch (const OutOfMemory& error) {
    set_error("OutOfMemory", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace
}  // namespace krylith::python

NB_MODULE(_core, module) {
  using namespace krylith::python;
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // A daemon thread's objects are rightly alive at exit.
  module.attr("version") = KRYLITH_PYTHON_VERSION;
  module.def("stop_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  bind_arrays(module);
  bind_operators(module);
  bind_solvers(module);
  bind_batches(module);
  bind_eigenvalues(module);
  bind_assembly(module);
}
