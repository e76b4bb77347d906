#include <sstream>

#include "krylith/adapters/preconditioner.hpp"
#include "krylith/solvers/automatic/solve.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

static_assert(static_cast<int>(Status::cancelled) == KRYLITH_CANCELLED &&
              static_cast<int>(Status::least_squares) == KRYLITH_LEAST_SQUARES &&
              static_cast<int>(SolveResult::SetUp::refreshed) == KRYLITH_SET_UP_REFRESHED);

namespace {

template <class T>
struct TypedSolver {
  std::shared_ptr<const LocalMatrix<T>> a;
  std::optional<Solver<T>> solver;

  TypedSolver() = default;
  TypedSolver(const TypedMatrix<T>& m, krylith_options options)
      : a(m.a.share_matrix()), solver(std::in_place, m.a, options_or_defaults(options), m.hints()) {}

  SolveResult solve(const krylith_array& b, const krylith_array& x) {
    Operand<T> in("b", b, a->rows(), a->backend()), out("x", x, a->cols(), a->backend());
    SolveResult result = solver->solve(in.vector, out.vector);
    out.write_back();
    return result;
  }
};

struct SolverObject : Object {
  static constexpr std::string_view kind = "a solver";
  AnyScalar<TypedSolver> typed;
  SolveResult last;
};

struct PreconditionerObject : Object {
  static constexpr std::string_view kind = "a preconditioner";
  AnyScalar<OperatorPtr> typed;
};

void report(const SolveResult& result, krylith_result* place) {
  if (place == nullptr && result.converged()) return;
  const std::string summary = (std::ostringstream() << result).str();
  if (place != nullptr) {
    *place = {.outcome = static_cast<int>(result.status),
              .iterations = result.iterations,
              .set_up = static_cast<int>(result.set_up),
              .relative_residual = result.relative_residual,
              .setup_seconds = result.setup_seconds,
              .solve_seconds = result.solve_seconds};
    summary.copy(place->summary, sizeof place->summary - 1);
  }
  if (!result.converged()) throw NotConverged(summary);
}

}  // namespace

krylith_status krylith_solve(krylith_matrix matrix, krylith_options options, krylith_array b, krylith_array x,
                             krylith_result* result) {
  return guarded([&] {
    with_matrix(matrix, [&]<class T>(const TypedMatrix<T>& m) {
      report(TypedSolver<T>(m, options).solve(b, x), result);
    });
  });
}

krylith_status krylith_solver_create(krylith_matrix matrix, krylith_options options, krylith_solver* solver) {
  return guarded([&] {
    create<SolverObject>(solver, [&](SolverObject& object) {
      with_matrix(matrix,
                  [&]<class T>(const TypedMatrix<T>& m) { object.typed = TypedSolver<T>(m, options); });
    });
  });
}

krylith_status krylith_solver_solve(krylith_solver solver, krylith_array b, krylith_array x,
                                    krylith_result* result) {
  return guarded([&] {
    const Exclusive<SolverObject> object(solver);
    object->last = std::visit([&](auto& typed) { return typed.solve(b, x); }, object->typed);
    report(object->last, result);
  });
}

krylith_status krylith_solver_update(krylith_solver solver, krylith_matrix matrix) {
  return guarded([&] {
    const Exclusive<SolverObject> object(solver);
    const auto next = find<MatrixObject>(matrix);
    const auto update = [&]<class T>(TypedSolver<T>& typed) {
      const LocalMatrix<T>& a = typed_as<T>(*next, "the matrix").a;
      typed.solver->update(a);
      typed.a = a.share_matrix();
    };
    std::visit(update, object->typed);
  });
}

krylith_status krylith_solver_explanation(krylith_solver solver, const char** text) {
  return guarded([&] { hand_out(Exclusive<SolverObject>(solver)->last.explanation(), text); });
}

krylith_status krylith_solver_configuration(krylith_solver solver, const char** json) {
  return guarded([&] { hand_out(Exclusive<SolverObject>(solver)->last.configuration(), json); });
}

krylith_status krylith_preconditioner_create(krylith_matrix matrix, krylith_options options,
                                             krylith_preconditioner* preconditioner) {
  return guarded([&] {
    create<PreconditionerObject>(preconditioner, [&](PreconditionerObject& object) {
      with_matrix(matrix, [&](const auto& m) {
        object.typed = make_foreign_preconditioner(m.a, options_or_defaults(options), m.hints());
      });
    });
  });
}

krylith_status krylith_preconditioner_apply(krylith_preconditioner preconditioner, krylith_array r,
                                            krylith_array z) {
  return guarded([&] {
    const Exclusive<PreconditionerObject> object(preconditioner);
    std::visit(
        [&]<class T>(const OperatorPtr<T>& m) {
          Operand<T> in("r", r, m->cols(), m->backend()), out("z", z, m->rows(), m->backend());
          m->apply(in.vector, out.vector);
          out.write_back();
        },
        object->typed);
  });
}
