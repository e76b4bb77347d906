// The objects behind handles that more than one part of the C API uses.
#pragma once

#include "arrays.hpp"
#include "handles.hpp"
#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith::c {

template <class T>
struct TypedMatrix {
  LocalMatrix<T> a;
  Array<T> callers_values = {};  ///< What `a` views, or once it has moved, holds a copy of
  LocalVector<T> coordinates = {}, near_null_space = {};

  [[nodiscard]] AmgHints<T> hints() const {
    return {.coordinates = coordinates.size() > 0 ? &coordinates : nullptr,
            .near_null_space = near_null_space.size() > 0 ? &near_null_space : nullptr};
  }
};

struct MatrixObject : Object {
  static constexpr std::string_view kind = "a matrix";
  AnyScalar<TypedMatrix> typed;
};

/// Calls visit(TypedMatrix<T>&).
template <class Visit>
void with_matrix(krylith_matrix handle, const Visit& visit) {
  std::visit(visit, find<MatrixObject>(handle)->typed);
}

struct OptionsObject : Object {
  static constexpr std::string_view kind = "a set of options";
  SolveOptions options;
};

inline SolveOptions options_or_defaults(krylith_options handle) {
  return handle != nullptr ? find<OptionsObject>(handle)->options : SolveOptions();
}

}  // namespace krylith::c
