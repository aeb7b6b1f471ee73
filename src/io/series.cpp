// The lists are JSON, as ParaView's vtkFileSeriesReader reads them. It passes over Sinter's own keys, "run" and
// "parts".
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <sinter/output.hpp>

#include "io/series.hpp"
#include "petsc/call.hpp"
#include "runtime/files.hpp"

namespace sinter {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// What closes a list. Each new entry takes its place, and brings it along again.
constexpr std::string_view ending = "\n]}\n";

struct Entry {
  std::string name;
  double time;
};

/// What a list on the disk says.
struct Listing {
  bool exists = false;
  std::string run;
  std::set<std::string> parts;
  std::vector<Entry> entries;
};

fs::path list_path(const fs::path& path, const std::string& part) {
  return path.parent_path() / (path.stem().string() + part + path.extension().string() + ".series");
}

bool is_numbered_file(std::string_view name, const fs::path& path, const std::string& part) {
  const std::string before = path.stem().string() + part + "_", after = path.extension().string();
  return name.starts_with(before) && name.ends_with(after) && name.size() > before.size() + after.size() &&
         name.find_first_not_of("0123456789", before.size()) == name.size() - after.size();
}

/// Takes only the names that Sinter could have given, since they may be removed and users may edit a list.
Listing read_list(const fs::path& path, const std::string& part) {
  Listing listing;
  try {
    const Json list = Json::parse(runtime::read_file(list_path(path, part)).value_or(""));
    listing.run = list.value("run", "");
    listing.parts = list.value("parts", std::set<std::string>());
    std::erase_if(listing.parts,
                  [](const std::string& name) { return name.empty() || name.find('/') != std::string::npos; });
    for (const Json& file : list.at("files")) {
      const Entry entry{file.at("name"), file.at("time")};
      if (is_numbered_file(entry.name, path, part)) listing.entries.push_back(entry);
    }
    listing.exists = true;
  } catch (const Json::exception&) {
    return {};
  }
  return listing;
}

/// Sinter makes no links or folders, so those are the user's.
void remove_own_file(const fs::path& file) {
  std::error_code error;
  if (!is_regular_file(symlink_status(file, error)) || fs::remove(file, error)) return;
  fail("cannot remove {}, a file of an older series: {}", file.string(), error.message());
}

void remove_files(const fs::path& path, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) remove_own_file(path.parent_path() / entry.name);
}

/// Removes `stale` once the new list is sure to be written, so that a failure leaves the older series whole.
void write_list(const fs::path& path, const std::string& part, const std::string& text,
                const std::vector<Entry>& stale = {}) {
  const auto write = [&](const fs::path& draft) {
    runtime::write_file(draft, text + std::string(ending));
    remove_files(path, stale);
  };
  runtime::write_result(list_path(path, part), write, runtime::Draft::fixed);
}

std::string entry_text(const Entry& entry, bool first) {
  return fmt::format(R"({}  {{"name": {}, "time": {}}})", first ? "\n" : ",\n", Json(entry.name).dump(),
                     Json(entry.time).dump());
}

/// The main lists that this process has started.
std::set<fs::path>& own_lists() {
  static std::set<fs::path> lists;
  return lists;
}

bool is_own(const fs::path& path) { return own_lists().contains(runtime::link_target(list_path(path, ""))); }

}  // namespace

void petsc::remove_older_final_state(MPI_Comm comm, const fs::path& path) {
  agree(comm, [&] {
    if (rank_in(comm) == 0 && !is_own(path) && read_list(path, "").exists) remove_own_file(path);
  });
}

void petsc::remove_older_series(MPI_Comm comm, const fs::path& path) {
  agree(comm, [&] {
    if (rank_in(comm) != 0 || is_own(path)) return;
    const Listing main = read_list(path, "");
    std::vector<std::string> parts(main.parts.begin(), main.parts.end());
    parts.emplace_back();
    for (const std::string& part : parts) {
      const Listing older = read_list(path, part);
      if (!older.exists || older.run != main.run) continue;
      remove_files(path, older.entries);
      remove_own_file(list_path(path, part));
    }
  });
}

