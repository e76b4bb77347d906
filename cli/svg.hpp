// A drawing in SVG, with a title above a framed area.
#pragma once

#include <string>
#include <string_view>

namespace krylith::cli {

class Svg {
 public:
  static constexpr double left = 64, top = 56;  ///< Of the framed area

  Svg(double width, double height, std::string_view title, std::string_view subtitle);

  /// Any bytes will do: they are never taken for markup. The anchor is start, middle or end.
  void text(double x, double y, std::string_view words, std::string_view anchor = "start",
            std::string_view colour = "#222");
  void path(std::string_view steps, std::string_view attributes);
  void frame(double width, double height);
  void write(const std::string& file) const;

 private:
  std::string content_;
};

}  // namespace krylith::cli
