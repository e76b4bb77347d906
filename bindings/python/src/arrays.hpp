// Arrays on their way between Python and the library. The Python side has chosen their type and layout.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "krylith/base/local_matrix.hpp"
#include "krylith/utils/fail.hpp"
#include "module.hpp"

namespace krylith::python {

/// Memory of NumPy, CuPy or PyTorch. A block of vectors has a row for each.
using Input = nb::ndarray<nb::ro, nb::c_contig>;
using MaybeInput = std::optional<Input>;

template <template <class> class Of>
using AnyScalar = std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

/// Returns visit(T{}) for the scalar type that NumPy gives this letter.
template <class Visit>
auto with_scalar(char letter, const Visit& visit) {
  switch (letter) {
    case 'f': return visit(float{});
    case 'd': return visit(double{});
    case 'F': return visit(std::complex<float>{});
    case 'D': return visit(std::complex<double>{});
    default: fail("'{}' is not a scalar type", letter);
  }
}

/// The one instance for each device, so that everything on it can work together.
BackendPtr backend_named(const std::string& name);
std::string name_of(const Backend& backend);
BackendPtr backend_of(const Input& input);

/// Fails if the size is too large for an index.
Index checked_size(Count size);

template <class T>
Array<T> view_of(const Input& input) {
  if (input.dtype() != nb::dtype<T>()) fail("an array does not have the type of the others");
  return Array<T>::view(static_cast<T*>(const_cast<void*>(input.data())), input.size(), backend_of(input));
}

/// In place, if it is on the backend. No input gives an empty vector.
template <class T>
LocalVector<T> vector_of(const MaybeInput& input, const BackendPtr& backend) {
  if (!input) return {};
  return LocalVector<T>(view_of<T>(*input).on(backend),
                        input->ndim() == 2 ? checked_size(input->shape(0)) : 1);
}

/// A copy, so that the caller's stays as it is.
template <class T>
LocalVector<T> first_guess(const MaybeInput& guess, const Input& b, const BackendPtr& backend) {
  if (!guess) return {};
  if (guess->size() == 0 && b.size() > 0) fail("x0 is empty, but b is not; None starts from zero");
  return vector_of<T>(guess, backend_of(*guess)).clone(backend);
}

/// In place, if they have 32 bits and are on the backend.
Array<Index> indices_of(std::string_view name, const Input& input, const BackendPtr& backend);

/// A flat array of the library's, for Python to take over or copy.
class Output {
 public:
  template <class T>
  explicit Output(Array<T> values) : values_(std::move(values)) {}

  [[nodiscard]] Count size() const;
  /// NumPy's letter for the type.
  [[nodiscard]] char letter() const;
  /// Shares the memory, if that is on the host.
  [[nodiscard]] nb::ndarray<nb::numpy> numpy() const;
  /// Has finished when it returns.
  void copy_to(const Input& target) const;

 private:
  std::variant<Array<float>, Array<double>, Array<std::complex<float>>, Array<std::complex<double>>,
               Array<Index>, Array<Count>>
      values_;
};

}  // namespace krylith::python
