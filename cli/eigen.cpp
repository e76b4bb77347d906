// krylith eigen
#include "eigen.hpp"

#include "config.hpp"
#include "coordinates.hpp"
#include "finite.hpp"
#include "json.hpp"
#include "krylith/solvers/automatic/factory.hpp"

namespace krylith::cli {
namespace {

struct Findings {
  Status status;
  int iterations;
  std::string method, text;
  Json json;
};

template <class T>
class Problem {
 public:
  Problem(const EigenArguments& arguments, SolveOptions preconditioning, const AnyMatrix& a,
          const AnyMatrix& mass)
      : arguments_(arguments),
        preconditioning_(std::move(preconditioning)),
        a_(on_backend(a)),
        mass_(on_backend(mass)) {
    if (arguments.coordinates.empty()) return;
    coordinates_ =
        read_coordinates(arguments.coordinates, a, preconditioning_.amg.block_size).template clone<T>();
    hints_.coordinates = &coordinates_;
  }

  [[nodiscard]] Findings solve() const {
    return arguments_.condition ? condition() : arguments_.dominant ? dominant() : pairs();
  }

 private:
  static LocalMatrix<T> on_backend(const AnyMatrix& any) {
    if (const auto* same = std::get_if<LocalMatrix<T>>(&any)) return same->clone(accelerator());
    return std::get<0>(any).template clone<T>(accelerator());
  }

  [[nodiscard]] EstimateOptions estimate_options() const {
    return {arguments_.options.tolerance, arguments_.options.max_iterations};
  }

  void write(const LocalVector<T>& vectors) const {
    if (!arguments_.output.empty()) write_vector(arguments_.output, vectors);
  }

  [[nodiscard]] Findings pairs() const {
    EigenOptions options = arguments_.options;
    options.preconditioning = preconditioning_;
    const EigenResult<T> result =
        lobpcg(a_, options, {.mass = arguments_.mass.empty() ? nullptr : &mass_, .hints = hints_});
    write(result.vectors);
    std::string text = fmt::format("{:>20}  residual\n", "eigenvalue");
    for (int k = 0; k < options.count; ++k)
      text += fmt::format("{:>20.12g}  {:.1e}\n", result.values[k], result.residuals[k]);
    return {result.status,
            result.iterations,
            result.method,
            text,
            {{"values", result.values},
             {"residuals", result.residuals},
             {"setup_seconds", result.setup_seconds},
             {"solve_seconds", result.solve_seconds}}};
  }

  [[nodiscard]] Findings condition() const {
    const auto m = preconditioning_.preconditioner == Preconditioner::automatic
                       ? nullptr
                       : make_preconditioner(a_, preconditioning_, hints_);
    const SpectrumEstimate found =
        m ? estimate_spectrum(a_, *m, estimate_options()) : estimate_spectrum(a_, estimate_options());
    return {found.status,
            found.iterations,
            m ? "lanczos + " + m->name() : "lanczos",
            fmt::format("eigenvalues from {:.6g} to {:.6g}\ncondition number {:.3g}\n", found.smallest,
                        found.largest, found.condition_number()),
            {{"smallest", found.smallest},
             {"largest", found.largest},
             {"condition_number", found.condition_number()}}};
  }

  [[nodiscard]] Findings dominant() const {
    const DominantPair<T> pair = power_iteration(a_, estimate_options());
    write(pair.vector);
    const double real = std::real(pair.value), imaginary = std::imag(pair.value);
    return {pair.status,
            pair.iterations,
            "power",
            fmt::format("eigenvalue {:.12g}{}\nresidual {:.1e}\n", real,
                        is_complex<T> ? fmt::format("{:+.12g}i", imaginary) : "", pair.residual),
            {{"real", real}, {"imaginary", imaginary}, {"residual", pair.residual}}};
  }

  const EigenArguments& arguments_;
  SolveOptions preconditioning_;
  LocalMatrix<T> a_, mass_;
  LocalVector<T> coordinates_;
  AmgHints<T> hints_;
};

AnyMatrix read_finite(const std::string& path) {
  AnyMatrix any = read_any_matrix(path);
  std::visit([&](const auto& matrix) { require_finite_file(path, "matrix", matrix); }, any);
  return any;
}

}  // namespace

ExitStatus run_eigen(const EigenArguments& arguments) {
  check_paths({arguments.matrix, arguments.mass, arguments.coordinates, arguments.config},
              {arguments.output});
  std::FILE* out = report_stream(arguments.json, {arguments.output});
  const SolveOptions preconditioning = make_config(arguments).options;
  select_backend(arguments.backend);

  const AnyMatrix a = read_finite(arguments.matrix),
                  mass = arguments.mass.empty() ? AnyMatrix() : read_finite(arguments.mass);
  const Findings found = a.index() + mass.index() > 0
                             ? Problem<std::complex<double>>(arguments, preconditioning, a, mass).solve()
                             : Problem<double>(arguments, preconditioning, a, mass).solve();
  const bool converged = found.status == Status::converged;
  if (arguments.json) {
    Json report = {{"converged", converged},
                   {"status", to_string(found.status)},
                   {"iterations", found.iterations},
                   {"method", found.method},
                   {"backend", backend_info().name}};
    report.update(found.json);
    print_json(report);
  } else {
    fmt::print(out, "{}: {} after {} iterations\n{}", found.method, to_string(found.status), found.iterations,
               found.text);
  }
  return converged ? success : not_converged;
}

}  // namespace krylith::cli
