// Matrices and vectors from elements, and Dirichlet conditions.
#include "krylith/base/assembly/assembler.hpp"
#include "krylith/base/assembly/dirichlet.hpp"
#include "operators.hpp"

namespace krylith::python {
namespace {

/// The input has a row for each element.
Elements elements_of(const Input& input, const BackendPtr& backend) {
  return {indices_of("indices", input, backend), input.ndim() == 2 ? checked_size(input.shape(1)) : 1};
}

MatrixAssembler matrix_assembler(Count rows, Count cols, const Input& of_rows, const Input& of_columns,
                                 const std::string& backend) {
  const BackendPtr where = backend_named(backend);
  const Elements elements = elements_of(of_rows, where);
  const bool same = of_rows.data() == of_columns.data() && of_rows.size() == of_columns.size();
  return {checked_size(rows), checked_size(cols), elements, same ? elements : elements_of(of_columns, where)};
}

VectorAssembler vector_assembler(Count rows, const Input& indices, const std::string& backend) {
  return {checked_size(rows), indices_of("indices", indices, backend_named(backend))};
}

AnyMatrix assemble_matrix(const MatrixAssembler& assembler, char scalar, const Input& values) {
  return with_scalar(scalar, [&]<class T>(T) {
    return AnyMatrix(assembler.assemble(view_of<T>(values).on(assembler.backend())));
  });
}

Output assemble_vector(const VectorAssembler& assembler, char scalar, const Input& values) {
  return with_scalar(scalar, [&]<class T>(T) {
    return Output(assembler.assemble(view_of<T>(values).on(assembler.backend())).release());
  });
}

/// Works on copies, since the matrix and b may be views of Python's arrays.
struct Elimination {
  AnyMatrix matrix;
  std::function<Output(const Input& b, const MaybeInput& values)> impose;
};

Elimination eliminate(const AnyMatrix& source, const Input& fixed) {
  return source.unlocked([&]<class T>(const LocalMatrix<T>& original) {
    LocalMatrix<T> a = original.clone();
    const BackendPtr backend = a.backend();
    const auto conditions =
        std::make_shared<DirichletConditions<T>>(a.rows(), indices_of("fixed", fixed, backend));
    conditions->eliminate(a);
    return Elimination{AnyMatrix(a), [=](const Input& given_b, const MaybeInput& values) {
                         LocalVector<T> b = vector_of<T>(given_b, backend_of(given_b)).clone(backend);
                         values ? conditions->impose(vector_of<T>(values, backend), b)
                                : conditions->impose_zeros(b);
                         return Output(b.release());
                       }};
  });
}

}  // namespace

void bind_assembly(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<MatrixAssembler>(module, "MatrixAssembler").def("assemble", assemble_matrix, unlocked);
  nb::class_<VectorAssembler>(module, "VectorAssembler").def("assemble", assemble_vector, unlocked);
  nb::class_<Elimination>(module, "Elimination")
      .def_prop_ro("matrix", [](const Elimination& done) { return done.matrix; })
      .def(
          "impose",
          [](const Elimination& done, const Input& b, const MaybeInput& values) {
            return done.impose(b, values);
          },
          given(), or_none(), unlocked);
  module.def("matrix_assembler", matrix_assembler, unlocked)
      .def("vector_assembler", vector_assembler, unlocked);
  module.def("eliminate", eliminate);
}

}  // namespace krylith::python
