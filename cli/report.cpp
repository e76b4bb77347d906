#include "report.hpp"

#include <algorithm>
#include <sstream>

#include "json.hpp"
#include "paths.hpp"

namespace krylith::cli {
namespace {

constexpr std::string_view made_rhs = "b = A x with x[i] = 1 + sin(i)";

std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.2f} ms", 1000 * seconds) : fmt::format("{:.2f} s", seconds);
}

struct Explanation {
  std::string cause, advice;
};

Explanation explain(const SolveResult& result, const SolveOptions& options) {
  const bool chosen = options.solver != Method::automatic;
  const bool restarts = options.solver == Method::gmres || options.solver == Method::fgmres;
  const std::string longer_gmres =
      fmt::format("--solver gmres --restart {}", std::min(10 * options.iteration.restart, 4096));
  const std::string other_method = chosen && !restarts ? "--solver auto" : longer_gmres;
  switch (result.status) {
    case Status::converged: break;
    case Status::iteration_limit:
      return {"the iteration limit was reached", "a larger --max-iterations, or " + other_method};
    case Status::breakdown:
      return {options.solver == Method::cg
                  ? "CG broke down; it needs a symmetric or Hermitian definite matrix"
                  : "the method broke down; the matrix may be singular",
              other_method};
    case Status::stagnation:
      return {"the residual stopped falling; the system is singular, or too hard for this method",
              other_method};
    case Status::rounding_limit:
      return {fmt::format("rounding allows no smaller residual; the backward error is {:.1e}",
                          result.backward_error),
              "a larger --rtol"};
    case Status::not_finite: return {"an infinity or NaN arose", "scaling the system, or " + other_method};
    case Status::no_solution:
      return {"the matrix is singular, and b is not in its range", "another right-hand side"};
    case Status::cancelled: return {"interrupted", "-o to keep x, and --guess to go on from it"};
  }
  return {};
}

Json describe(const AmgSummary& summary) {
  Json levels = Json::array();
  for (const auto& [rows, entries, layout] : summary.levels)
    levels.push_back({{"rows", rows}, {"entries", entries}, {"layout", layout}});
  const AmgSummary::Seconds& seconds = summary.seconds;
  return {{"options", to_json(summary.options)},
          {"levels", levels},
          {"operator_complexity", summary.operator_complexity()},
          {"bytes", summary.bytes},
          {"seconds",
           {{"coarsening", seconds.coarsening},
            {"interpolation", seconds.interpolation},
            {"galerkin", seconds.galerkin},
            {"cycle", seconds.cycle}}}};
}

void print_for_scripts(const SolveArguments& arguments, const Report& report, const Explanation& why) {
  const SolveResult& result = report.result;
  const BackendInfo backend = backend_info();
  Json object = {{"converged", result.converged()},
                 {"status", to_string(result.status)},
                 {"iterations", result.iterations},
                 {"relative_residual", result.relative_residual},
                 {"weighted_residual", result.weighted_residual},
                 {"setup_seconds", result.setup_seconds},
                 {"solve_seconds", result.solve_seconds},
                 {"method", result.method},
                 {"format", arguments.format.empty() ? "auto" : arguments.format},
                 {"backend", backend.name},
                 {"device", backend.device},
                 {"threads", host_backend()->info().processors},
                 {"matrix", arguments.matrix},
                 {"rows", report.rows},
                 {"nonzeros", report.nonzeros},
                 {"field", report.complex ? "complex" : "real"},
                 {"rhs", arguments.rhs.empty() ? made_rhs : arguments.rhs},
                 {"rhs_generated", arguments.rhs.empty()},
                 {"right_hand_sides", report.right_hand_sides},
                 {"repeat", arguments.repeat}};
  if (!arguments.coordinates.empty())
    object.update(
        {{"coordinates", arguments.coordinates}, {"coordinates_used", result.multigrid.has_value()}});
  if (result.multigrid) object["multigrid"] = describe(*result.multigrid);
  if (result.status == Status::rounding_limit) object["backward_error"] = result.backward_error;
  if (!result.converged()) object.update({{"cause", why.cause}, {"advice", why.advice}});
  print_json(object);
}

void print_for_people(const SolveArguments& arguments, const Report& report, const Explanation& why) {
  const SolveResult& result = report.result;
  const BackendInfo backend = backend_info();
  std::FILE* out = is_standard_output(arguments.output) ? stderr : stdout;
  const auto line = [out](std::string_view label, const std::string& text) {
    fmt::print(out, "{:<10}{}\n", label, text);
  };

  line("matrix", fmt::format("{0}: {1} x {1}, {2}", input_name(arguments.matrix), report.rows,
                             counted(report.nonzeros, "nonzero")));
  line("rhs", arguments.rhs.empty() ? fmt::format("no --rhs given, so made one: {}", made_rhs)
                                    : fmt::format("{}: {}", input_name(arguments.rhs),
                                                  counted(report.right_hand_sides, "column")));
  if (!arguments.coordinates.empty()) {
    line("nodes",
         fmt::format("{}: {}", input_name(arguments.coordinates),
                     result.multigrid ? fmt::format("{} in {} dimensions", report.rows / report.dimensions,
                                                    report.dimensions)
                                      : "not used, as the preconditioner is not amg"));
  }
  line("backend", fmt::format("{}: {}{}", backend.name, backend.description,
                              accelerator()->is_host() ? ", " + counted(backend.processors, "thread") : ""));
  line("method", result.method + (arguments.format.empty() ? "" : ", on " + arguments.format));
  if (result.multigrid) {
    std::stringstream summary;
    summary << *result.multigrid;
    std::string_view label = "multigrid";
    for (std::string text; std::getline(summary, text); label = "") line(label, text);
  }
  line("result", result.converged() ? "converged in " + counted(result.iterations, "iteration")
                                    : fmt::format("NOT converged after {}: {}",
                                                  counted(result.iterations, "iteration"), why.cause));
  line("residual", fmt::format("{:.2e} relative{}", result.relative_residual,
                               result.weighted_residual > 0
                                   ? fmt::format(", {:.2e} with rows scaled", result.weighted_residual)
                                   : ""));
  line("time",
       fmt::format("{} set-up, {} solve", duration(result.setup_seconds), duration(result.solve_seconds)));
  if (!arguments.output.empty() && out == stdout) line("x", "written to " + arguments.output);
  if (!result.converged()) line("try", why.advice);
}

}  // namespace

void print_report(const SolveArguments& arguments, const SolveOptions& options, const Report& report) {
  (arguments.json ? print_for_scripts : print_for_people)(arguments, report, explain(report.result, options));
}

}  // namespace krylith::cli
