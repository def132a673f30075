import java.util.Arrays;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/** The workloads on virtual threads. */
final class Tasks {
    /** A virtual thread with a tally of its own, which is read after it has been joined. */
    private static final class Task implements Runnable {
        private final Protocol.Sample own = new Protocol.Sample();
        private final Protocol.Iteration body;
        private final Thread thread;

        Task(Protocol.Iteration body) {
            this.body = body;
            thread = Thread.startVirtualThread(this);
        }

        @Override
        public void run() {
            try {
                body.run(own);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        void joinInto(Protocol.Sample sample) throws InterruptedException {
            thread.join();
            sample.checksum += own.checksum;
            sample.count += own.count;
        }
    }

    private static Task[] startAll(int count, IntFunction<Protocol.Iteration> body) {
        var tasks = new Task[count];
        Arrays.setAll(tasks, k -> new Task(body.apply(k)));
        return tasks;
    }

    private static void gather(Protocol.Sample sample, int count, IntFunction<Protocol.Iteration> body)
            throws InterruptedException {
        for (var task : startAll(count, body)) task.joinInto(sample);
    }

    /** The driver is a virtual thread too, so it shares the carriers with its tasks. */
    private static void measure(Protocol.Iteration iteration) throws InterruptedException {
        String threads = Integer.toString(Protocol.parameter("threads"));
        System.setProperty("jdk.virtualThreadScheduler.parallelism", threads);
        System.setProperty("jdk.virtualThreadScheduler.maxPoolSize", threads);
        new Task(unused -> Protocol.measure(iteration)).thread.join();
    }

    static void spawnJoin() throws InterruptedException {
        int tasks = Protocol.parameter("tasks");
        measure(sample -> gather(sample, tasks, k -> own -> own.add(k + 1)));
    }

    static void yields() throws InterruptedException {
        int tasks = Protocol.parameter("tasks");
        int yields = Protocol.parameter("yields");
        measure(sample -> gather(sample, tasks, k -> own -> {
            for (int i = 0; i < yields; i++) {
                Thread.yield();
                own.add(k + 1);
            }
        }));
    }

    static void pingPong() throws InterruptedException {
        int trips = Protocol.parameter("trips");
        // The two take strict turns, so a buffer would never be needed.
        System.out.println("note SynchronousQueue, which is faster here than a queue of capacity 1");
        measure(sample -> {
            var pings = new SynchronousQueue<Long>();
            var pongs = new SynchronousQueue<Long>();
            var echo = new Task(unused -> {
                for (int i = 0; i < trips; i++) pongs.put(pings.take() + 1);
            });
            for (long x = 0; x < trips; x++) {
                pings.put(x);
                sample.add(pongs.take());
            }
            echo.thread.join();
        });
    }

    private static Protocol.Iteration subtree(long first, long size) {
        return own -> {
            own.add(size == 1 ? first : 0);
            if (size > 1) gather(own, 10, k -> subtree(first + k * size / 10, size / 10));
        };
    }

    static void skynet() throws InterruptedException {
        measure(subtree(0, Protocol.parameter("leaves")));
    }

    static void cancelTree() throws InterruptedException {
        int children = Protocol.parameter("children");
        measure(sample -> {
            long start = System.nanoTime();
            var started = new AtomicLong();
            var tasks = startAll(children, k -> own -> {
                started.incrementAndGet();
                while (!Thread.currentThread().isInterrupted()) LockSupport.park();
                own.count++;
            });
            while (started.get() < children) Thread.yield();
            sample.untimedNs += System.nanoTime() - start;

            sample.checksum += started.get();
            for (var task : tasks) task.thread.interrupt();
            for (var task : tasks) task.joinInto(sample);
        });
    }

    static void compute() throws InterruptedException {
        int tasks = Protocol.parameter("tasks");
        int slices = Protocol.parameter("slices");
        int rounds = Protocol.parameter("rounds");
        measure(sample -> gather(sample, tasks, k -> own -> {
            long x = k + 1;
            for (int slice = 0; slice < slices; slice++) {
                for (int round = 0; round < rounds; round++) x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L;
                Thread.yield();
            }
            own.add(x);
        }));
    }
}