Series::Series(MPI_Comm comm, fs::path path, const SeriesOptions& options)
    : comm_(comm), path_(std::move(path)), digits_(options.digits) {
  petsc::agree(comm_, [&] {
    if (petsc::rank_in(comm_) != 0) return;
    try {
      static_cast<void>(Json(path_.filename().string()).dump());
    } catch (const Json::exception&) {
      fail("cannot write {}: a list of files can hold only names in UTF-8", list_path(path_, "").string());
    }
    start(options);
  });
}

void Series::start(const SeriesOptions& options) {
  const Listing main = read_list(path_, "");
  std::set<std::string> parts = main.parts;
  parts.insert(options.parts.begin(), options.parts.end());
  parts.insert("");
  Json listed_parts = Json::array();
  for (const std::string& part : parts) {
    const bool goes_on = options.keep_until && main.run == options.run;
    if (!part.empty() && (goes_on || std::ranges::count(options.parts, part) > 0)) listed_parts.push_back(part);
  }

  for (const std::string& part : parts) {
    const Listing older = read_list(path_, part);
    const bool wanted = part.empty() || std::ranges::count(options.parts, part) > 0;
    // Another run has since taken this name for its own series.
    if (!wanted && (!older.exists || older.run != main.run)) continue;

    List list{R"({"file-series-version": "1.0", )", ""};
    if (!options.run.empty()) list.text += fmt::format(R"("run": {}, )", Json(options.run).dump());
    if (part.empty() && !listed_parts.empty()) list.text += fmt::format(R"("parts": {}, )", listed_parts.dump());
    list.text += R"("files": [)";
    std::vector<Entry> stale;
    for (const Entry& entry : older.entries) {
      // A run that goes on to a later end may round the time of the same step in another way.
      if (!options.keep_until || older.run != options.run ||
          entry.time > *options.keep_until + 1e-13 * std::abs(*options.keep_until)) {
        stale.push_back(entry);
      } else if (exists(path_.parent_path() / entry.name)) {
        list.text += entry_text(entry, list.last.empty());
        list.last = entry.name;
      }
    }
    if (wanted || !list.last.empty()) {
      write_list(path_, part, list.text, stale);
    } else {
      remove_files(path_, stale);
      remove_own_file(list_path(path_, part));
    }
    if (wanted) lists_[part] = std::move(list);
  }
  own_lists().insert(runtime::link_target(list_path(path_, "")));
}

bool Series::empty() const {
  return petsc::all_reduce(comm_, lists_.empty() || lists_.at("").last.empty() ? 0 : 1, MPI_MAX) == 0;
}

void Series::add(const std::string& part, std::int64_t number, double time,
                 const std::function<void(const fs::path&)>& write) {
  const Entry entry{
      fmt::format("{}{}_{:0{}}{}", path_.stem().string(), part, number, digits_, path_.extension().string()), time};
  check(number >= 0 && std::isfinite(time), "{} needs a finite time and a number that is not negative", entry.name);
  write(path_.parent_path() / entry.name);
  petsc::agree(comm_, [&] {
    if (petsc::rank_in(comm_) != 0) return;
    check(lists_.contains(part), "the series {} has no part '{}'", path_.string(), part);
    List& list = lists_.at(part);
    if (list.last == entry.name) return;
    const std::string added = entry_text(entry, list.last.empty());
    // If the list was removed or edited, it is written whole. So it is on a full disk, to learn the cause.
    if (!runtime::extend_file(list_path(path_, part), list.text.size() + ending.size(), ending,
                              added + std::string(ending)))
      write_list(path_, part, list.text + added);
    list.text += added;
    list.last = entry.name;
  });
}

}  // namespace sinter
