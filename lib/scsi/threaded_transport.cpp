#include "scsi/threaded_transport.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "support/error.h"
#include "support/file.h"

namespace sharedroot::scsi {
namespace {

// Reached only when hundreds of commands hang. Each thread holds one descriptor at most.
constexpr std::size_t max_threads = 512;
constexpr std::size_t stack_size = std::size_t{256} * 1024;
constexpr int interrupt_signal = SIGURG;

}  // namespace

struct ThreadedTransport::Pool {
    struct Job {
        Ticket ticket;
        Path path;
        Command command;
    };

    Executor executor;
    std::mutex mutex;
    std::condition_variable work_ready, reply_ready;
    std::deque<Job> queue;
    std::map<Ticket, pthread_t> running;
    std::vector<Completion> completed;
    std::size_t threads = 0, idle = 0;
    Ticket last_ticket = 0;
    bool closing = false;

    void serve() {
        std::unique_lock lock(mutex);
        for (;;) {
            work_ready.wait(lock, [&] { return closing || !queue.empty(); });
            if (closing) return;
            const Job job = std::move(queue.front());
            queue.pop_front();
            running[job.ticket] = pthread_self();
            --idle;
            lock.unlock();
            Reply reply = executor(job.path, job.command);
            lock.lock();
            ++idle;
            if (running.erase(job.ticket) == 0) continue;
            completed.push_back({job.ticket, std::move(reply)});
            reply_ready.notify_one();
        }
    }

    // std::thread cannot ask for a small stack.
    static int start_thread(const std::shared_ptr<Pool>& pool) {
        const auto thread_main = [](void* argument) -> void* {
            const std::unique_ptr<std::shared_ptr<Pool>> owner(static_cast<std::shared_ptr<Pool>*>(argument));
            (*owner)->serve();
            return nullptr;
        };
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, stack_size);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        pthread_t thread{};
        auto* owner = new std::shared_ptr<Pool>(pool);
        const int error = pthread_create(&thread, &attributes, thread_main, owner);
        pthread_attr_destroy(&attributes);
        if (error != 0) delete owner;
        return error;
    }
};

ThreadedTransport::ThreadedTransport(Executor executor) : pool_(std::make_shared<Pool>()) {
    pool_->executor = std::move(executor);
    // Without SA_RESTART, so that the signal ends a wait on /dev/sgN or on a child.
    struct sigaction action {};
    action.sa_handler = [](int) {};
    sigaction(interrupt_signal, &action, nullptr);
}

ThreadedTransport::~ThreadedTransport() {
    const std::lock_guard lock(pool_->mutex);
    pool_->closing = true;
    pool_->work_ready.notify_all();
}

Ticket ThreadedTransport::submit(const Path& path, const Command& command) {
    std::unique_lock lock(pool_->mutex);
    if (pool_->queue.size() >= pool_->idle && pool_->threads < max_threads) {
        if (const int error = Pool::start_thread(pool_); error == 0) {
            ++pool_->threads;
            ++pool_->idle;
        } else if (pool_->threads == 0) {
            fail("cannot start a thread: {}", error_text(error));
        }
    }
    const Ticket ticket = ++pool_->last_ticket;
    pool_->queue.push_back({ticket, path, command});
    lock.unlock();
    pool_->work_ready.notify_one();
    return ticket;
}

std::vector<Completion> ThreadedTransport::wait(Time until) {
    std::unique_lock lock(pool_->mutex);
    pool_->reply_ready.wait_until(lock, until, [&] { return !pool_->completed.empty(); });
    return std::exchange(pool_->completed, {});
}

void ThreadedTransport::abandon(Ticket ticket) {
    const std::lock_guard lock(pool_->mutex);
    std::erase_if(pool_->queue, [&](const Pool::Job& job) { return job.ticket == ticket; });
    std::erase_if(pool_->completed, [&](const Completion& done) { return done.ticket == ticket; });
    if (const auto entry = pool_->running.extract(ticket)) pthread_kill(entry.mapped(), interrupt_signal);
}

}  // namespace sharedroot::scsi
