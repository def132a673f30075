// The `shape` workload. Its coroutine bodies are not inlined either.

import java.util.concurrent.Callable
import java.util.concurrent.Executors

/** What every coroutine is to do. */
private class Life(request: Request) {
    val depth = request["depth"]
    val suspensions = request["suspensions"]
    val calls = request["calls"]
    val rounds = request["rounds"]
    val frameBytes = request["frame_bytes"]
}

/** Keeps the frame's bytes while `block` suspends. An array costs no more than the same bytes in `Long`s. */
private inline fun Life.keepingLocals(block: () -> Long): Long {
    val locals = ByteArray(frameBytes)
    return block() + locals[0]
}

private suspend fun Coroutine.callDown(life: Life, calls: Int, x: Long): Long = life.keepingLocals {
    1 + if (calls == 1) scramble(exchange(x), life.rounds) else callDown(life, calls - 1, x)
}

private suspend fun Coroutine.live(life: Life, depth: Int, suspensions: Int, first: Long): Long = life.keepingLocals {
    var x = first
    if (depth > 1) {
        x = live(life, depth - 1, suspensions, first)
    } else {
        repeat(suspensions) {
            x = if (life.calls == 0) scramble(exchange(x), life.rounds) else callDown(life, life.calls, x)
        }
    }
    x
}

/** One thread's coroutines. */
private class Share(private val life: Life, live: Int) {
    private val all = Array(live) { begin(1 + it % life.suspensions, 0) }
    private var position = 0

    private fun begin(suspensions: Int, first: Long) = Coroutine().start {
        value = live(life, life.depth, suspensions, first)
        next = null
    }

    fun takeTurns(turns: Int) = Sample().apply {
        var k = position
        repeat(turns) {
            val answer = all[k].resume(1)
            if (all[k].next == null) all[k] = begin(life.suspensions, answer)
            add(all[k].value)
            if (++k == all.size) k = 0
        }
        position = k
    }
}

fun Request.shape() {
    val threads = this["threads"]
    val turns = this["operations"] / threads
    val shares = List(threads) { Share(Life(this), (this["live"] + threads - 1) / threads) }
    settle()
    val helpers = Executors.newCachedThreadPool { Thread(it).apply { isDaemon = true } }
    measureRuns { iterations ->
        val others = shares.drop(1).map { helpers.submit(Callable { it.takeTurns(iterations * turns) }) }
        add(shares[0].takeTurns(iterations * turns))
        for (other in others) add(other.get())
    }
}
