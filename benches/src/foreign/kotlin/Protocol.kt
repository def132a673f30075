// The program's side of corobench's protocol for peers.

import java.lang.management.ManagementFactory
import java.lang.management.MemoryType

/** The parameters on the command line. */
class Request(arguments: List<String>) {
    private val values = arguments.associate { it.substringBefore('=') to it.substringAfter('=').toLong() }

    operator fun get(name: String): Int = Math.toIntExact(values.getValue(name))

    /**
     * Prints samples of `iteration` until the time is up. This is not built on [measureRuns], because the JIT makes
     * slower code of an iteration that it inlines into a counted loop.
     */
    fun measure(iteration: Sample.() -> Unit) = printSamples { start, sampleNs ->
        var iterations = 0
        do {
            iteration()
            iterations++
        } while (System.nanoTime() - start < sampleNs)
        iterations
    }

    /** [measure], for a workload that must know beforehand how many iterations a sample has. */
    fun measureRuns(run: Sample.(iterations: Int) -> Unit) {
        var planned = 1
        printSamples { start, sampleNs ->
            val iterations = planned
            run(this, iterations)
            planned = 1 + (iterations * sampleNs / (System.nanoTime() - start)).toInt()
            iterations
        }
    }

    /** `take` fills one sample, and returns its iterations. */
    private inline fun printSamples(take: Sample.(start: Long, sampleNs: Long) -> Int) {
        val sampleNs = this["sample_ms"] * 1_000_000L
        val end = System.nanoTime() + this["total_ms"] * 1_000_000L
        do {
            val sample = Sample()
            val start = System.nanoTime()
            val iterations = sample.take(start, sampleNs)
            sample.print(iterations, System.nanoTime() - start - sample.untimedNs)
        } while (System.nanoTime() < end)
    }
}

class Sample {
    var checksum = 0L
    var count = 0L
    var untimedNs = 0L

    fun add(value: Long) {
        checksum += value
        count++
    }

    fun add(other: Sample) {
        checksum += other.checksum
        count += other.count
    }

    inline fun <T> untimed(setUp: () -> T): T {
        val start = System.nanoTime()
        return setUp().also { untimedNs += System.nanoTime() - start }
    }

    fun print(iterations: Int, amount: Long) = println("sample $iterations $checksum $count $amount")
}

/** Tenures and compacts what is live, as time would have done for long-lived coroutines. */
fun settle() = System.gc()

/** Live bytes as the collector counts them; `totalMemory - freeMemory` is off by whole allocation buffers. */
fun liveHeap(): Long {
    val pools = ManagementFactory.getMemoryPoolMXBeans().filter { it.type == MemoryType.HEAP }
    System.gc()
    return pools.sumOf { it.collectionUsage.used }
}

fun main(arguments: Array<String>) = with(Request(arguments.drop(1))) {
    when (val family = arguments[0]) {
        "switch" -> switch()
        "create" -> create()
        "create/cold" -> createCold()
        "call" -> call()
        "depth" -> depth()
        "descend" -> descend()
        "throw" -> throwUp()
        "drop" -> drop()
        "intercept" -> intercept()
        "ring" -> ring()
        "parked" -> parked()
        "spawn_join" -> spawnJoin()
        "yield" -> yields()
        "ping_pong" -> pingPong()
        "skynet" -> skynet()
        "cancel_tree" -> cancelTree()
        "compute" -> compute()
        "shape" -> shape()
        else -> error("no workload is called $family")
    }
}
