#include "svg.hpp"

#include <fmt/core.h>

#include "json.hpp"
#include "krylith/utils/files/text_file.hpp"

namespace krylith::cli {
namespace {

/// What XML cannot hold becomes U+FFFD, as it does in the JSON reports.
std::string escaped(std::string_view bytes) {
  const auto utf8 =
      Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
  std::string text;
  for (const unsigned char c : utf8) {
    if (c == '<' || c == '>' || c == '&')
      text += fmt::format("&#{};", int{c});
    else if (c < ' ')
      text += "\uFFFD";
    else
      text += static_cast<char>(c);
    if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = '\xBD';
  }
  return text;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title, std::string_view subtitle)
    : content_(fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="sans-serif" font-size="13">
<title>{2}</title>
<rect width="100%" height="100%" fill="white"/>
)",
          width, height, escaped(title))) {
  text(left, top - 34, title);
  text(left, top - 16, subtitle, "start", "#666");
}

void Svg::text(double x, double y, std::string_view words, std::string_view anchor, std::string_view colour) {
  content_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y,
                          anchor, colour, escaped(words));
}

void Svg::path(std::string_view steps, std::string_view attributes) {
  content_ += fmt::format("<path d=\"{}\" fill=\"none\" {}/>\n", steps, attributes);
}

void Svg::frame(double width, double height) {
  path(fmt::format("M{} {}h{:.1f}v{:.1f}H{}z", left, top, width, height, left), R"(stroke="#888")");
}

void Svg::write(const std::string& file) const { files::write_text(file, content_ + "</svg>\n"); }

}  // namespace krylith::cli
