#include <fitsio.h>

#include "sim/io/body_file.hpp"
#include "sim/io/catalogues/table.hpp"

namespace virial::catalogues {
namespace {

struct CloseFits {
  void operator()(fitsfile* file) const {
    int status = 0;
    fits_close_file(file, &status);
  }
};

class FitsTable final : public Table {
 public:
  explicit FitsTable(const std::filesystem::path& path) : name_(path.string()) {
    format = "FITS";
    fitsfile* file = nullptr;
    int status = 0;
    fits_open_diskfile(&file, name_.c_str(), READONLY, &status);  // the others would take the name for a command
    file_.reset(file);
    check(status);
    for (int kind = IMAGE_HDU; kind == IMAGE_HDU && status == 0;) fits_movrel_hdu(file, 1, &kind, &status);
    if (status == END_OF_FILE) fail("this FITS file holds no table");
    int columns = 0;
    fits_get_num_rowsll(file, &rows_, &status);
    fits_get_num_cols(file, &columns, &status);
    check(status);
    require_readable(path, rows_);
    for (int column = 1; column <= columns; ++column)
      header.push_back({.name = keyword("TTYPE", column), .unit = keyword("TUNIT", column)});
  }

  bool next() override { return ++row_ <= rows_; }
  [[nodiscard]] std::string place() const override { return fmt::format("row {}", row_); }
  [[nodiscard]] const std::string& name() const override { return name_; }

 private:
  void check(int status) const {
    std::array<char, FLEN_STATUS> text{};
    fits_get_errstatus(status, text.data());
    if (status != 0) fail(fmt::format("this FITS file cannot be read: {}", text.data()));
  }

  [[nodiscard]] std::string keyword(const char* stem, int column) const {
    std::array<char, FLEN_VALUE> value{};
    int status = 0;
    fits_read_key(file_.get(), TSTRING, fmt::format("{}{}", stem, column).c_str(), value.data(), nullptr, &status);
    return value.data();
  }

  template <class Value>
  void read(int type, std::size_t column, void* missing, Value* value) const {
    int status = 0;
    int is_missing = 0;
    fits_read_col(file_.get(), type, static_cast<int>(column) + 1, row_, 1, 1, missing, value, &is_missing, &status);
    check(status);
  }

  /// And the bytes of a cell.
  [[nodiscard]] std::pair<int, long> type_of(std::size_t column) const {
    int status = 0;
    int type = 0;
    long repeat = 0;
    long width = 0;
    fits_get_coltype(file_.get(), static_cast<int>(column) + 1, &type, &repeat, &width, &status);
    check(status);
    return {type, std::max(repeat, width)};
  }

  [[nodiscard]] std::optional<double> number_at(std::size_t column) const override {
    if (type_of(column).first == TSTRING) return std::nullopt;
    double missing = NAN;
    double value = 0;
    read(TDOUBLE, column, &missing, &value);
    return value;
  }

  [[nodiscard]] std::string text_at(std::size_t column) const override {
    constexpr long kLongest = 1000;
    const auto [type, bytes] = type_of(column);
    if (type == TLONGLONG) {
      long long whole = 0;
      read(TLONGLONG, column, nullptr, &whole);
      return std::to_string(whole);
    }
    if (type != TSTRING) return fmt::format("{}", number_at(column).value_or(NAN));
    if (bytes > kLongest) return {};
    std::array<char, kLongest + 1> text{};
    char* start = text.data();
    read(TSTRING, column, nullptr, &start);
    return std::string(trim(start));
  }

  std::string name_;
  std::unique_ptr<fitsfile, CloseFits> file_;
  long long rows_ = 0;
  long long row_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_fits_table(const std::filesystem::path& path) { return std::make_unique<FitsTable>(path); }

}  // namespace virial::catalogues
