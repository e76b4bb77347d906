#include <algorithm>
#include <cmath>

#include "plots.hpp"
#include "svg.hpp"
#include "text.hpp"

namespace krylith::cli {
namespace {

constexpr double width = 600, height = 340, bottom = Svg::top + height;

/// Iterations across, and powers of ten upwards.
struct Axes {
  explicit Axes(const std::vector<double>& history) : last(std::max<Count>(std::ssize(history) - 1, 1)) {
    for (const double residual : history) {
      if (!(residual > 0) || std::isinf(residual)) continue;
      lowest = std::min<int>(lowest, std::floor(std::log10(residual)));
      highest = std::max<int>(highest, std::ceil(std::log10(residual)));
    }
  }

  [[nodiscard]] double x(Count iteration) const { return Svg::left + width * iteration / last; }
  [[nodiscard]] double y_of_power(double power) const {
    return bottom - height * (power - lowest) / (highest - lowest);
  }
  /// Zero lies on the lower edge, and what is not finite on the upper.
  [[nodiscard]] double y(double residual) const {
    return y_of_power(std::fmax(std::fmin(std::log10(residual), highest), lowest));
  }

  void draw(Svg& svg) const {
    for (int power = highest; power >= lowest; power -= 1 + (highest - lowest) / 12) {
      svg.path(fmt::format("M{} {:.1f}h{}", Svg::left, y_of_power(power), width), R"(stroke="#e4e4e4")");
      svg.text(Svg::left - 6, y_of_power(power) + 4, fmt::format("1e{}", power), "end");
    }
    Count step = 1;
    for (int i = 0; last > 10 * step; ++i) step = i % 3 == 1 ? step * 5 / 2 : step * 2;  // 1, 2, 5, 10
    for (Count iteration = 0; iteration <= last; iteration += step)
      svg.text(x(iteration), bottom + 18, std::to_string(iteration), "middle");
    svg.text(Svg::left + width / 2, bottom + 36, "iteration", "middle");
    svg.frame(width, height);
  }

  Count last;
  int lowest = -1, highest = 0;
};

/// Of the iterations that share a pixel, it keeps the highest and the lowest.
std::string curve(const Axes& axes, const std::vector<double>& history, Count first, Count last) {
  std::string steps;
  const auto add = [&](Count i) {
    steps += fmt::format("{}{:.1f} {:.1f}", steps.empty() ? "M" : "L", axes.x(i), axes.y(history[i]));
  };
  add(first);
  const Count stride = 1 + static_cast<Count>(axes.last / width);
  for (Count i = first + 1; i < last; i += stride) {
    const auto [low, high] = std::minmax_element(&history[i], &history[std::min(i + stride, last)]);
    add(std::min(low, high) - history.data());
    if (low != high) add(std::max(low, high) - history.data());
  }
  add(last);
  return steps;
}

}  // namespace

void plot_convergence(const std::string& file, std::string_view title, const SolveResult& result) {
  constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07a00", "#555555"};
  constexpr double legend = bottom + 60, line = 18;
  const Axes axes(result.history);
  Svg svg(width + 2 * Svg::left, legend + line * result.attempts.size(), title,
          fmt::format("Relative residual: {} after {}, at {:.2e}", to_string(result.status),
                      counted(result.iterations, "iteration"), result.relative_residual));
  axes.draw(svg);
  Count first = 0;
  for (std::size_t k = 0; k < result.attempts.size(); ++k) {
    const Attempt& attempt = result.attempts[k];
    const char* colour = colours[k % colours.size()];
    const Count last = std::min<Count>(first + attempt.iterations, std::ssize(result.history) - 1);
    svg.path(curve(axes, result.history, first, last),
             fmt::format(R"(class="attempt" stroke="{}" stroke-width="2" stroke-linecap="round")", colour));
    if (k > 0)
      svg.path(fmt::format("M{:.1f} {}v{}", axes.x(first), Svg::top, height),
               fmt::format(R"(stroke="{}" stroke-dasharray="4")", colour));
    svg.text(axes.x(first) + 4, Svg::top + 14 * (k + 1), std::to_string(k + 1), "start", colour);
    svg.text(Svg::left, legend + line * k,
             fmt::format("{}. {}, {}: {}", k + 1, attempt.method, counted(attempt.iterations, "iteration"),
                         attempt.outcome),
             "start", colour);
    first = last;
  }
  svg.write(file);
}

}  // namespace krylith::cli
