#include <algorithm>
#include <cmath>

#include "plots.hpp"
#include "svg.hpp"
#include "text.hpp"

namespace krylith::cli {

void plot_pattern(const std::string& file, std::string_view title, Index cols,
                  const std::vector<Count>& offsets, const Index* columns) {
  constexpr Count most_bins = 128;
  constexpr double side = 512;
  constexpr std::array shades = {"#9ecae1", "#4292c6", "#2171b5", "#08306b"};
  const Count rows = std::ssize(offsets) - 1;
  const auto pieces = [](Count total, Count piece) {
    return std::max<Count>((total + piece - 1) / piece, 1);
  };
  const Count bin = pieces(std::max<Count>(rows, cols), most_bins), down = pieces(rows, bin),
              across = pieces(cols, bin);

  std::vector<Count> counts(down * across);
  for (Count i = 0; i < rows; ++i)
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k) ++counts[i / bin * across + columns[k] / bin];

  // A run of bins of one shade is one stroke.
  const double fullest = std::log1p(*std::max_element(counts.begin(), counts.end()));
  const auto shade_of = [&](Count count) {
    return count == 0 ? -1 : static_cast<int>(std::log1p(count) / fullest * (shades.size() - 0.01));
  };
  std::array<std::string, shades.size()> strokes;
  for (Count i = 0; i < down; ++i) {
    for (Count j = 0, end = 0; j < across; j = end) {
      const int shade = shade_of(counts[i * across + j]);
      while (end < across && shade_of(counts[i * across + end]) == shade) ++end;
      if (shade >= 0) strokes.at(shade) += fmt::format("M{} {}h{}", j, i, end - j);
    }
  }

  const double scale = side / std::max(down, across), width = scale * across, height = scale * down;
  Svg svg(side + 2 * Svg::left, Svg::top + height + 32, title,
          fmt::format("{} x {}, {}{}", rows, cols, counted(offsets.back(), "nonzero"),
                      bin > 1 ? fmt::format(", in squares of {0} x {0}; darker is fuller", bin) : ""));
  for (std::size_t shade = 0; shade < shades.size(); ++shade) {
    if (strokes[shade].empty()) continue;
    svg.path(
        strokes[shade],
        fmt::format(
            R"svg(class="entries" stroke="{}" shape-rendering="crispEdges" transform="translate({} {}) scale({})")svg",
            shades[shade], Svg::left, Svg::top + scale / 2, scale));
  }
  svg.frame(width, height);
  svg.text(Svg::left - 4, Svg::top + height, std::to_string(rows), "end");
  svg.text(Svg::left + width, Svg::top + height + 18, std::to_string(cols), "end");
  svg.write(file);
}

}  // namespace krylith::cli
