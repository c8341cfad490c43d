#include "apps/cli/options/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "apps/cli/options/column_names.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

struct Roles {
  std::vector<Index> inputs;
  Index response = 0;
  std::optional<Index> sigma;
  std::vector<Column> ignored;  // the text that was set aside without being asked
};

// Refuses to give a role by its place alone to a column whose name says that it has another.
void refuse_doubtful(const Column& column, const char* role, const TableReader& table) {
  const bool uncertainty = names_uncertainty(column.name);
  if (!uncertainty && !names_identifier(column.name)) return;
  throw InputError(fmt::format(
      "{}: column {} would be {}, but is named like {}. Choose the columns with --x and --y{}",
      table.name(), excerpt(column.name), role, uncertainty ? "an uncertainty" : "an identifier",
      uncertainty ? ", or give it as --sigma" : ""));
}

// The columns that the options name, then for the rest: the last is the response, and the others
// are inputs.
Roles assign_roles(const Arguments& arguments, const TableReader& table) {
  std::vector<Index> used;
  const auto claim = [&](std::string_view option, const std::string& name) {
    const Index column = arguments.blame(option, [&] { return table.require(name); });
    if (std::find(used.begin(), used.end(), column) != used.end()) {
      arguments.reject(option, fmt::format("column {} is already in use", excerpt(name)));
    }
    return used.emplace_back(column);
  };
  Roles roles;
  std::optional<Index> response;
  if (const auto name = arguments.text("y")) response = claim("y", *name);
  if (const auto name = arguments.text("sigma")) roles.sigma = claim("sigma", *name);
  // A name may itself hold a comma.
  for (const std::string& value : arguments.all("x")) {
    if (table.find(value)) {
      roles.inputs.push_back(claim("x", value));
      continue;
    }
    Fields names(value, ',');
    while (const auto name = names.next()) roles.inputs.push_back(claim("x", std::string(*name)));
  }

  std::vector<Index> free;
  std::vector<Index> free_or_text;
  for (Index i = 0; i < std::ssize(table.columns()); ++i) {
    const Column& column = table.columns()[i];
    if (column.kind == Column::Kind::row_index || std::count(used.begin(), used.end(), i) > 0) {
      continue;
    }
    free_or_text.push_back(i);
    if (column.kind == Column::Kind::text) {
      roles.ignored.push_back(column);
    } else {
      free.push_back(i);
    }
  }
  const std::size_t needed = (response ? 0 : 1) + (roles.inputs.empty() ? 1 : 0);
  if (needed == 0) roles.ignored.clear();
  // Text where numbers are needed is then reported with its line.
  if (free.size() < needed) free = free_or_text;
  if (free.size() < needed) {
    throw InputError(
        fmt::format("{} needs a column for an input and one for the response, but has {}",
                    table.name(), list_names(table.columns())));
  }
  const bool has_choice = free.size() > needed;
  roles.response = response ? *response : free.back();
  if (!response) {
    if (has_choice) refuse_doubtful(table.columns()[free.back()], "the response", table);
    free.pop_back();
  }
  if (!roles.inputs.empty()) return roles;
  roles.inputs = free;
  if (has_choice) {
    for (const Index input : free) refuse_doubtful(table.columns()[input], "an input", table);
  }
  return roles;
}

void check_roles(const Roles& roles, const TableReader& table) {
  // Queries are matched by name, so find() must be able to tell the inputs apart.
  for (const Index input : roles.inputs) std::ignore = table.find(table.columns()[input].name);
  for (const Index role : {roles.response, roles.sigma.value_or(roles.response)}) {
    const Column& column = table.columns()[role];
    if (column.kind != Column::Kind::date) continue;
    throw InputError(
        fmt::format("{}: column {} holds dates, which can only be an input. Choose the columns "
                    "with --x and --y",
                    table.name(), excerpt(column.name)));
  }
}

Matrix read_covariance(const Job& job, const std::string& path, Index samples) {
  TableReader table = open_table(job, path);
  const std::vector<Index> columns = table.numeric_columns();
  const auto refuse = [&](const std::string& found) {
    job.arguments.reject("covariance", fmt::format("needs {0} rows of {0} numbers, one for each "
                                                   "sample, but has {1}",
                                                   samples, found));
  };
  if (std::ssize(columns) != samples) refuse(fmt::format("{} columns", columns.size()));
  Matrix covariance = table.read(columns, samples + 1).values;
  if (covariance.rows() > samples) refuse("more rows");
  if (covariance.rows() < samples) refuse(fmt::format("{} rows", covariance.rows()));
  return covariance;
}

