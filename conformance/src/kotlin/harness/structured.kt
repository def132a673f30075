// ---- Harness: the structured layer ----

private class Timer(val due: Long, val action: Runnable)

private class StructuredRun : Run() {
    var time = 0L
    var taken = 0
    var current = "-"
    val queue = ArrayDeque<Pair<String, Runnable>>()
    val timers = LinkedHashSet<Timer>()
    val built = ArrayList<Job>()
    val jobs = HashMap<String, Job>()
    val scopes = HashMap<String, CoroutineScope>()
    val channels = HashMap<String, Channel<Long>>()

    override fun prefix() = "t=$time #$taken $current "

    fun runTasks() {
        while (queue.isNotEmpty()) {
            val (dispatcher, task) = queue.removeFirst()
            taken++
            current = dispatcher
            task.run()
            current = "-"
        }
    }

    fun fireEarliestTimers() {
        time = timers.minOf { it.due }
        for (timer in timers.filter { it.due == time }) if (timers.remove(timer)) timer.action.run()
    }
}

private val world get() = run as StructuredRun

fun structured(declare: () -> Unit = {}, main: suspend CoroutineScope.() -> Long) {
    run = StructuredRun()
    Thread.currentThread().setUncaughtExceptionHandler { _, e -> trace("unhandled ${describe(e)}") }
    declare()
    val job = global.async(block = main)
    job.track()
    job.invokeOnCompletion { e ->
        trace("main " + describe(if (e == null) Result.success(job.getCompleted()) else Result.failure(e)))
    }
    world.runTasks()
    while (world.timers.isNotEmpty()) {
        world.fireEarliestTimers()
        world.runTasks()
    }
    traceEnd(world.built.count { !it.isCompleted })
}

/** A dispatcher that appends to the run's one queue, with timers in virtual time. */
open class Virtual(private val name: String, private val mark: String = name) : CoroutineDispatcher(), Delay {
    override fun dispatch(context: CoroutineContext, block: Runnable) = world.queue.addLast(mark to block)

    override fun invokeOnTimeout(timeMillis: Long, block: Runnable, context: CoroutineContext): DisposableHandle {
        val timer = Timer(world.time + minOf(timeMillis, Long.MAX_VALUE - world.time), block)
        world.timers += timer
        return DisposableHandle { world.timers -= timer }
    }

    override fun scheduleResumeAfterDelay(timeMillis: Long, continuation: CancellableContinuation<Unit>) {
        val timer = invokeOnTimeout(timeMillis, { continuation.resume(Unit) }, continuation.context)
        continuation.invokeOnCancellation { timer.dispose() }
    }

    override fun toString() = name
}

object A : Virtual("a")
object B : Virtual("b")

object Immediate : Virtual("immediate", mark = "a") {
    override fun isDispatchNeeded(context: CoroutineContext) = world.current != "a"
}

object Unconfined : Virtual("unconfined") {
    override fun isDispatchNeeded(context: CoroutineContext) = false

    // Only `yield` gets here, and it recognises the library's own dispatcher by this call.
    override fun dispatch(context: CoroutineContext, block: Runnable) = Dispatchers.Unconfined.dispatch(context, block)
}

class Handler(val label: String) : AbstractCoroutineContextElement(CoroutineExceptionHandler), CoroutineExceptionHandler {
    override fun handleException(context: CoroutineContext, exception: Throwable) =
        trace("handled $label ${describe(exception)}")
}

fun traceElement(element: CoroutineContext.Element?) = trace(
    "context " + when (element) {
        null -> "none"
        is CoroutineName -> "name=${element.name}"
        is Handler -> "handler=${element.label}"
        else -> "dispatcher=$element"
    }
)

val global = object : CoroutineScope {
    override val coroutineContext: CoroutineContext = A
}

fun declareScope(name: String, context: CoroutineContext) {
    world.scopes[name] = CoroutineScope(context)
    world.jobs[name] = context.job
}

fun scope(name: String) = world.scopes.getValue(name)

/** Counts the job towards `stuck`, and binds it to `name`. */
fun Job.track(name: String? = null) {
    world.built += this
    if (name != null) world.jobs[name] = this
}

fun CoroutineScope.job(name: String): Job? {
    val job = if (name == "self") coroutineContext.job else world.jobs[name]
    if (job == null) trace("unbound $name")
    return job
}

@Suppress("UNCHECKED_CAST")
fun CoroutineScope.deferred(name: String) = job(name) as Deferred<Long>?

fun CoroutineScope.start(name: String) {
    val started = job(name)?.start() ?: return
    trace("start $name $started")
}

fun CoroutineScope.probe(name: String) {
    val job = job(name) ?: return
    val state = when {
        job.isActive -> "active"
        job.isCancelled -> if (job.isCompleted) "cancelled" else "cancelling"
        else -> if (job.isCompleted) "completed" else "new"
    }
    trace("probe $name $state")
}

fun CoroutineScope.onCompletion(name: String) {
    job(name)?.invokeOnCompletion { e -> trace("completed $name " + if (e == null) "ok" else "failed ${describe(e)}") }
}

fun timedOut(): Long {
    trace("timed_out")
    return 0
}

suspend fun suspendCancellableInto(slot: String, block: () -> Unit = {}): Long = suspendCancellableCoroutine { k ->
    k.invokeOnCancellation { e -> trace("cancelled $slot ${describe(e!!)}") }
    run.slots[slot] = Slot.of(k, raw = false) { it }
    block()
}

fun declareChannel(name: String, capacity: Int) {
    world.channels[name] = Channel(capacity)
}

fun channel(name: String) = world.channels.getValue(name)

fun close(name: String, cause: Throwable? = null) {
    val first = channel(name).close(cause)
    trace("close $name $first")
}
