import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The workloads on the continuation beneath virtual threads. It is the JDK's own, and not public API. */
final class Core {
    private static final ContinuationScope SCOPE = new ContinuationScope("corobench");

    private abstract static class Coroutine implements Runnable {
        private final Continuation continuation = new Continuation(SCOPE, this);
        long value;

        /** Suspends with {@code output}, and returns what it is resumed with. */
        final long exchange(long output) {
            value = output;
            Continuation.yield(SCOPE);
            return value;
        }

        final long resume(long input) {
            value = input;
            continuation.run();
            return value;
        }
    }

    /** Descends {@code depth} calls, and there answers each x with x + addend + depth. */
    private static final class Adder extends Coroutine {
        private final int depth;
        private final int addend;

        Adder(int depth, int addend) {
            this.depth = depth;
            this.addend = addend;
            resume(0);
        }

        @Override
        public void run() {
            descend(depth, addend);
        }

        private void descend(int levels, long counted) {
            if (levels > 0) {
                descend(levels - 1, counted + 1);
            } else {
                for (long x = exchange(0); ; ) x = exchange(x + counted);
            }
        }
    }

    private static final class ShortLived extends Coroutine {
        @Override
        public void run() {
            value = exchange(value) + 1;
        }
    }

    private static void measure(Protocol.Iteration iteration) throws InterruptedException {
        System.out.println("note the JDK's internal Continuation");
        Protocol.measure(iteration);
    }

    private static void roundTrips(Coroutine coroutine) throws InterruptedException {
        int batch = Protocol.parameter("batch");
        measure(sample -> {
            for (int x = 0; x < batch; x++) sample.add(coroutine.resume(x));
        });
    }

    static void switches() throws InterruptedException {
        roundTrips(new Adder(0, 1));
    }

    static void depth() throws InterruptedException {
        roundTrips(new Adder(Protocol.parameter("depth"), 0));
    }

    static void create() throws InterruptedException {
        int batch = Protocol.parameter("batch");
        measure(sample -> {
            for (int x = 0; x < batch; x++) {
                var coroutine = new ShortLived();
                sample.add(coroutine.resume(coroutine.resume(x)));
            }
        });
    }

    private static Adder[] startRing() {
        var ring = new Adder[Protocol.parameter("live")];
        Arrays.setAll(ring, k -> new Adder(0, k));
        return ring;
    }

    static void ring() throws InterruptedException {
        int laps = Protocol.parameter("laps");
        var ring = startRing();
        measure(sample -> {
            for (int lap = 0; lap < laps; lap++) {
                for (var coroutine : ring) sample.add(coroutine.resume(1));
            }
        });
    }

    static void parked() {
        // Compiled frames are smaller than interpreted ones.
        for (int i = 0; i < 2_000_000; i++) new Adder(0, i).resume(1);
        long before = Protocol.liveHeap();
        var ring = startRing();
        long bytes = Protocol.liveHeap() - before;
        var sample = new Protocol.Sample();
        for (int k = 0; k < ring.length; k++) sample.add(ring[k].resume(1) - k);
        System.out.println("note the JDK's internal Continuation; live heap only");
        sample.print(ring.length, bytes);
    }
}
