#include "reservation/command_server.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "reservation/messages.h"
#include "support/file.h"

namespace sharedroot::reservation {
namespace {

// Reached only when hundreds of commands hang. Each thread holds one descriptor at most.
constexpr std::size_t max_threads = 1024;
constexpr std::size_t stack_size = std::size_t{256} * 1024;
constexpr int interrupt_signal = SIGURG;

/// Blocks until the path answers, or the kernel gives it up. Only a process that holds the node's lock may go
/// on to the real key, so this can only back out.
void end_trial(const Driver& driver, const Order& start) {
    using namespace std::chrono_literals;
    constexpr Duration longest_wait = 10min, retry_interval = 50ms;
    const Command back_out{
        .op = Op::register_key, .key = start.command->action_key, .aptpl = start.command->aptpl};
    const Time until = std::chrono::steady_clock::now() + longest_wait;
    while (Reply{driver.send(start.path, back_out).status}.is_transient() &&
           std::chrono::steady_clock::now() < until)
        std::this_thread::sleep_for(retry_interval);
}

/// The threads share it, since a stuck one outlives the server.
class Pool : public std::enable_shared_from_this<Pool> {
public:
    Pool(int socket, const Driver& driver) : socket_(socket), driver_(driver) {}

    void accept(Order order) {
        std::unique_lock lock(mutex_);
        if (!order.command) return abandon(order.ticket);
        enqueue({std::move(order)});
        lock.unlock();
        work_ready_.notify_one();
    }

    void close() {
        {
            const std::lock_guard lock(socket_mutex_);
            socket_ = -1;
        }
        std::unique_lock lock(mutex_);
        std::erase_if(queue_, [](const Job& job) { return !job.was_sent; });
        for (const auto& [ticket, start] : open_trials_) enqueue({start, true});
        work_ready_.notify_all();
        for (auto& [ticket, running] : running_) running.is_abandoned = true;
        settled_.wait(lock, [&] {
            return queue_.empty() &&
                   std::ranges::none_of(running_, [](const auto& entry) { return entry.second.must_finish; });
        });
        closing_ = true;
        work_ready_.notify_all();
    }

private:
    struct Job {
        Order order;
        bool was_sent = false;  ///< It started a trial, which is left to end.
    };

    struct Running {
        pthread_t thread;
        bool must_finish, is_abandoned = false;
    };

    void enqueue(Job job) {
        if (queue_.size() >= idle_ && threads_ < max_threads) {
            const int error = start_thread();
            if (error != 0 && threads_ == 0)
                return answer(
                    {job.order.ticket, {Status::unreachable, "cannot start a thread: " + error_text(error)}});
        }
        queue_.push_back(std::move(job));
    }

    // std::thread cannot ask for a small stack.
    int start_thread() {
        const auto thread_main = [](void* argument) -> void* {
            const std::unique_ptr<std::shared_ptr<Pool>> owner(static_cast<std::shared_ptr<Pool>*>(argument));
            (*owner)->work();
            return nullptr;
        };
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, stack_size);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        pthread_t thread{};
        auto* owner = new std::shared_ptr<Pool>(shared_from_this());
        const int error = pthread_create(&thread, &attributes, thread_main, owner);
        pthread_attr_destroy(&attributes);
        if (error != 0) {
            delete owner;
            return error;
        }
        ++threads_;
        ++idle_;
        return 0;
    }

    void abandon(Ticket ticket) {
        std::erase_if(queue_, [&](const Job& job) { return job.order.ticket == ticket; });
        if (const auto found = running_.find(ticket); found != running_.end()) {
            found->second.is_abandoned = true;
            if (!found->second.must_finish) pthread_kill(found->second.thread, interrupt_signal);
        } else if (auto trial = open_trials_.extract(ticket)) {
            // Its reply has crossed this message.
            enqueue({std::move(trial.mapped()), true});
            work_ready_.notify_one();
        }
    }

    void work() {
        std::unique_lock lock(mutex_);
        for (;;) {
            work_ready_.wait(lock, [&] { return closing_ || !queue_.empty(); });
            if (closing_) return;
            const Job job = std::move(queue_.front());
            queue_.pop_front();
            running_[job.order.ticket] = {pthread_self(), job.order.command->starts_trial};
            --idle_;
            const std::optional<Outcome> outcome = carry_out(job, lock);
            running_.erase(job.order.ticket);
            ++idle_;
            settled_.notify_all();
            if (!outcome) continue;
            lock.unlock();
            answer(*outcome);
            lock.lock();
        }
    }

    /// Nothing if nobody waits for it any more. Gives up the lock while a device is asked.
    std::optional<Outcome> carry_out(const Job& job, std::unique_lock<std::mutex>& lock) {
        const Order& order = job.order;
        if (!job.was_sent) {
            lock.unlock();
            RawReply reply = driver_.send(order.path, *order.command);
            lock.lock();
            // The kernel may have failed a command that reaches the array even so.
            const bool may_be_on_trial =
                order.command->starts_trial && (reply.status == Status::good || reply.status == Status::lost);
            if (!running_.at(order.ticket).is_abandoned) {
                if (may_be_on_trial) open_trials_[order.ticket] = order;
                if (reply.status == Status::good || reply.status == Status::conflict)
                    note_end_of_trial(order);
                return Outcome{order.ticket, std::move(reply)};
            }
            if (!may_be_on_trial) return {};
        }
        lock.unlock();
        end_trial(driver_, order);
        lock.lock();
        return {};
    }

    void note_end_of_trial(const Order& answered) {
        std::erase_if(open_trials_, [&](const auto& entry) {
            const Order& start = entry.second;
            return answered.command->op == Op::register_key &&
                   answered.command->key == start.command->action_key &&
                   answered.path.block_node == start.path.block_node;
        });
    }

    void answer(const Outcome& outcome) {
        const std::string bytes = framed(outcome);
        const std::lock_guard lock(socket_mutex_);
        send_all(socket_, bytes);
    }

    std::mutex socket_mutex_;
    int socket_;
    const Driver driver_;

    std::mutex mutex_;
    std::condition_variable work_ready_, settled_;
    std::deque<Job> queue_;
    std::map<Ticket, Running> running_;
    std::map<Ticket, Order> open_trials_;
    std::size_t threads_ = 0, idle_ = 0;
    bool closing_ = false;
};

}  // namespace

void serve_commands(int socket, const Driver& driver) {
    // Without SA_RESTART, so that the signal ends a wait on /dev/sgN.
    struct sigaction action {};
    action.sa_handler = [](int) {};
    sigaction(interrupt_signal, &action, nullptr);
    driver.prepare();

    const auto pool = std::make_shared<Pool>(socket, driver);
    FrameReader reader;
    while (auto frames = reader.read(socket))
        for (Fields& frame : *frames) pool->accept(order_of(std::move(frame)));
    pool->close();
}

}  // namespace sharedroot::reservation
