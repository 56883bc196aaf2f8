#include "counterparts.h"

#include <algorithm>

#include "failure.h"

namespace porter::comparing {

std::string plain_name(const std::string& symbol) {
  const size_t mangling = symbol.rfind("__nv_static_", 0) == 0 ? symbol.find("_Z") : 0;
  const std::string bare = symbol.substr(mangling == symbol.npos ? 0 : mangling);
  const std::string name = demangled(bare.substr(0, bare.find('.')).c_str());
  const size_t scope = name.rfind("::", name.find('<'));
  return scope == name.npos ? name : name.substr(scope + 2);
}

void Counterparts::update(const TraceReader& original, const Launch* launch) {
  for (auto pair = pairs.begin(); pair != pairs.end();) {
    const Allocation* own = find_allocation(pair->second.start);
    if (own && own->number == pair->second.number && original.images.count(pair->first)) {
      ++pair;
    } else {
      originals_.erase(pair->second.number);
      pair = pairs.erase(pair);
    }
  }
  std::vector<u64> theirs, their_new;
  std::vector<const Allocation*> ours, our_new;
  for (auto& [number, image] : original.images)
    if (!pairs.count(number)) theirs.push_back(number);
  for (auto& [start, allocation] : allocations())
    if (is_compared(allocation) && !originals_.count(allocation.number))
      ours.push_back(&allocation);
  std::sort(ours.begin(), ours.end(), [](auto a, auto b) { return a->number < b->number; });
  for (u64 number : theirs)
    if (number > latest_original_ && original.images.at(number).name.empty())
      their_new.push_back(number);
  for (const Allocation* own : ours)
    if (own->number > latest_own_ && !own->variable) our_new.push_back(own);
  if (theirs.empty() || ours.empty()) return;
  if (theirs.back() <= latest_original_ && ours.back()->number <= latest_own_) return;
  latest_original_ = std::max(latest_original_, theirs.back());
  latest_own_ = std::max(latest_own_, ours.back()->number);

  auto try_pair = [&](u64 number, const Allocation* own) {
    const Image& image = original.images.at(number);
    if (image.size != own->size || pairs.count(number) || originals_.count(own->number)) return;
    if (image.name.empty() != !own->variable) return;
    if (own->variable && (image.unit != own->variable->unit ||
                          plain_name(image.name) != plain_name(own->variable->name)))
      return;
    pairs[number] = {own->start, own->number, {}};
    originals_[own->number] = number;
  };
  std::map<u64, u64> arguments = arguments_by_allocation(launch);
  for (const Allocation* own : ours)
    for (size_t i = 0; arguments[own->number] && i < theirs.size(); i++)
      if (original.images.at(theirs[i]).argument == arguments[own->number])
        try_pair(theirs[i], own);
  // A library's scratch space has another size on each side, and must not shift the others.
  if (their_new.size() == our_new.size())
    for (size_t i = 0; i < our_new.size(); i++) try_pair(their_new[i], our_new[i]);
  for (u64 number : theirs)
    for (size_t i = 0; i < ours.size() && !pairs.count(number); i++) try_pair(number, ours[i]);
}

std::optional<u64> Counterparts::to_original(u64 address, bool as_end,
                                             const TraceReader& original) const {
  const Allocation* own = find_allocation(reinterpret_cast<void*>(address - as_end));
  if (!own || !is_compared(*own)) return {};
  const auto number = originals_.find(own->number);
  if (number == originals_.end()) return 0;
  return original.images.at(number->second).start + (address - reinterpret_cast<u64>(own->start));
}

std::optional<u64> Counterparts::from_original(u64 address, const TraceReader& original) const {
  const auto pair = pairs.find(original.number_at(address));
  if (pair == pairs.end()) return {};
  return reinterpret_cast<u64>(pair->second.start) +
         (address - original.images.at(pair->first).start);
}

}  // namespace porter::comparing
