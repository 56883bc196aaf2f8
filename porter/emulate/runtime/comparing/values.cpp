#include "values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "nvidia/ptx/numbers.h"
#include "tags.h"

namespace porter::comparing {
namespace {

// A result near zero may be the difference of large numbers. It gets this share of the tolerance,
// taken of the median of its allocation.
constexpr double kShareOfMedian = 0.1;
constexpr double kUnitsOfNarrowFormats = 4;
// Integers that were rounded from floats may be off by one, in one of this many.
constexpr u64 kRoundedPerException = 100;
// Padding recurs at least this often. What differs more rarely is a value.
constexpr u64 kLargestStructure = 256;
// How much more the port may stray than a second run of the original does.
constexpr double kStrayFactor = 16;

u32 size_of(u8 format) { return format == kDouble ? 8 : format == kSingle ? 4 : 2; }

double decode(u64 bits, u8 format) {
  if (format == kDouble) return ptx::bits<double>(bits);
  if (format == kSingle) return ptx::bits<float>(static_cast<u32>(bits));
  const u16 low = bits;
  return format == kHalf ? ptx::widen(ptx::f16{low}) : ptx::widen(ptx::bf16{low});
}

u64 word_at(const u8* bytes, u64 offset, u64 end) {
  u64 word = 0;
  memcpy(&word, bytes + offset, std::min<u64>(8, end - offset));
  return word;
}

u64 part(u64 word, u32 offset, u32 size) { return word << 8 * (8 - offset - size) >> 8 * (8 - size); }

double tolerance_for(u8 format, double tolerance) {
  const double unit = format == kHalf ? 0x1p-10 : format == kBfloat ? 0x1p-7 : 0;
  return tolerance ? std::max(tolerance, kUnitsOfNarrowFormats * unit) : 0;
}

bool is_close(double a, double b, double tolerance, double floor = 0) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  const double allowed = std::max(tolerance * std::max(std::fabs(a), std::fabs(b)), floor);
  return tolerance && std::isfinite(a) && std::isfinite(b) && std::fabs(a - b) <= allowed;
}

// Read as floats, small integers are tiny and small negative ones are NaN.
bool looks_like_float(double value) { return std::fabs(value) > 1e-30 && std::fabs(value) < 1e30; }

bool looks_like_address(u64 word) { return word >> 40 && !(word >> 48); }

class Examiner {
 public:
  Examiner(const Image& expected, const std::vector<u64>& chunks, const Subject& subject,
           const Rules& rules)
      : expected_(expected), chunks_(chunks), subject_(subject), rules_(rules) {}

  std::vector<Cell> run() {
    u64 examined = 0;
    for (u64 chunk : chunks_) {
      const Chunk ours = expected_.chunks[chunk];
      const u8* theirs = subject_.bytes(chunk);
      const u64 size = chunk_size(expected_.size, chunk);
      if (memcmp(ours.bytes, theirs, size) == 0) continue;
      examined += std::count_if(ours.bytes, ours.bytes + size, [](u8 byte) { return byte != kJunk; });
      for (u64 at = 0; at < size; at += 8) {
        word_ = {chunk * kChunkBytes + at, word_at(ours.bytes, at, size), word_at(theirs, at, size),
                 word_at(ours.tags, at, size)};
        if (word_.expected != word_.found) examine_word();
      }
    }
    if (!rounded_.empty() && rounded_.size() * kRoundedPerException > count_rounded())
      wrong_.insert(wrong_.end(), rounded_.begin(), rounded_.end());
    for (const Cell& value : padding_) {
      if (padding_.size() * kLargestStructure < examined) {
        reject(value);
      } else {
        rules_.padding.pairs.insert({value.expected, value.found});
        if (!rules_.padding.first) rules_.padding.first = value;
      }
    }
    std::sort(wrong_.begin(), wrong_.end(), [](auto& a, auto& b) { return a.offset < b.offset; });
    return std::move(wrong_);
  }

 private:
  Cell cell(u32 offset, u8 size, u8 format = 0) const {
    return {word_.offset + offset, part(word_.expected, offset, size),
            part(word_.found, offset, size), size, format};
  }

  u8 tag(u32 offset) const { return word_.tags >> 8 * offset; }
  bool is_untyped(u32 offset) const { return !tag(offset) || tag(offset) & kMoved; }

  void reject(const Cell& wrong) {
    wrong_.push_back(wrong);
    subject_.differs(wrong);
  }

