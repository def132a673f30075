// ---- Harness: both layers ----

/** The state of one run. Every scenario has a thread of its own, and one runs at a time. */
open class Run {
    val lines = ArrayList<String>()
    val slots = HashMap<String, Slot>()

    open fun prefix() = ""
}

lateinit var run: Run

fun trace(line: String) {
    run.lines += run.prefix() + line
}

fun traceEnd(unfinished: Int) = trace(if (unfinished == 0) "end" else "stuck $unfinished")

fun log(label: String, acc: Long) = trace("log $label $acc")

fun caught(e: Throwable) = trace("caught ${describe(e)}")

/** An ordinary error. */
class Failure(val label: String) : Exception(label)

fun describe(e: Throwable, outer: List<Throwable> = emptyList()): String {
    if (outer.any { it === e }) return "cycle"
    val kind = when (e) {
        is Failure -> "error(${e.label})"
        is TimeoutCancellationException -> "timeout"
        is CancellationException -> "cancellation"
        is ClosedSendChannelException, is ClosedReceiveChannelException -> "closed"
        is IllegalStateException -> "illegal_state"
        else -> e.javaClass.name
    }
    // kotlinx.coroutines attaches the context to an unhandled exception, as a debugging aid.
    val suppressed = e.suppressed.filter { it.javaClass.simpleName != "DiagnosticCoroutineContextException" }
    return if (suppressed.isEmpty()) kind else suppressed.joinToString(",", "$kind[", "]") { describe(it, outer + e) }
}

fun describe(outcome: Result<Long>): String = outcome.fold({ "ok $it" }, { "failed ${describe(it)}" })

/** A continuation with a name. `convert` is for one that starts a coroutine, and so takes `Unit`. */
class Slot private constructor(val raw: Boolean, val resume: (Result<Long>, Boolean) -> Unit) {
    companion object {
        fun <T> of(k: Continuation<T>, raw: Boolean, convert: (Long) -> T) = Slot(raw) { result, intercepted ->
            (if (raw && intercepted) k.intercepted() else k).resumeWith(result.map(convert))
        }
    }
}

private fun resumeWith(name: String, result: Result<Long>, intercepted: Boolean) {
    val slot = run.slots[name] ?: return trace("unbound $name")
    if (slot.raw) run.slots.remove(name)
    slot.resume(result, intercepted)
}

fun resume(slot: String, value: Long, intercepted: Boolean = false) =
    resumeWith(slot, Result.success(value), intercepted)

fun resumeWithException(slot: String, e: Throwable, intercepted: Boolean = false) =
    resumeWith(slot, Result.failure(e), intercepted)

// The harness's suspending functions are tail calls: they add no frame, so `k` is the caller's own.

suspend fun suspendInto(slot: String, block: () -> Unit = {}): Long = suspendCoroutine { k ->
    run.slots[slot] = Slot.of(k, raw = false) { it }
    block()
}

/** Far more processor time than any scenario within the limits needs. */
private const val PATIENCE_NS = 5_000_000_000

/**
 * Prints the trace of each scenario from number `args[0]` on, and an empty line after it.
 * A spinning thread cannot be stopped, so a hang is traced as `hung` and ends the process.
 */
fun printTraces(args: Array<String>, count: Int, scenario: (Int) -> Unit) {
    val threads = java.lang.management.ManagementFactory.getThreadMXBean()
    for (number in (args.firstOrNull()?.toInt() ?: 1)..count) {
        val thread = Thread(null, {
            runCatching { scenario(number) }.onFailure { trace("crashed ${it.javaClass.name}") }
        }, "scenario", 256L shl 20)
        thread.start()
        @Suppress("DEPRECATION") // The replacement of `id` needs JDK 19.
        while (thread.isAlive && threads.getThreadCpuTime(thread.id) < PATIENCE_NS) thread.join(100)
        if (thread.isAlive) {
            println("hung\n")
            Runtime.getRuntime().halt(0)
        }
        println(run.lines.joinToString("\n", postfix = "\n"))
    }
}
