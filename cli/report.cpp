#include "report.hpp"

#include "advice.hpp"
#include "json.hpp"
#include "paths.hpp"
#include "system.hpp"
#include "text.hpp"

namespace krylith::cli {
namespace {

constexpr std::string_view made_rhs = "b = A x with x[i] = 1 + sin(i)";

bool used_coordinates(const SolveResult& result) {
  return result.multigrid ||
         (result.chosen->preconditioner == Preconditioner::inner && takes_coordinates(*result.chosen));
}

Json describe(const std::vector<Attempt>& attempts) {
  Json list = Json::array();
  for (const Attempt& attempt : attempts) {
    list.push_back({{"method", attempt.method},
                    {"reason", attempt.reason},
                    {"outcome", attempt.outcome},
                    {"iterations", attempt.iterations},
                    {"relative_residual", attempt.relative_residual}});
  }
  return list;
}

Json describe(const AmgSummary& summary) {
  Json levels = Json::array();
  for (const auto& [rows, entries, layout] : summary.levels)
    levels.push_back({{"rows", rows}, {"entries", entries}, {"layout", layout}});
  const AmgSummary::Seconds& seconds = summary.seconds;
  return {{"options", as_json({.amg = summary.options}, Keys::all)["amg"]},
          {"levels", levels},
          {"operator_complexity", summary.operator_complexity()},
          {"bytes", summary.bytes},
          {"seconds",
           {{"coarsening", seconds.coarsening},
            {"interpolation", seconds.interpolation},
            {"galerkin", seconds.galerkin},
            {"cycle", seconds.cycle}}}};
}

void print_for_scripts(const SolveArguments& arguments, const Report& report, const Advice& why) {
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
                 {"cols", report.cols},
                 {"nonzeros", report.nonzeros},
                 {"field", report.complex ? "complex" : "real"},
                 {"rhs", arguments.rhs.empty() ? made_rhs : arguments.rhs},
                 {"rhs_generated", arguments.rhs.empty()},
                 {"right_hand_sides", report.right_hand_sides},
                 {"repeat", arguments.repeat},
                 {"attempts", describe(result.attempts)},
                 {"configuration", as_json(*result.chosen)}};
  if (report.analysis) object["analysis"] = as_json(*report.analysis);
  if (!result.saved_to.empty()) object["saved_to"] = result.saved_to;
  if (!result.save_error.empty()) object["save_error"] = result.save_error;
  if (!arguments.coordinates.empty())
    object.update({{"coordinates", arguments.coordinates}, {"coordinates_used", used_coordinates(result)}});
  if (result.multigrid) object["multigrid"] = describe(*result.multigrid);
  if (result.status == Status::rounding_limit) object["backward_error"] = result.backward_error;
  if (result.chosen->solver == Method::lsqr) object["normal_residual"] = result.normal_residual;
  if (!result.converged()) object.update({{"cause", why.cause}, {"advice", why.remedy}});
  print_json(object);
}

void print_for_people(std::FILE* out, const SolveArguments& arguments, const Report& report,
                      const Advice& why) {
  const SolveResult& result = report.result;
  const BackendInfo backend = backend_info();
  const auto line = [out](std::string_view label, const std::string& text) {
    fmt::print(out, "{:<10}{}\n", label, text);
  };
  const auto lines = [&](std::string_view label, const std::string& text) {
    std::istringstream stream(text);
    for (std::string next; std::getline(stream, next); label = "") line(label, next);
  };

  line("matrix", fmt::format("{}: {} x {}, {}", input_name(arguments.matrix), report.rows, report.cols,
                             counted(report.nonzeros, "nonzero")));
  line("rhs", arguments.rhs.empty() ? fmt::format("no --rhs given, so made one: {}", made_rhs)
                                    : fmt::format("{}: {}", input_name(arguments.rhs),
                                                  counted(report.right_hand_sides, "column")));
  if (!arguments.coordinates.empty()) {
    line("nodes", fmt::format("{}: {}", input_name(arguments.coordinates),
                              used_coordinates(result)
                                  ? fmt::format("{} in {} dimensions", report.rows / report.dimensions,
                                                report.dimensions)
                                  : "not used, as the preconditioner is not amg"));
  }
  line("backend", fmt::format("{}: {}{}", backend.name, backend.description,
                              accelerator()->is_host() ? ", " + counted(backend.processors, "thread") : ""));
  if (report.analysis) {
    lines("analysis", streamed(*report.analysis));
    lines("attempts", result.explanation());
  }
  line("method", result.method + (arguments.format.empty() ? "" : ", on " + arguments.format));
  if (result.multigrid) lines("multigrid", streamed(*result.multigrid));
  line("result",
       result.converged()
           ? (result.status == Status::converged ? "converged in " : "least-squares solution in ") +
                 counted(result.iterations, "iteration")
           : fmt::format("NOT converged after {}: {}", counted(result.iterations, "iteration"), why.cause));
  line("residual", fmt::format("{:.2e} relative{}", result.relative_residual,
                               result.weighted_residual > 0
                                   ? fmt::format(", {:.2e} with rows scaled", result.weighted_residual)
                                   : ""));
  if (result.chosen->solver == Method::lsqr)
    line("normal", fmt::format("|A^H r| is {:.2e} of |A| |r|", result.normal_residual));
  line("time",
       fmt::format("{} set-up, {} solve", duration(result.setup_seconds), duration(result.solve_seconds)));
  if (!arguments.output.empty() && out == stdout) line("x", "written to " + arguments.output);
  if (!result.converged()) line("try", why.remedy);
  if (!result.saved_to.empty())
    line("saved", fmt::format("in {}; its replay.sh repeats this solve", result.saved_to));
  if (!result.save_error.empty()) line("NOT saved", result.save_error);
  if (report.analysis) lines("config", result.configuration());
}

}  // namespace

void print_report(std::FILE* out, const SolveArguments& arguments, const SolveOptions& options,
                  const Report& report) {
  const Advice why = advise(report.result, options);
  arguments.json ? print_for_scripts(arguments, report, why) : print_for_people(out, arguments, report, why);
}

}  // namespace krylith::cli