  void examine_word() {
    if (is_pointer() || accept_float(0, kDouble)) return;
    if (tag(0) == (kStored | kDouble)) return reject(cell(0, 8, kDouble));
    for (u32 offset : {0, 4})
      if (part(word_.expected ^ word_.found, offset, 4)) examine_half_word(offset);
  }

  // Pointers into allocations must agree in where they point. Any two others agree.
  bool is_pointer() {
    if (!looks_like_address(word_.expected) && !looks_like_address(word_.found)) return false;
    const bool is_inside = rules_.original.number_at(word_.expected);
    const std::optional<u64> translated = subject_.translate(word_.found);
    if (!is_inside && !translated)
      return looks_like_address(word_.expected) && subject_.is_mapped(word_.found);
    if (!(is_inside && translated && (*translated == word_.expected || !*translated)))
      reject({word_.offset, word_.expected, translated.value_or(word_.found), 8, 0});
    return true;
  }

  void examine_half_word(u32 offset) {
    if (tag(offset) & kTimed) return subject_.differs(cell(offset, 4));
    if (was_never_written(offset) || accept_float(offset, kSingle)) return;
    for (u8 format : {kHalf, kBfloat}) {
      const bool has_low = part(word_.expected ^ word_.found, offset, 2);
      const bool has_high = part(word_.expected ^ word_.found, offset + 2, 2);
      const bool is_low_right = !has_low || accept_float(offset, format);
      if (is_low_right && (!has_high || accept_float(offset + 2, format))) return;
      const u32 wrong = is_low_right ? offset + 2 : offset;
      if (tag(wrong) == (kStored | format)) {
        if (has_low && has_high && !is_low_right) subject_.differs(cell(offset + 2, 2));
        return reject(cell(wrong, 2, format));
      }
    }
    if (is_padding(offset)) return;
    if (!is_rounded_differently(offset))
      return reject(cell(offset, 4, tag(offset) == (kStored | kSingle) ? kSingle : 0));
    rounded_.push_back(cell(offset, 4));
    subject_.differs(rounded_.back());
  }

  bool accept_float(u32 offset, u8 format) {
    const bool is_hosts = !tag(offset) && size_of(format) >= 4;
    if (!(tag(offset) & format) && !is_hosts) return false;
    const Cell value = cell(offset, size_of(format), format);
    const double a = decode(value.expected, format), b = decode(value.found, format);
    if (is_untyped(offset) && !(looks_like_float(a) && looks_like_float(b))) return false;
    // A double's lower half could be anything else, so only its last bits may differ.
    const bool may_be_two = format == kDouble && tag(offset) & ~(kStored | kDouble);
    if (format == kDouble && (is_hosts || may_be_two) && !is_close(a, b, 1e-12)) return false;
    const double tolerance = tolerance_for(format, rules_.tolerance);
    if (!is_close(a, b, tolerance) &&
        !is_close(a, b, tolerance, tolerance * kShareOfMedian * median(format)))
      return false;
    subject_.differs(value);
    return true;
  }

  // Junk that a kernel has only moved counts too.
  bool was_never_written(u32 offset) const {
    for (u32 at = offset; at < offset + 4; at++)
      if (part(word_.expected ^ word_.found, at, 1) &&
          !(part(word_.expected, at, 1) == kJunk && is_untyped(at)))
        return false;
    return true;
  }

  // No padding starts at a multiple of 16. Elsewhere the host's data counts by what comes of it.
  bool is_padding(u32 offset) {
    const Cell value = cell(offset, 4);
    bool is_hosts = rules_.host_has_run;
    for (u32 at = offset; at < offset + 4; at++) {
      if (!part(word_.expected ^ word_.found, at, 1)) continue;
      if (!is_untyped(at)) return false;
      is_hosts &= !tag(at) && (word_.offset + at) % 16;
    }
    if (!is_hosts) return rules_.padding.pairs.count({value.expected, value.found});
    padding_.push_back(value);
    return true;
  }

  bool is_rounded_differently(u32 offset) const {
    if (!rules_.tolerance || !(tag(offset) & kRounded)) return false;
    for (u32 size : {1, 2, 4}) {
      bool is_near = true;
      for (u32 at = offset; at < offset + 4; at += size) {
        const u64 gap = part(word_.expected, at, size) - part(word_.found, at, size);
        is_near &= gap + 1 <= 2 || (size == 4 && static_cast<u32>(gap + 1) <= 2);
      }
      if (is_near) return true;
    }
    return false;
  }

