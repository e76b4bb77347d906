#include "arrays.hpp"

#include <map>
#include <mutex>

#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/base/streams.hpp"

namespace krylith::python {
namespace {

/// Never destroyed: the CUDA runtime may be gone by then.
struct Devices {
  static Devices& all() {
    static auto* const devices = new Devices;
    return *devices;
  }

  std::mutex mutex;
  std::map<std::string, BackendPtr> by_name;
};

}  // namespace

BackendPtr backend_named(const std::string& name) {
  if (name == "host") return host_backend();
  auto& [mutex, by_name] = Devices::all();
  const std::scoped_lock lock(mutex);
  if (const auto found = by_name.find(name); found != by_name.end()) return found->second;
  const BackendPtr made = make_backend(name);
  return by_name[name] =
             made->is_host() ? host_backend() : by_name.emplace(name_of(*made), made).first->second;
}

std::string name_of(const Backend& backend) {
  if (backend.is_host()) return "host";
  const BackendInfo info = backend.info();
  return fmt::format("{}:{}", info.name, info.device);
}

BackendPtr backend_of(const Input& input) {
  switch (input.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value: return host_backend();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return backend_named(fmt::format("gpu:{}", input.device_id()));
    default: fail("an array is on a device that is neither the host nor a CUDA GPU");
  }
}

Index checked_size(Count size) {
  if (size < 0 || size > max_index) fail("a dimension is {}, but must be 0 to {}", size, max_index);
  return static_cast<Index>(size);
}

Array<Index> indices_of(std::string_view name, const Input& input, const BackendPtr& backend) {
  if (input.dtype() == nb::dtype<Index>()) return view_of<Index>(input).on(backend);
  return narrowed(name, view_of<Count>(input)).on(backend);
}

Count Output::size() const {
  return std::visit([](const auto& values) { return values.size(); }, values_);
}

char Output::letter() const { return "fdFDil"[values_.index()]; }

nb::ndarray<nb::numpy> Output::numpy() const {
  return std::visit(
      []<class T>(const Array<T>& values) {
        auto* const kept = new Array<T>(values.on(host_backend()));
        const nb::capsule owner(kept, [](void* array) noexcept { delete static_cast<Array<T>*>(array); });
        return nb::ndarray<nb::numpy>(kept->data(), {static_cast<std::size_t>(kept->size())}, owner, {},
                                      nb::dtype<T>());
      },
      values_);
}

void Output::copy_to(const Input& target) const {
  const nb::gil_scoped_release unlocked;
  std::visit(
      [&]<class T>(const Array<T>& values) {
        const Array<T> to = view_of<T>(target);
        if (to.size() != values.size())
          fail("{} values cannot fill an array of {}", values.size(), to.size());
        values.copy_to(to.data(), *to.backend());
      },
      values_);
}

void bind_arrays(nb::module_& module) {
  nb::class_<Output>(module, "Output")
      .def_prop_ro("size", &Output::size)
      .def_prop_ro("letter", &Output::letter)
      .def("numpy", &Output::numpy)
      .def("copy_to", &Output::copy_to);

  module.def("resolve_backend", [](const std::string& name) { return name_of(*backend_named(name)); });
  module.def("stream", [](const std::string& name) {
    return reinterpret_cast<std::uintptr_t>(native_stream(*backend_named(name)));
  });
  module.def("backends", [] {
    nb::dict found;
    for (const BackendInfo& info : available_backends()) {
      const std::string name = info.name == "host" ? info.name : fmt::format("{}:{}", info.name, info.device);
      found[name.c_str()] = info.description;
    }
    return found;
  });
  module.def("release_memory", [] {
    const std::scoped_lock lock(Devices::all().mutex);
    for (const auto& [name, backend] : Devices::all().by_name) release_unused_memory(*backend);
  });
}

}  // namespace krylith::python
