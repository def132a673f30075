// The workloads on kotlinx.coroutines.

import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel

/** Each iteration is a task: on `runBlocking`'s event loop for one thread, else on the default pool. */
private fun Request.measureTask(iteration: suspend CoroutineScope.(Sample) -> Unit) {
    val threads = this["threads"]
    System.setProperty("kotlinx.coroutines.scheduler.core.pool.size", "$threads")
    val context = if (threads == 1) EmptyCoroutineContext else Dispatchers.Default
    measure { runBlocking(context) { iteration(this@measure) } }
}

fun Request.spawnJoin() {
    val tasks = this["tasks"]
    measureTask { sample -> for (task in Array(tasks) { k -> async { k + 1L } }) sample.add(task.await()) }
}

fun Request.yields() {
    val (tasks, yields) = this["tasks"] to this["yields"]
    measureTask { sample ->
        val all = Array(tasks) { k ->
            async {
                val own = Sample()
                repeat(yields) {
                    yield()
                    own.add(k + 1L)
                }
                own
            }
        }
        for (task in all) sample.add(task.await())
    }
}

fun Request.pingPong() {
    val trips = this["trips"]
    measureTask { sample ->
        val (pings, pongs) = Channel<Long>(1) to Channel<Long>(1)
        launch { repeat(trips) { pongs.send(pings.receive() + 1) } }
        for (x in 0 until trips) {
            pings.send(x.toLong())
            sample.add(pongs.receive())
        }
    }
}

private class Report(val sum: Long, val tasks: Long)

private fun CoroutineScope.subtree(first: Long, size: Long): Deferred<Report> = async {
    if (size == 1L) return@async Report(first, 1)
    var sum = 0L
    var tasks = 1L
    for (child in Array(10) { subtree(first + it * size / 10, size / 10) }) {
        val report = child.await()
        sum += report.sum
        tasks += report.tasks
    }
    Report(sum, tasks)
}

fun Request.skynet() {
    val leaves = this["leaves"].toLong()
    measureTask { sample ->
        val report = subtree(0, leaves).await()
        sample.checksum += report.sum
        sample.count += report.tasks
    }
}

fun Request.cancelTree() {
    val children = this["children"]
    measureTask { sample ->
        val (started, cleaned) = AtomicLong() to AtomicLong()
        val parent = Job(coroutineContext.job)
        sample.untimed {
            repeat(children) {
                launch(parent) {
                    try {
                        started.incrementAndGet()
                        awaitCancellation()
                    } finally {
                        cleaned.incrementAndGet()
                    }
                }
            }
            while (started.get() < children) yield()
        }
        sample.checksum += started.get()
        parent.cancelAndJoin()
        sample.count += cleaned.get()
    }
}

fun scramble(seed: Long, rounds: Int): Long {
    var x = seed
    repeat(rounds) { x = (x xor (x ushr 29)) * 0x9E3779B97F4A7C15uL.toLong() }
    return x
}

fun Request.compute() {
    val (tasks, slices, rounds) = Triple(this["tasks"], this["slices"], this["rounds"])
    val endedOn = ConcurrentHashMap<Thread, Long>()
    measureTask { sample ->
        val all = Array(tasks) { k ->
            async {
                var x = k + 1L
                repeat(slices) {
                    x = scramble(x, rounds)
                    yield()
                }
                endedOn.merge(Thread.currentThread(), 1, Long::plus)
                x
            }
        }
        for (task in all) sample.add(task.await())
    }
    val iterations = endedOn.values.sum() / tasks
    println("note tasks per worker: ${endedOn.values.map { it / iterations }.sorted()}")
}
