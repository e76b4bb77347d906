// krylith info
#include <algorithm>

#include "commands.hpp"
#include "json.hpp"
#include "krylith/base/io.hpp"
#include "krylith/solvers/automatic/factory.hpp"
#include "paths.hpp"
#include "plots.hpp"
#include "text.hpp"

namespace krylith::cli {
namespace {

struct Facts {
  Index rows = 0, cols = 0;
  Count nonzeros = 0;
  bool complex = false, hermitian = false;
  double frobenius_norm = 0;
  Count shortest_row = 0, longest_row = 0;
  Index lower_bandwidth = 0, upper_bandwidth = 0, zero_diagonals = 0;
  std::string layout;
  Analysis analysis;
  std::vector<Step> plan;  ///< Empty if solve would refuse the matrix
};

template <class T>
void measure_pattern(const Csr<T>& a, const InfoArguments& arguments, Facts& facts) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const Index* columns = a.columns.data();
  const T* values = a.values.data();
  facts.nonzeros = facts.shortest_row = offsets.back();
  facts.zero_diagonals = std::min(a.rows, a.cols);
  for (Index i = 0; i < a.rows; ++i) {
    facts.shortest_row = std::min(facts.shortest_row, offsets[i + 1] - offsets[i]);
    facts.longest_row = std::max(facts.longest_row, offsets[i + 1] - offsets[i]);
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k) {
      facts.lower_bandwidth = std::max(facts.lower_bandwidth, i - columns[k]);
      facts.upper_bandwidth = std::max(facts.upper_bandwidth, columns[k] - i);
      if (columns[k] == i && values[k] != T{}) --facts.zero_diagonals;
    }
  }
  if (!arguments.plot.empty())
    plot_pattern(arguments.plot, input_name(arguments.matrix), a.cols, offsets, columns);
}

template <class T>
Facts measure(LocalMatrix<T> a, const InfoArguments& arguments) {
  Facts facts{.rows = a.rows(), .cols = a.cols(), .complex = is_complex<T>};
  measure_pattern(a.to_csr(), arguments, facts);
  a.move_to_accelerator();
  facts.frobenius_norm = a.frobenius_norm();
  facts.hermitian = a.is_hermitian();
  facts.analysis = a.analysis();
  if (a.rows() == a.cols() && facts.analysis.not_finite_rows == 0)
    facts.plan = make_plan(situation_of(a), {});
  a.optimize();
  facts.layout = a.layout();
  return facts;
}

}  // namespace

void run_info(const InfoArguments& arguments) {
  check_paths({arguments.matrix}, {arguments.plot});
  std::FILE* out = report_stream(arguments.json, {arguments.plot});
  select_backend(arguments.backend);
  const Facts a = std::visit([&](auto matrix) { return measure(std::move(matrix), arguments); },
                             read_any_matrix(arguments.matrix));
  const char* field = a.complex ? "complex" : "real";
  const double mean_row = static_cast<double>(a.nonzeros) / std::max(a.rows, 1);
  if (arguments.json) {
    Json plan = Json::array();
    for (const Step& step : a.plan)
      plan.push_back({{"method", method_of(step.options)},
                      {"reason", step.reason},
                      {"configuration", as_json(step.options)}});
    print_json({{"matrix", arguments.matrix},
                {"rows", a.rows},
                {"cols", a.cols},
                {"nonzeros", a.nonzeros},
                {"frobenius_norm", a.frobenius_norm},
                {"field", field},
                {"hermitian", a.hermitian},
                {"row_length", {{"min", a.shortest_row}, {"mean", mean_row}, {"max", a.longest_row}}},
                {"lower_bandwidth", a.lower_bandwidth},
                {"upper_bandwidth", a.upper_bandwidth},
                {"zero_diagonals", a.zero_diagonals},
                {"layout", a.layout},
                {"backend", backend_info().name},
                {"analysis", as_json(a.analysis)},
                {"plan", plan}});
    return;
  }
  fmt::print(out, "matrix          {}\n", input_name(arguments.matrix));
  fmt::print(out, "size            {} x {}, {} nonzeros\n", a.rows, a.cols, a.nonzeros);
  fmt::print(out, "values          {}, {}{}\n", field, a.hermitian ? "" : "not ",
             a.complex ? "Hermitian" : "symmetric");
  fmt::print(out, "Frobenius norm  {:.6g}\n", a.frobenius_norm);
  fmt::print(out, "row length      {} to {}, mean {:.1f}\n", a.shortest_row, a.longest_row, mean_row);
  fmt::print(out, "bandwidth       {} below the diagonal, {} above\n", a.lower_bandwidth, a.upper_bandwidth);
  fmt::print(out, "zero diagonals  {}\n", a.zero_diagonals);
  fmt::print(out, "fastest layout  {}, on the {}\n", a.layout, backend_info().name);
  fmt::print(out, "\n{}\n{}\n", streamed(a.analysis),
             a.plan.empty() ? "solve would refuse it: a matrix must be square and finite."
                            : "solve would try, until one converges:");
  int number = 0;
  for (const Step& step : a.plan)
    fmt::print(out, "{}. {}: {}\n", ++number, method_of(step.options), step.reason);
}

}  // namespace krylith::cli
