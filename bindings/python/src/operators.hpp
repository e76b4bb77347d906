// Matrices, preconditioners and Python's functions, of any scalar type.
#pragma once

#include "arrays.hpp"
#include "krylith/solvers/automatic/factory.hpp"

namespace krylith::python {

/// Keeps alive what Python owns and an object views. It is dropped only while the GIL is held.
using Sources = std::shared_ptr<const void>;

struct AnyOperator {
  Sources sources;
  AnyScalar<OperatorPtr> any;

  [[nodiscard]] BackendPtr backend() const {
    return std::visit([](const auto& op) { return op->backend(); }, any);
  }
  template <class T>
  [[nodiscard]] const Operator<T>& as() const {
    if (!std::holds_alternative<OperatorPtr<T>>(any)) fail("the operators have different scalar types");
    return *std::get<OperatorPtr<T>>(any);
  }
};

struct AnyMatrix : AnyOperator {
  template <class T>
  explicit AnyMatrix(const LocalMatrix<T>& a, Sources sources = nullptr)
      : AnyOperator{std::move(sources), a.share()} {}

  template <class T>
  [[nodiscard]] const LocalMatrix<T>& matrix() const {
    return static_cast<const LocalMatrix<T>&>(as<T>());
  }
  /// Returns visit(matrix), which runs without the GIL.
  template <class Visit>
  auto unlocked(const Visit& visit) const {
    const nb::gil_scoped_release released;
    return std::visit([&]<class T>(const OperatorPtr<T>&) { return visit(matrix<T>()); }, any);
  }
};

template <class T>
struct Hints {
  Hints(const MaybeInput& coordinates, const MaybeInput& near_null_space, const BackendPtr& backend)
      : coordinates(vector_of<T>(coordinates, backend)),
        near_null_space(vector_of<T>(near_null_space, backend)),
        given{coordinates ? &this->coordinates : nullptr,
              near_null_space ? &this->near_null_space : nullptr} {}

  const LocalVector<T> coordinates, near_null_space;
  const AmgHints<T> given;
};

}  // namespace krylith::python
