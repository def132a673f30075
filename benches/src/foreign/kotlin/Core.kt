// The workloads that need only `kotlin.coroutines`.
//
// The JVM is told not to inline the coroutine bodies of this file, nor `increment`: a lone body
// would melt into its driver, which no program with several kinds of coroutine enjoys.

import kotlin.coroutines.*
import kotlin.coroutines.cancellation.CancellationException
import kotlin.coroutines.intrinsics.*

/** A coroutine's handle and completion. Values cross in a field, so that a switch boxes nothing. */
open class Coroutine : Continuation<Unit> {
    @JvmField var value = 0L
    @JvmField var next: Continuation<Unit>? = null

    override val context: CoroutineContext get() = EmptyCoroutineContext

    override fun resumeWith(result: Result<Unit>) {
        if (result.exceptionOrNull() !== cancellation) result.getOrThrow()
    }

    /** Runs `body` to its first suspension. */
    fun start(body: suspend Coroutine.() -> Unit) = apply { body.startCoroutineUninterceptedOrReturn(this, this) }

    /** Suspends with `output`, and returns what it is resumed with. */
    suspend inline fun exchange(output: Long): Long {
        value = output
        suspendCoroutineUninterceptedOrReturn<Unit> {
            next = it
            COROUTINE_SUSPENDED
        }
        return value
    }

    fun resume(input: Long): Long {
        value = input
        next!!.resume(Unit)
        return value
    }

    fun fail(error: Throwable): Long {
        next!!.resumeWithException(error)
        return value
    }
}

private val cancellation = CancellationException()

private suspend inline fun Coroutine.keepAdding(addend: Long): Nothing {
    var x = exchange(0)
    while (true) x = exchange(x + addend)
}

private fun adder(addend: Long) = Coroutine().start { keepAdding(addend) }

private fun Request.roundTrips(coroutine: Coroutine) {
    val batch = this["batch"]
    measure { for (x in 0 until batch) add(coroutine.resume(x.toLong())) }
}

fun Request.switch() = roundTrips(adder(1))

private fun shortLived(x: Long) = Coroutine().start { value = exchange(x) + 1 }

fun Request.create() {
    val batch = this["batch"]
    measure { for (x in 0 until batch) shortLived(x.toLong()).let { add(it.resume(it.value)) } }
}

fun Request.createCold() {
    val live = this["live"]
    val iteration: Sample.() -> Unit = {
        for (coroutine in Array(live) { shortLived(it.toLong()) }) add(coroutine.resume(coroutine.value))
    }
    // Enough to compile the code, and too little to fill the young generation, whose next pages stay untouched.
    repeat(1_000_000 / live) { Sample().iteration() }
    println("note its code is warmed up first")
    measure(iteration)
}

private suspend fun Coroutine.increment(x: Long): Long = (if (x < 0) exchange(x) else x) + 1

fun Request.call() {
    val batch = this["batch"]
    measure { Coroutine().start { for (x in 0 until batch) add(increment(x.toLong())) } }
}

private suspend fun Coroutine.addAtDepth(levels: Int, counted: Long): Long =
    if (levels == 1) keepAdding(counted) else addAtDepth(levels - 1, counted + 1) + 1

fun Request.depth() = roundTrips(Coroutine().start { addAtDepth(get("depth"), 1) })

private suspend fun Coroutine.downAndUp(levels: Int, output: Long): Long =
    (if (levels == 1) exchange(output) else downAndUp(levels - 1, output)) + 1

fun Request.descend() {
    val depth = this["depth"]
    roundTrips(Coroutine().start {
        var x = 0L
        while (true) x = downAndUp(depth, x)
    })
}

private suspend fun Coroutine.countDown(levels: Int, counted: Long): Long =
    (if (levels == 1) exchange(counted + 1) else countDown(levels - 1, counted + 1)) + 1

fun Request.throwUp() {
    val (depth, batch) = this["depth"] to this["batch"]
    val error = ArithmeticException()
    val coroutine = Coroutine().start {
        while (true) {
            try {
                countDown(depth, 1)
                break
            } catch (_: ArithmeticException) {
            }
        }
    }
    measure { repeat(batch) { add(coroutine.fail(error)) } }
}

private suspend fun Coroutine.holdResources(levels: Int, sample: Sample) {
    try {
        if (levels == 1) exchange(0) else holdResources(levels - 1, sample)
    } finally {
        sample.checksum++
    }
}

fun Request.drop() {
    val (depth, batch) = this["depth"] to this["batch"]
    println("note Kotlin has no destructors: a cancellation runs a finally block in each call")
    measure {
        for (coroutine in untimed { Array(batch) { Coroutine().start { holdResources(depth, this@measure) } } }) {
            coroutine.fail(cancellation)
            count++
        }
    }
}

private class Queueing : AbstractCoroutineContextElement(ContinuationInterceptor), ContinuationInterceptor {
    val queue = java.util.ArrayDeque<Queued<*>>()

    inner class Queued<T>(private val continuation: Continuation<T>) : Continuation<T> {
        private var result: Result<T> = Result.failure(cancellation)
        override val context get() = continuation.context

        override fun resumeWith(result: Result<T>) {
            this.result = result
            queue.addLast(this)
        }

        fun run() = continuation.resumeWith(result)
    }

    override fun <T> interceptContinuation(continuation: Continuation<T>) = Queued(continuation)
}

fun Request.intercept() {
    val batch = this["batch"]
    val interceptor = Queueing()
    val coroutine = object : Coroutine() {
        override val context get() = interceptor
    }.start { keepAdding(1) }
    measure {
        for (x in 0 until batch) {
            coroutine.value = x.toLong()
            coroutine.next!!.intercepted().resume(Unit)
            interceptor.queue.removeFirst().run()
            add(coroutine.value)
        }
    }
}

fun Request.ring() {
    val laps = this["laps"]
    val ring = Array(this["live"]) { adder(it.toLong()) }
    settle()
    measure { repeat(laps) { for (coroutine in ring) add(coroutine.resume(1)) } }
}

fun Request.parked() {
    adder(0)
    val before = liveHeap()
    val ring = Array(this["live"]) { adder(it.toLong()) }
    val bytes = liveHeap() - before
    val sample = Sample()
    ring.forEachIndexed { k, coroutine -> sample.add(coroutine.resume(1) - k) }
    println("note live heap only")
    sample.print(ring.size, bytes)
}