  u64 count_rounded() const {
    u64 count = 0;
    for (u64 chunk : chunks_)
      for (u64 at = 0; at < chunk_size(expected_.size, chunk); at += 4)
        count += bool(expected_.chunks[chunk].tags[at] & kRounded);
    return count;
  }

  // Of the magnitudes of a sample of the values in this format, zeros left out.
  double median(u8 format) {
    auto [known, is_new] = medians_.insert({format, 0});
    if (!is_new) return known->second;
    std::vector<double> sample;
    for (size_t i = 0; i < chunks_.size(); i += chunks_.size() / 64 + 1) {
      const Chunk chunk = expected_.chunks[chunks_[i]];
      const u64 size = chunk_size(expected_.size, chunks_[i]);
      for (u64 at = 0; at < size; at += size_of(format)) {
        const double value = std::fabs(decode(word_at(chunk.bytes, at, size), format));
        if (chunk.tags[at] & format && value > 0 && std::isfinite(value)) sample.push_back(value);
      }
    }
    if (sample.empty()) return 0;
    const auto middle = sample.begin() + (sample.size() - 1) / 2;
    std::nth_element(sample.begin(), middle, sample.end());
    return known->second = *middle;
  }

  const Image& expected_;
  const std::vector<u64>& chunks_;
  const Subject& subject_;
  const Rules& rules_;
  struct {
    u64 offset, expected, found, tags;
  } word_ = {};
  std::vector<Cell> wrong_, rounded_, padding_;
  std::map<u8, double> medians_;
};

bool is_reordering(const std::vector<Cell>& cells, double tolerance) {
  std::vector<std::pair<u8, u64>> expected, found;
  for (const Cell& cell : cells) {
    expected.push_back({cell.format, cell.expected});
    found.push_back({cell.format, cell.found});
  }
  std::sort(expected.begin(), expected.end());
  std::sort(found.begin(), found.end());
  return std::equal(expected.begin(), expected.end(), found.begin(), [&](auto a, auto b) {
    const u8 format = a.first;
    return a == b || (format && is_close(decode(a.second, format), decode(b.second, format),
                                         tolerance_for(format, tolerance)));
  });
}

double largest_error(const std::vector<Cell>& cells) {
  double largest = 0;
  for (const Cell& cell : cells) {
    if (!cell.format) continue;
    const double error = decode(cell.expected, cell.format) - decode(cell.found, cell.format);
    largest = std::isnan(error) ? INFINITY : std::max(largest, std::fabs(error));
  }
  return largest;
}

u64 count_elsewhere(const std::vector<Cell>& cells, const std::vector<Cell>& others) {
  return std::count_if(cells.begin(), cells.end(),
                       [&](const Cell& cell) { return !is_among(cell, others); });
}

}  // namespace

bool is_among(const Cell& cell, const std::vector<Cell>& cells) {
  auto before = [](const Cell& a, const Cell& b) { return a.offset / 4 < b.offset / 4; };
  return std::binary_search(cells.begin(), cells.end(), cell, before);
}

std::vector<Cell> wrong_values(const Image& expected, const std::vector<u64>& chunks,
                               const Subject& subject, const Rules& rules) {
  return Examiner(expected, chunks, subject, rules).run();
}

bool is_explained(const std::vector<Cell>& wrong, const std::vector<Cell>& varying,
                  double tolerance) {
  if (varying.empty()) return false;
  if (is_reordering(varying, tolerance)) return is_reordering(wrong, tolerance);
  // Places that differ in every run, such as a clock's, excuse no others. Scattered ones do.
  return count_elsewhere(wrong, varying) <= kStrayFactor * count_elsewhere(varying, wrong) &&
         largest_error(wrong) <= kStrayFactor * largest_error(varying);
}

std::string describe_value(u64 bits, const Cell& cell) {
  char text[80];
  const int digits = cell.format == kDouble ? 17 : cell.format == kSingle ? 9 : 5;
  const double single = decode(bits, kSingle);
  if (cell.format) {
    snprintf(text, sizeof text, "%.*g", digits, decode(bits, cell.format));
  } else if (cell.size == 8) {
    snprintf(text, sizeof text, "%#llx", static_cast<unsigned long long>(bits));
  } else if (std::fabs(single) > 1e-6 && std::fabs(single) < 1e6) {
    snprintf(text, sizeof text, "%d (0x%08x; as a float, %.9g)", i32(bits), u32(bits), single);
  } else {
    snprintf(text, sizeof text, "%d (0x%08x)", i32(bits), u32(bits));
  }
  return text;
}

}  // namespace porter::comparing