void summarise(Job& job, const Data& data, const Roles& roles) {
  const Index count = data.samples.y.size();
  job.summary.push_back(fmt::format("{} sample{} of {} against {}", count, count == 1 ? "" : "s",
                                    excerpt(data.response.name), list_names(data.inputs)));
  if (!roles.ignored.empty()) {
    job.summary.back() += fmt::format("; ignored the text in {}", list_names(roles.ignored));
  }
  for (const Column& input : data.inputs) {
    if (input.kind != Column::Kind::date) continue;
    job.summary.push_back(fmt::format("{} holds dates: its unit is the day, from 1970-01-01 UTC",
                                      excerpt(input.name)));
  }
}

}  // namespace

Index Data::input(const Arguments& arguments, std::string_view option,
                  std::string_view name) const {
  const auto found = arguments.blame(option, [&] { return find_column(inputs, name); });
  if (!found) arguments.reject(option, "is not an input. The inputs are " + list_names(inputs));
  return *found;
}

OptionGroup data_options() {
  return {"Samples (DATA is a table such as a CSV file, or - for standard input)",
          {{"x", "A,B", "the input columns (default: all but the response)", true},
           {"y", "NAME", "the response column (default: the last)"},
           {"trend", "constant|linear|quadratic",
            "f is any polynomial of this degree, plus a function that the kernel limits"},
           {"offset", "C", "assume that f - C is small, in place of f"},
           {"log", "COLUMN", "the kernel sees this input's logarithm; repeatable", true},
           {"sigma", "COLUMN", "measure each row's noise in units of this column"},
           {"covariance", "FILE", "measure l2 or normal noise in units of this n by n matrix"},
           {"decimal", "point|comma", "the files' decimal mark, where they leave it in doubt"},
           {"hash-rows", "skip|read", "whether a line such as #1,0.5,2 is a comment or a row"}}};
}

TableReader open_table(const Job& job, const std::string& path) {
  const auto mark = job.arguments.choice("decimal", {"point", "comma"});
  const auto hash = job.arguments.choice("hash-rows", {"skip", "read"});
  return TableReader(path,
                     !mark        ? '\0'
                     : *mark == 0 ? '.'
                                  : ',',
                     !hash        ? HashRows::unknown
                     : *hash == 0 ? HashRows::skip
                                  : HashRows::read);
}

void report_skipped_rows(Job& job, const TableReader& table) {
  const Index count = table.skipped_rows();
  if (count == 0) return;
  job.summary.push_back(fmt::format("skipped {} {} with # in {}", count,
                                    count == 1 ? "row that starts" : "rows that start",
                                    table.name()));
}

Data read_data(Job& job) {
  const Arguments& arguments = job.arguments;
  arguments.exclude("sigma", "covariance");
  const std::vector<std::string> files = job.input_files();
  if (std::count(files.begin(), files.end(), "-") > 1) {
    throw InputError("only one file can be -, which is standard input");
  }
  TableReader table = open_table(job, arguments.operands().at(0));
  const Roles roles = assign_roles(arguments, table);
  check_roles(roles, table);

  Data data;
  data.header = table.header();
  data.response = table.columns()[roles.response];
  if (data.header == Header::none) data.response = {"y"};
  for (const Index input : roles.inputs) data.inputs.push_back(table.columns()[input]);
  if (roles.sigma) data.sigma = table.columns()[*roles.sigma];
  Samples& samples = data.samples;
  samples.trend = static_cast<Trend>(
      arguments.choice("trend", {"none", "constant", "linear", "quadratic"}).value_or(0));
  samples.offset = arguments.number("offset").value_or(0);
  for (const std::string& name : arguments.all("log")) {
    const Index input = data.input(arguments, "log", name);
    if (std::count(samples.log.begin(), samples.log.end(), input) == 0)
      samples.log.push_back(input);
  }

  std::vector<Index> wanted = roles.inputs;
  wanted.push_back(roles.response);
  if (roles.sigma) wanted.push_back(*roles.sigma);
  const Index inputs = std::ssize(roles.inputs);
  Rows rows = table.read(wanted, std::numeric_limits<Index>::max(), inputs);
  job.samples = std::move(rows.origin);
  samples.y = rows.values.col(inputs);
  if (roles.sigma) samples.sigma = rows.values.col(inputs + 1);
  rows.values.conservativeResize(Eigen::NoChange, inputs);
  samples.x = std::move(rows.values);
  samples.x_low = std::move(rows.low);
  if (const auto path = arguments.text("covariance")) {
    samples.covariance = read_covariance(job, *path, samples.y.size());
  }
  summarise(job, data, roles);
  report_skipped_rows(job, table);
  return data;
}

}  // namespace hypercircle
