#include "operators.hpp"

#include "krylith/base/function_operator.hpp"
#include "krylith/base/storage/blocks.hpp"

namespace krylith::python {
namespace {

using Shape = std::pair<Count, Count>;

/// make(T{}, rows, cols, backend) gives the matrix, which views the inputs.
template <class Make>
AnyMatrix import_matrix(char scalar, Shape shape, const std::string& backend, std::vector<Input> inputs,
                        const Make& make) {
  const Sources sources = std::make_shared<std::vector<Input>>(std::move(inputs));
  const nb::gil_scoped_release unlocked;
  return with_scalar(scalar, [&](auto zero) {
    return AnyMatrix(
        make(zero, checked_size(shape.first), checked_size(shape.second), backend_named(backend)), sources);
  });
}

/// Narrow ones multiply faster, so wide ones stay only where the entries need them.
OffsetArray offsets_of(const Input& input, std::size_t entries, const BackendPtr& backend) {
  if (entries > max_index) return view_of<Count>(input).on(backend);
  return indices_of("row_offsets", input, backend);
}

AnyMatrix compressed(char scalar, Shape shape, const std::string& backend, const Input& offsets,
                     const Input& indices, const Input& values, Index block_size, bool by_columns) {
  const auto make = [&]<class T>(T, Index rows, Index cols, const BackendPtr& where) {
    if (by_columns) std::swap(rows, cols);
    const Csr<T> a{rows, cols, offsets_of(offsets, indices.size(), where),
                   indices_of("columns", indices, where), view_of<T>(values).on(where)};
    if (block_size > 1)
      return LocalMatrix<T>(Bcsr<T>{rows, cols, block_size, a.row_offsets, a.columns, a.values});
    if (!by_columns) return LocalMatrix<T>(a);
    const Blocks<T> entries(LocalMatrix<T>(a).checked_csr());
    return LocalMatrix<T>(entries.transposed(TransposedPattern(entries), false).to_csr().arrays());
  };
  return import_matrix(scalar, shape, backend, {offsets, indices, values}, make);
}

AnyMatrix triplets(char scalar, Shape shape, const std::string& backend, const Input& row_indices,
                   const Input& columns, const Input& values) {
  const auto make = [&]<class T>(T, Index rows, Index cols, const BackendPtr& where) {
    return LocalMatrix<T>(
        LocalMatrix<T>(Coo<T>{rows, cols, indices_of("row_indices", row_indices, where),
                              indices_of("columns", columns, where), view_of<T>(values).on(where)})
            .to_csr());
  };
  return import_matrix(scalar, shape, backend, {row_indices, columns, values}, make);
}

AnyMatrix dense(char scalar, Shape shape, const std::string& backend, const Input& values, bool by_columns) {
  const auto make = [&]<class T>(T, Index rows, Index cols, const BackendPtr& where) {
    return LocalMatrix<T>(Dense<T>{rows, cols, view_of<T>(values).on(where),
                                   by_columns ? Order::column_major : Order::row_major});
  };
  return import_matrix(scalar, shape, backend, {values}, make);
}

AnyMatrix converted(const AnyMatrix& source, char scalar, const std::string& backend) {
  return source.unlocked([&]<class From>(const LocalMatrix<From>& a) {
    return with_scalar(scalar, [&]<class To>(To) -> AnyMatrix {
      if constexpr (is_complex<From> && !is_complex<To>) {
        fail("a complex matrix cannot become a real one");
      } else {
        return AnyMatrix(a.template clone<To>(backend_named(backend)));
      }
    });
  });
}

/// Copies, since Python may write to them.
std::vector<Output> csr_arrays(const AnyMatrix& source) {
  return source.unlocked([](const auto& a) {
    const auto copy = [&](const auto& array) { return Output(array.clone(a.backend())); };
    const auto csr = a.to_csr();
    return std::vector{
        copy(csr.values), copy(csr.columns),
        csr.row_offsets.is_wide() ? copy(csr.row_offsets.wide()) : copy(csr.row_offsets.narrow())};
  });
}

/// The function gets a copy of x, which it may keep or overwrite.
AnyOperator function(char scalar, Shape shape, const std::string& backend, const nb::callable& callable) {
  return with_scalar(scalar, [&]<class T>(T) {
    const auto product = [call = nb::handle(callable)](const LocalVector<T>& x, LocalVector<T>& y) {
      const Output argument(x.array().clone(x.backend()));
      const nb::gil_scoped_acquire locked;
      const MaybeInput returned = nb::cast<Input>(call(nb::cast(argument, nb::rv_policy::copy)));
      y.copy_from(vector_of<T>(returned, y.backend()));
    };
    const FunctionOperator<T> op(checked_size(shape.first), checked_size(shape.second), product,
                                 {.backend = backend_named(backend)});
    return AnyOperator{std::make_shared<nb::object>(callable), op.share()};
  });
}

AnyOperator preconditioner(const AnyMatrix& source, SolveOptions options, const MaybeInput& coordinates,
                           const MaybeInput& near_null_space) {
  return source.unlocked([&]<class T>(const LocalMatrix<T>& a) {
    const Hints<T> hints(coordinates, near_null_space, a.backend());
    // The plan's own tuning would suit only the plan's own solver, so just its choice is taken.
    if (options.preconditioner == Preconditioner::automatic) {
      options.preconditioner = complete(situation_of(a, hints.given), options).preconditioner;
      if (options.preconditioner == Preconditioner::none) options.preconditioner = Preconditioner::jacobi;
    }
    const OperatorPtr<T> m =
        make_preconditioner(a, {.preconditioner = Preconditioner::inner, .inner = options}, hints.given);
    static_cast<void>(m->prepare(max_index));
    return AnyOperator{source.sources, m};
  });
}

Output apply(const AnyOperator& op, const Input& x) {
  const MaybeInput given = x;
  const nb::gil_scoped_release unlocked;
  return std::visit(
      [&]<class T>(const OperatorPtr<T>& a) {
        LocalVector<T> y;
        a->apply(vector_of<T>(given, a->backend()), y);
        return Output(y.release());
      },
      op.any);
}

}  // namespace

void bind_operators(nb::module_& module) {
  const auto property = [](auto get) {
    return [get](const AnyOperator& op) { return std::visit(get, op.any); };
  };
  nb::class_<AnyOperator>(module, "Operator")
      .def_prop_ro("shape", property([](const auto& op) { return Shape(op->rows(), op->cols()); }))
      .def_prop_ro("name", property([](const auto& op) { return op->name(); }))
      .def_prop_ro("letter", [](const AnyOperator& op) { return "fdFD"[op.any.index()]; })
      .def_prop_ro("backend", [](const AnyOperator& op) { return name_of(*op.backend()); })
      .def("apply", apply);
  nb::class_<AnyMatrix, AnyOperator>(module, "Matrix")
      .def_prop_ro(
          "nonzeros",
          [](const AnyMatrix& any) { return any.unlocked([](const auto& a) { return a.nonzeros(); }); })
      .def("converted", converted)
      .def("csr_arrays", csr_arrays);
  module.def("compressed", compressed)
      .def("triplets", triplets)
      .def("dense", dense)
      .def("function", function);
  module.def("preconditioner", preconditioner, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace krylith::python
