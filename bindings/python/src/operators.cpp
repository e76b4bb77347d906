#include "operators.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/function_operator.hpp"
#include "krylith/base/storage/blocks.hpp"

namespace krylith::python {
namespace {

using Shape = std::pair<Count, Count>;

/// How to take a matrix over.
struct Import {
  Import(char scalar, Shape shape, const std::string& backend, bool for_one_call)
      : scalar(scalar),
        rows(checked_size(shape.first)),
        cols(checked_size(shape.second)),
        backend(backend_named(backend)),
        for_one_call(for_one_call) {}

  /// A solver looks at a view's values afresh in each solve. That pass is saved if they cannot change.
  template <class T, template <class> class Arrays>
  [[nodiscard]] LocalMatrix<T> open(const Arrays<T>& arrays) const {
    if (!for_one_call) return LocalMatrix<T>(arrays);
    return LocalMatrix<T>(arrays.template map<T>([]<class U>(const Array<U>& array) {
      return array.is_view() ? Array<U>::adopt(
                                   array.data(), array.size(), [array](U*) {}, array.backend())
                             : array;
    }));
  }

  /// make(T{}) gives the matrix, which views the inputs.
  template <class Make>
  [[nodiscard]] AnyMatrix run(std::vector<Input> inputs, const Make& make) const {
    const Sources sources = std::make_shared<std::vector<Input>>(std::move(inputs));
    const nb::gil_scoped_release unlocked;
    return with_scalar(scalar, [&](auto zero) { return AnyMatrix(make(zero), sources); });
  }

  char scalar;
  Index rows, cols;
  BackendPtr backend;
  bool for_one_call;
};

/// Narrow ones multiply faster, so wide ones stay only where the entries need them.
OffsetArray offsets_of(const Input& input, std::size_t entries, const BackendPtr& backend) {
  if (entries > max_index) return view_of<Count>(input).on(backend);
  return indices_of("row_offsets", input, backend);
}

AnyMatrix compressed(const Import& how, const Input& offsets, const Input& indices, const Input& values,
                     Index block_size, bool by_columns) {
  return how.run({offsets, indices, values}, [&]<class T>(T) {
    Csr<T> a{how.rows, how.cols, offsets_of(offsets, indices.size(), how.backend),
             indices_of("columns", indices, how.backend), view_of<T>(values).on(how.backend)};
    if (block_size > 1)
      return how.open(Bcsr<T>{a.rows, a.cols, block_size, a.row_offsets, a.columns, a.values});
    if (!by_columns) return how.open(a);
    std::swap(a.rows, a.cols);
    const Blocks<T> entries(LocalMatrix<T>(a).checked_csr());
    return LocalMatrix<T>(entries.transposed(TransposedPattern(entries), false).to_csr().arrays());
  });
}

AnyMatrix triplets(const Import& how, const Input& row_indices, const Input& columns, const Input& values) {
  return how.run({row_indices, columns, values}, [&]<class T>(T) {
    const Coo<T> a{how.rows, how.cols, indices_of("row_indices", row_indices, how.backend),
                   indices_of("columns", columns, how.backend), view_of<T>(values).on(how.backend)};
    return how.open(LocalMatrix<T>(a).to_csr());
  });
}

AnyMatrix dense(const Import& how, const Input& values, bool by_columns) {
  return how.run({values}, [&]<class T>(T) {
    return how.open(Dense<T>{how.rows, how.cols, view_of<T>(values).on(how.backend),
                             by_columns ? Order::column_major : Order::row_major});
  });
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

AnyMatrix shifted(const AnyMatrix& source, double amount) {
  return source.unlocked([&]<class T>(const LocalMatrix<T>& a) {
    LocalMatrix<T> sum = a.clone();
    shift_entries(static_cast<Real<T>>(amount), sum, Entries::diagonal);
    return AnyMatrix(sum);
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
  const nb::gil_scoped_release unlocked;
  return std::visit(
      [&]<class T>(const OperatorPtr<T>& a) {
        LocalVector<T> y;
        a->apply(vector_of<T>(x, a->backend()), y);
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
      .def("shifted", shifted)
      .def("csr_arrays", csr_arrays);
  nb::class_<Import>(module, "Import")
      .def(nb::init<char, Shape, const std::string&, bool>())
      .def("compressed", compressed)
      .def("triplets", triplets)
      .def("dense", dense);
  module.def("function", function);
  module.def("preconditioner", preconditioner, given(), given(), or_none(), or_none());
}

}  // namespace krylith::python
