// Options, solves and their results.
#include "krylith/solvers/automatic/solve.hpp"
#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "operators.hpp"
#include "watch.hpp"

namespace krylith::python {
namespace {

using Solved = std::pair<Output, SolveResult>;

SolveOptions make_options(const std::string& json,
                          const std::vector<std::pair<std::string, std::string>>& settings) {
  SolveOptions options = parse_options(json);
  for (const auto& [name, value] : settings) set_option(options, name, value);
  return options;
}

template <class T, template <class> class AnySolver>
Solved solve_with(AnySolver<T>& solver, const BackendPtr& backend, const Input& b, const MaybeInput& guess) {
  LocalVector<T> x = first_guess<T>(guess, b, backend);
  SolveResult result = solver.solve(vector_of<T>(b, backend), x);
  return {Output(x.release()), std::move(result)};
}

/// The Python side sees that one call runs at a time.
class Sequence {
 public:
  Sequence(const AnyMatrix& source, SolveOptions options, const MaybeInput& coordinates,
           const MaybeInput& near_null_space, bool monitored)
      : sources_(source.sources),
        backend_(source.backend()),
        solver_(source.unlocked([&]<class T>(const LocalMatrix<T>& a) -> AnyScalar<Solver> {
          watch_->attach(options.iteration, *backend_, monitored);
          return Solver<T>(a, options, Hints<T>(coordinates, near_null_space, backend_).given);
        })) {}

  Solved solve(const Input& b, const MaybeInput& guess, nb::handle monitor) {
    return watch_->during(monitor, [&] {
      return std::visit([&](auto& solver) { return solve_with(solver, backend_, b, guess); }, solver_);
    });
  }

  void update(const AnyMatrix& source) {
    std::visit([&]<class T>(Solver<T>& solver) { solver.update(source.matrix<T>()); }, solver_);
    sources_ = source.sources;
  }

 private:
  Sources sources_;
  BackendPtr backend_;
  std::shared_ptr<Watch> watch_ = std::make_shared<Watch>();
  AnyScalar<Solver> solver_;
};

/// One Krylov method on any operators, with nothing chosen from a matrix.
Solved iterate(const AnyOperator& any, const AnyOperator* m, SolveOptions options, const Input& b,
               const MaybeInput& guess, nb::handle monitor, nb::handle on_iterate) {
  if (options.preconditioner != Preconditioner::automatic && options.preconditioner != Preconditioner::none)
    fail("a named preconditioner needs A to be a matrix, and no M; pass M=Preconditioner(matrix, name)");
  const BackendPtr backend = any.backend();
  const auto watch = std::make_shared<Watch>();
  watch->attach(options.iteration, *backend, !monitor.is_none() || !on_iterate.is_none());
  const auto run = [&]<class T>(const OperatorPtr<T>& a) {
    if (!on_iterate.is_none()) {
      options.iteration.on_iterate = [&](const void* x) {
        const Output copy(Array<T>::copy_of(static_cast<const T*>(x), a->cols(), backend));
        const nb::gil_scoped_acquire locked;
        on_iterate(nb::cast(copy, nb::rv_policy::copy));
      };
    }
    KrylovSolver<T> solver(options.solver == Method::automatic ? Method::gmres : options.solver, *a,
                           m ? &m->as<T>() : nullptr, options.iteration);
    return solve_with(solver, backend, b, guess);
  };
  return watch->during(monitor, [&] { return std::visit(run, any.any); });
}

nb::dict fields(const SolveResult& result) {
  constexpr std::array set_ups = {"fresh", "kept", "refreshed"};
  nb::dict all;
  all["converged"] = result.converged();
  all["status"] = std::string(to_string(result.status));
  all["method"] = result.method;
  all["iterations"] = result.iterations;
  all["relative_residual"] = result.relative_residual;
  all["weighted_residual"] = result.weighted_residual;
  all["normal_residual"] = result.normal_residual;
  all["backward_error"] = result.backward_error;
  all["history"] = result.history;
  all["setup_seconds"] = result.setup_seconds;
  all["solve_seconds"] = result.solve_seconds;
  all["set_up"] = set_ups.at(static_cast<int>(result.set_up));
  all["explanation"] = result.explanation();
  all["configuration"] = result.configuration();
  all["saved_to"] = result.saved_to;
  all["save_error"] = result.save_error;
  return all;
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<SolveOptions>(module, "Options").def("to_json", [](const SolveOptions& options) {
    return to_json(options, Keys::all);
  });
  nb::class_<SolveResult>(module, "Outcome")
      .def_prop_ro("converged", &SolveResult::converged)
      .def_prop_ro("status", [](const SolveResult& result) { return std::string(to_string(result.status)); })
      .def_ro("iterations", &SolveResult::iterations)
      .def("fields", fields);
  nb::class_<Sequence>(module, "Solver")
      .def(nb::init<const AnyMatrix&, SolveOptions, const MaybeInput&, const MaybeInput&, bool>(), given(),
           given(), or_none(), or_none(), given())
      .def("solve", &Sequence::solve, given(), or_none(), or_none())
      .def("update", &Sequence::update);
  module.def("options", make_options);
  module.def("iterate", iterate, given(), or_none(), given(), given(), or_none(), or_none(), or_none());
}

}  // namespace krylith::python
