import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.HashMap;
import java.util.Map;

/** The program's side of corobench's protocol for peers. */
final class Protocol {
    private static final Map<String, Long> PARAMETERS = new HashMap<>();

    static final class Sample {
        long checksum;
        long count;
        long untimedNs;

        void add(long value) {
            checksum += value;
            count++;
        }

        void print(long iterations, long amount) {
            System.out.println("sample " + iterations + " " + checksum + " " + count + " " + amount);
        }
    }

    interface Iteration {
        void run(Sample sample) throws InterruptedException;
    }

    static int parameter(String name) {
        return Math.toIntExact(PARAMETERS.get(name));
    }

    /** Prints samples of {@code iteration} until the time is up. */
    static void measure(Iteration iteration) throws InterruptedException {
        long sampleNs = parameter("sample_ms") * 1_000_000L;
        long end = System.nanoTime() + parameter("total_ms") * 1_000_000L;
        do {
            var sample = new Sample();
            long iterations = 0;
            long start = System.nanoTime();
            long elapsed;
            do {
                iteration.run(sample);
                iterations++;
                elapsed = System.nanoTime() - start;
            } while (elapsed < sampleNs);
            sample.print(iterations, elapsed - sample.untimedNs);
        } while (System.nanoTime() < end);
    }

    /** Live bytes as the collector counts them. */
    static long liveHeap() {
        var pools = ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == MemoryType.HEAP);
        var heap = pools.toList();
        System.gc();
        return heap.stream().mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum();
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 1; i < arguments.length; i++) {
            String[] pair = arguments[i].split("=");
            PARAMETERS.put(pair[0], Long.parseLong(pair[1]));
        }
        // An exception on a virtual thread would otherwise leave the exit status at 0.
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {
            e.printStackTrace();
            System.exit(1);
        });
        switch (arguments[0]) {
            case "switch" -> Core.switches();
            case "create" -> Core.create();
            case "depth" -> Core.depth();
            case "ring" -> Core.ring();
            case "parked" -> Core.parked();
            case "spawn_join" -> Tasks.spawnJoin();
            case "yield" -> Tasks.yields();
            case "ping_pong" -> Tasks.pingPong();
            case "skynet" -> Tasks.skynet();
            case "cancel_tree" -> Tasks.cancelTree();
            case "compute" -> Tasks.compute();
            default -> throw new IllegalArgumentException("no workload is called " + arguments[0]);
        }
    }
}
