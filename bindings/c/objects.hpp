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
  /// What `a` was made from, and views until it moves or gets another pattern. Empty if it has only its own
  /// arrays.
  std::optional<MatrixArrays<T>> callers = {};
  Array<T> mirror = {};  ///< The values of `a`, when it last had them in the caller's order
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

/// The matrix, which must be of this type.
template <class T>
TypedMatrix<T>& typed_as(MatrixObject& object, std::string_view name) {
  if (auto* typed = std::get_if<TypedMatrix<T>>(&object.typed)) return *typed;
  refuse_type(name, KRYLITH_FLOAT + static_cast<int>(object.typed.index()), type_name(type_code<T>));
}

struct OptionsObject : Object {
  static constexpr std::string_view kind = "a set of options";
  SolveOptions options;
};

inline SolveOptions options_or_defaults(krylith_options handle) {
  return handle != nullptr ? find<OptionsObject>(handle)->options : SolveOptions();
}

/// For a method with a default limit of its own.
inline int iteration_limit(const SolveOptions& options, int own) {
  return options.iteration.max_iterations == IterationOptions().max_iterations
             ? own
             : options.iteration.max_iterations;
}

}  // namespace krylith::c
