#include <algorithm>

#include "krylith/base/assembly/assembler.hpp"
#include "krylith/base/assembly/dirichlet.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

namespace {

struct AssemblerObject : Object {
  static constexpr std::string_view kind = "an assembler";
  std::optional<MatrixAssembler> matrices;
  std::optional<VectorAssembler> vectors;

  template <class T>
  [[nodiscard]] Array<T> take(const krylith_array& values) const {
    return view<T>("values", values, matrices->backend()).on(matrices->backend());
  }
};

/// The library takes an element's matrix by rows, so this lists where each value of one by columns belongs.
MatrixAssembler assembler_by_columns(Index unknowns, const Elements& elements) {
  const std::vector<Index> listed = elements.indices.to_vector();
  const Count size = elements.size;
  std::vector<Index> rows(listed.size() * size), columns(rows.size());
  for (Count k = 0; k < std::ssize(listed); ++k) {
    std::copy_n(listed.begin() + (k - k % size), size, rows.begin() + k * size);
    std::fill_n(columns.begin() + k * size, size, listed[k]);
  }
  const BackendPtr& backend = elements.indices.backend();
  return {unknowns, unknowns, Array<Index>(std::move(rows)).on(backend),
          Array<Index>(std::move(columns)).on(backend)};
}

template <class T>
using Conditions = std::optional<DirichletConditions<T>>;

struct DirichletObject : Object {
  static constexpr std::string_view kind = "a set of Dirichlet conditions";
  std::shared_ptr<MatrixObject> matrix;
  AnyScalar<Conditions> typed;
};

/// Calls visit(the conditions, their matrix).
template <class Visit>
void with_conditions(krylith_dirichlet handle, const Visit& visit) {
  const Exclusive<DirichletObject> object(handle);
  std::visit(
      [&]<class T>(Conditions<T>& typed) { visit(*typed, typed_as<T>(*object->matrix, "the matrix").a); },
      object->typed);
}

}  // namespace

krylith_status krylith_assembler_from_elements(int64_t unknowns, krylith_array elements, int base,
                                               int by_columns, krylith_assembler* assembler) {
  return guarded([&] {
    create<AssemblerObject>(assembler, [&](AssemblerObject& object) {
      const Index n = dimension("a matrix", unknowns);
      const Elements listed{droppable_indices("elements", elements, base, n),
                            dimension("elements", elements.rows)};
      object.vectors.emplace(n, listed.indices);
      object.matrices = by_columns != 0 ? assembler_by_columns(n, listed) : MatrixAssembler(n, listed);
    });
  });
}

krylith_status krylith_assembler_from_triplets(int64_t rows, int64_t cols, krylith_array row_indices,
                                               krylith_array columns, int base,
                                               krylith_assembler* assembler) {
  return guarded([&] {
    create<AssemblerObject>(assembler, [&](AssemblerObject& object) {
      const Index height = dimension("a matrix", rows), width = dimension("a matrix", cols);
      object.matrices.emplace(height, width, droppable_indices("row_indices", row_indices, base, height),
                              droppable_indices("columns", columns, base, width));
    });
  });
}

krylith_status krylith_assembler_matrix(krylith_assembler assembler, krylith_array values,
                                        krylith_matrix* matrix) {
  return guarded([&] {
    const auto source = find<AssemblerObject>(assembler);
    create<MatrixObject>(matrix, [&](MatrixObject& object) {
      with_scalar("values", values.type, [&]<class T>(T) {
        object.typed = TypedMatrix<T>{source->matrices->assemble(source->take<T>(values))};
      });
    });
  });
}

krylith_status krylith_assembler_refill(krylith_assembler assembler, krylith_array values,
                                        krylith_matrix matrix) {
  return guarded([&] {
    const auto source = find<AssemblerObject>(assembler);
    const MatrixAssembler& plan = *source->matrices;
    with_matrix(matrix, [&]<class T>(TypedMatrix<T>& m) {
      if (m.callers)
        fail("this matrix takes its values from the caller's array; refill one that an assembler made");
      const bool has_moved = !same_place(*m.a.backend(), *plan.backend());
      if (has_moved && m.a.rows() == plan.rows() && m.a.cols() == plan.cols())
        return m.a.copy_from(plan.assemble(source->take<T>(values)));
      plan.refill(source->take<T>(values), m.a);
    });
  });
}

krylith_status krylith_assembler_vector(krylith_assembler assembler, krylith_array values, krylith_array b) {
  return guarded([&] {
    const auto source = find<AssemblerObject>(assembler);
    if (!source->vectors) fail("only an assembler of elements makes vectors");
    with_scalar("values", values.type, [&]<class T>(T) {
      if (b.columns != 1) fail("b has {} columns, but must have one", b.columns);
      Operand<T> out("b", b, source->vectors->rows(), source->vectors->backend());
      source->vectors->refill(source->take<T>(values), out.vector);
      out.write_back();
    });
  });
}

krylith_status krylith_dirichlet_create(krylith_matrix matrix, krylith_array fixed, int base,
                                        krylith_dirichlet* conditions) {
  return guarded([&] {
    create<DirichletObject>(conditions, [&](DirichletObject& object) {
      object.matrix = find<MatrixObject>(matrix);
      const auto make = [&]<class T>(const TypedMatrix<T>& m) {
        object.typed = Conditions<T>(std::in_place, m.a.rows(),
                                     indices("fixed", fixed, base, m.a.rows(), m.a.backend()));
      };
      std::visit(make, object.matrix->typed);
    });
  });
}

krylith_status krylith_dirichlet_eliminate(krylith_dirichlet conditions) {
  return guarded([&] {
    with_conditions(conditions, [](auto& typed, auto& a) {
      typed.eliminate(a);
      a.backend()->synchronize();
    });
  });
}

krylith_status krylith_dirichlet_impose(krylith_dirichlet conditions, krylith_array values, krylith_array b) {
  return guarded([&] {
    with_conditions(conditions, [&]<class T>(const DirichletConditions<T>& typed, const LocalMatrix<T>& a) {
      Operand<T> in("values", values, dimension("values", values.rows), a.backend()),
          out("b", b, a.rows(), a.backend());
      typed.impose(in.vector, out.vector);
      out.write_back();
    });
  });
}
