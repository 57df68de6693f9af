#include "policy/model/limits.h"
#include "policy/transition/agenda.h"

namespace sharedroot::policy {
namespace {

using Force = Sequence::Force;
using Kind = Resource::Kind;

Verb opposite(Verb verb) {
    switch (verb) {
        case Verb::start: return Verb::stop;
        case Verb::stop: return Verb::start;
        case Verb::promote: return Verb::demote;
        default: return Verb::promote;
    }
}

bool winds_down(Verb verb) {
    return verb == Verb::stop || verb == Verb::demote;
}

class Lister {
public:
    Lister(const Situation& situation, const Assignment& assignment)
        : situation_(situation), items_(situation.items), assignment_(assignment) {}

    std::vector<Sequence> run() {
        for (const Link& link : situation_.links) add(link);
        for (const int top : situation_.tops) {
            if (!items_[top].is(Kind::clone)) continue;
            // The old holder gives the role up before the new one takes it.
            const int line = items_[top].resource->line;
            if (items_[top].resource->promotable)
                sequences_.push_back({{top}, Verb::demote, top, Verb::promote, Force::gate, 0, line});
            if (items_[top].resource->ordered) add_one_by_one(items_[top].children, line);
        }
        return std::move(sequences_);
    }

private:
    int node_for(int instance, Verb verb) const {
        if (winds_down(verb)) return items_[instance].home();
        return items_[instance].primitives.empty() ? none
                                                   : assignment_[items_[instance].primitives.front()].node;
    }

    void add(const Link& link) {
        const Order& order = *link.order;
        const bool mandatory = order.kind == Order::Kind::mandatory;
        const bool by_count = link.first.size() > 1 || least_instances(situation_, link) > 0;
        Force force = order.symmetrical || by_count ? Force::forward : Force::gate;
        if (!mandatory)
            force = order.kind == Order::Kind::optional && items_[link.then].resource->repeats_optional_orders
                        ? Force::repeat
                        : Force::optional;
        const bool paired = interleaved(situation_, link);
        add({link.first, order.first_verb, link.then, order.then_verb, force,
             least_instances(situation_, link), order.line},
            paired);
        if (order.kind == Order::Kind::serialize)
            for (const Verb verb : {Verb::stop, Verb::start})
                add({link.first, Verb::stop, link.then, verb, force, 0, order.line}, false);
        if (!order.symmetrical) return;
        // Where one of several is enough, `then` need not stop just because one of them does.
        const bool binding = mandatory && !by_count;
        for (const int first : link.first)
            add({{link.then},
                 opposite(order.then_verb),
                 first,
                 opposite(order.first_verb),
                 binding ? Force::reverse : Force::optional,
                 0,
                 order.line},
                paired);
    }

    void add(Sequence sequence, bool paired) {
        if (!paired) return sequences_.push_back(std::move(sequence));
        const int first_clone = sequence.first.front();
        for (const int then : items_[sequence.then].children) {
            const int node = node_for(then, sequence.then_verb);
            if (node == none) continue;
            sequence.first.clear();
            sequence.then = then;
            for (const int first : items_[first_clone].children)
                if (node_for(first, sequence.first_verb) == node) sequence.first.push_back(first);
            if (!sequence.first.empty() || !winds_down(sequence.first_verb)) sequences_.push_back(sequence);
        }
    }

    void add_one_by_one(const std::vector<int>& instances, int line) {
        pairs_ += instances.size() * instances.size();
        situation_.configuration.check_limit(line, pairs_, limits::graph_edges, "orderings between actions");
        for (auto later = instances.begin(); later != instances.end(); ++later) {
            sequences_.push_back(
                {{instances.begin(), later}, Verb::start, *later, Verb::start, Force::optional, 0, line});
            sequences_.push_back(
                {{later + 1, instances.end()}, Verb::stop, *later, Verb::stop, Force::optional, 0, line});
        }
    }

    const Situation& situation_;
    const std::vector<Item>& items_;
    const Assignment& assignment_;
    std::vector<Sequence> sequences_;
    std::size_t pairs_ = 0;  ///< Of instances of ordered clones.
};

}  // namespace

int least_instances(const Situation& situation, const Link& link) {
    const Item& first = situation.items[link.first.front()];
    if (link.first.size() > 1 || !first.is(Kind::clone)) return 0;
    return first.resource->clone_min > 0 ? first.resource->clone_min : link.order->least_instances;
}

bool interleaved(const Situation& situation, const Link& link) {
    const Item &first = situation.items[link.first.front()], &then = situation.items[link.then];
    if (link.first.size() > 1 || !first.is(Kind::clone) || !then.is(Kind::clone) || &first == &then)
        return false;
    return least_instances(situation, link) == 0 &&
           (winds_down(link.order->then_verb) ? first : then).resource->interleave;
}

std::vector<Sequence> list_sequences(const Situation& situation, const Assignment& assignment) {
    return Lister(situation, assignment).run();
}

}  // namespace sharedroot::policy
