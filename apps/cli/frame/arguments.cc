#include "apps/cli/frame/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cmath>
#include <sstream>

#include "apps/table/read/records.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

namespace po = boost::program_options;

po::options_description to_boost(const std::vector<OptionGroup>& groups) {
  constexpr unsigned kLineLength = 100;
  po::options_description all(kLineLength);
  for (const OptionGroup& group : groups) {
    po::options_description some(group.title, kLineLength);
    for (const Option& option : group.options) {
      if (option.value.empty()) {
        some.add_options()(option.name.c_str(), option.help.c_str());
      } else {
        some.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                           option.help.c_str());
      }
    }
    all.add(some);
  }
  return all;
}

bool is_repeatable(const std::vector<OptionGroup>& groups, const std::string& name) {
  return std::any_of(groups.begin(), groups.end(), [&](const OptionGroup& group) {
    return std::any_of(group.options.begin(), group.options.end(), [&](const Option& option) {
      return option.repeatable && option.name == name;
    });
  });
}

std::vector<po::option> parse(const std::vector<OptionGroup>& groups,
                              const std::vector<std::string>& words) {
  // An abbreviation that works today would break when an option is added.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(to_boost(groups)).style(style).run().options;
  } catch (const po::invalid_syntax& error) {
    const bool extra = error.kind() == po::invalid_syntax::extra_parameter;
    throw InputError(fmt::format("{} {}", excerpt(error.get_option_name()),
                                 extra ? "takes no value" : "needs a value"));
  } catch (const po::error_with_option_name& error) {
    // Its what() never returns if the option's name holds one of Boost's own placeholders.
    throw InputError(fmt::format("unknown option {}. --help lists the options",
                                 excerpt(error.get_option_name())));
  }
}

}  // namespace

Arguments::Arguments(const std::vector<OptionGroup>& groups,
                     const std::vector<std::string>& words) {
  for (const po::option& option : parse(groups, words)) {
    const std::string& name = option.string_key;
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (name.empty()) {
      operands_.push_back(value);
      continue;
    }
    if (has(name) && !is_repeatable(groups, name)) {
      throw InputError(fmt::format("--{} is given twice", name));
    }
    if (value.starts_with("--")) {
      throw InputError(fmt::format("--{} needs a value before {}", name, excerpt(value)));
    }
    values_[name].push_back(value);
  }
}

std::optional<std::string> Arguments::text(std::string_view option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::nullopt : std::optional(found->second.front());
}

std::vector<std::string> Arguments::all(std::string_view option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::list(std::string_view option) const {
  std::vector<std::string> items;
  for (const std::string& value : all(option)) {
    Fields fields(value, ',');
    while (const auto item = fields.next()) items.emplace_back(*item);
  }
  return items;
}

std::optional<double> Arguments::number(std::string_view option, Sign sign) const {
  const auto given = text(option);
  if (!given) return std::nullopt;
  const auto value = parse_number(*given);
  if (!value || !std::isfinite(*value)) reject(option, "must be a finite number, such as 0.25");
  if (sign == Sign::not_negative && *value < 0) reject(option, "must not be negative");
  if (sign == Sign::positive && *value <= 0) reject(option, "must be positive");
  return value;
}

std::optional<std::int64_t> Arguments::integer(std::string_view option, std::int64_t least,
                                               std::int64_t most) const {
  const auto given = text(option);
  if (!given) return std::nullopt;
  const auto value = parse_whole(*given, least, most);
  if (!value) reject(option, fmt::format("must be a whole number from {} to {}", least, most));
  return value;
}

std::optional<std::size_t> Arguments::choice(std::string_view option,
                                             const std::vector<std::string>& choices) const {
  const auto given = text(option);
  if (!given) return std::nullopt;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (equal_ignoring_case(choices[i], *given)) return i;
  }
  reject(option, fmt::format("must be one of {}", fmt::join(choices, ", ")));
}

void Arguments::reject(std::string_view option, std::string_view cause) const {
  const std::string values = fmt::to_string(fmt::join(all(option), ","));
  throw InputError(fmt::format("--{} {}: {}", option, excerpt(values), cause));
}

void Arguments::exclude(std::string_view option, std::string_view other) const {
  if (has(option) && has(other)) {
    throw InputError(fmt::format("--{} and --{} cannot be used together", option, other));
  }
}

std::string describe(const std::vector<OptionGroup>& groups) {
  std::ostringstream text;
  text << to_boost(groups);
  return text.str();
}

}  // namespace hypercircle
