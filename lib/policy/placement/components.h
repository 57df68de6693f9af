#pragma once

#include <boost/pending/disjoint_sets.hpp>
#include <vector>

namespace sharedroot::policy {

/// Connected components of the numbers below `size`.
class Components {
public:
    explicit Components(std::size_t size) : sets_(size), size_(static_cast<int>(size)) {}

    void join(int a, int b) { sets_.union_set(a, b); }

    /// The components of the numbers that are `wanted`, each in rising order, ordered by their first member.
    template <class Predicate>
    std::vector<std::vector<int>> list(Predicate wanted) {
        std::vector<std::vector<int>> components;
        std::vector<int> index_of_root(size_, -1);
        for (int number = 0; number < size_; ++number) {
            if (!wanted(number)) continue;
            int& index = index_of_root[sets_.find_set(number)];
            if (index < 0) {
                index = static_cast<int>(components.size());
                components.emplace_back();
            }
            components[index].push_back(number);
        }
        return components;
    }

private:
    boost::disjoint_sets_with_storage<> sets_;
    int size_;
};

}  // namespace sharedroot::policy
