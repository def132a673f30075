// ---- Harness: the core layer ----

private class CoreRun : Run() {
    val queue = ArrayDeque<() -> Unit>()
    var unfinished = 0
}

private val core get() = run as CoreRun

fun core(main: () -> Unit) {
    run = CoreRun()
    runCatching(main).onFailure { trace("main failed ${describe(it)}") }
    drain()
    traceEnd(core.unfinished)
}

fun drain() {
    while (core.queue.isNotEmpty()) core.queue.removeFirst()()
}

/** A key of a context; `X(1)` is an element with the key `X`. */
open class NumberKey(private val name: String) : CoroutineContext.Key<CoroutineContext.Element> {
    operator fun invoke(value: Long): CoroutineContext = object : AbstractCoroutineContextElement(this) {
        override fun toString() = "$name=$value"
    }
}

object X : NumberKey("x")
object Y : NumberKey("y")
object Z : NumberKey("z")

fun traceContext(context: CoroutineContext?) =
    trace("context" + context?.fold("") { text, element -> "$text $element" }.orEmpty().ifEmpty { " none" })

abstract class Interceptor(private val kind: String, val coroutine: String, private val lifecycle: Boolean) :
    AbstractCoroutineContextElement(ContinuationInterceptor), ContinuationInterceptor {
    abstract fun dispatch(resume: () -> Unit)

    override fun <T> interceptContinuation(continuation: Continuation<T>): Continuation<T> {
        if (lifecycle) trace("intercept $coroutine")
        return Continuation(continuation.context) { result ->
            trace("dispatch $coroutine")
            dispatch { continuation.resumeWith(result) }
        }
    }

    override fun releaseInterceptedContinuation(continuation: Continuation<*>) {
        if (lifecycle) trace("release $coroutine")
    }

    override fun toString() = "interceptor=$kind"
}

class Inline(coroutine: String = "", lifecycle: Boolean = false) : Interceptor("inline", coroutine, lifecycle) {
    override fun dispatch(resume: () -> Unit) = resume()
}

class Queue(coroutine: String = "", lifecycle: Boolean = false) : Interceptor("queue", coroutine, lifecycle) {
    override fun dispatch(resume: () -> Unit) = core.queue.addLast {
        trace("run $coroutine")
        resume()
    }
}

private class Completion(val name: String, override val context: CoroutineContext) : Continuation<Long> {
    init {
        core.unfinished++
    }

    override fun resumeWith(result: Result<Long>) {
        core.unfinished--
        trace("done $name ${describe(result)}")
    }
}

fun create(name: String, context: CoroutineContext = EmptyCoroutineContext, safe: Boolean = false, body: suspend () -> Long) {
    val done = Completion(name, context)
    val k = if (safe) body.createCoroutine(done) else body.createCoroutineUnintercepted(done)
    run.slots[name] = Slot.of(k, raw = !safe) {}
}

fun createOn(receiver: Long, name: String, context: CoroutineContext = EmptyCoroutineContext, safe: Boolean = false, body: suspend Long.() -> Long) {
    val done = Completion(name, context)
    val k = if (safe) body.createCoroutine(receiver, done) else body.createCoroutineUnintercepted(receiver, done)
    run.slots[name] = Slot.of(k, raw = !safe) {}
}

fun startOrReturn(name: String, context: CoroutineContext = EmptyCoroutineContext, body: suspend () -> Long) =
    traceStart(name) { body.startCoroutineUninterceptedOrReturn(Completion(name, context)) }

fun startOrReturnOn(receiver: Long, name: String, context: CoroutineContext = EmptyCoroutineContext, body: suspend Long.() -> Long) =
    traceStart(name) { body.startCoroutineUninterceptedOrReturn(receiver, Completion(name, context)) }

private fun traceStart(name: String, start: () -> Any?): Long {
    val outcome = runCatching(start)
    if (outcome.getOrNull() === COROUTINE_SUSPENDED) {
        trace("suspended $name")
        return 0
    }
    core.unfinished--
    return (outcome.getOrThrow() as Long).also { trace("returned $name $it") }
}

// On the JVM a suspending function is a function that takes a continuation, so the casts hold.

@Suppress("UNCHECKED_CAST")
fun cps(body: (Continuation<Long>) -> Any?) = body as suspend () -> Long

@Suppress("UNCHECKED_CAST")
fun cpsOn(body: Long.(Continuation<Long>) -> Any?) = body as suspend Long.() -> Long

/** Boxes a literal as a `Long`, where the expected type would make it an `Int`. */
fun returning(value: Long): Any = value

fun parkIn(slot: String, k: Continuation<Long>): Any {
    run.slots[slot] = Slot.of(k, raw = true) { it }
    return COROUTINE_SUSPENDED
}

suspend fun park(slot: String): Long = suspendCoroutineUninterceptedOrReturn { k -> parkIn(slot, k) }

suspend fun returnAtOnce(value: Long): Long = suspendCoroutineUninterceptedOrReturn { value }

suspend fun throwAtOnce(e: Throwable): Long = suspendCoroutineUninterceptedOrReturn { throw e }
