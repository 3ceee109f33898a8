package io.tenon.connect.core.progress;

import io.tenon.connect.core.time.Clock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One strand of a task's work, such as writing batches, which a {@link StallMonitor} watches from
 * another thread. One thread at a time does the work, and says when it begins, progresses and ends.
 *
 * <p>While the work is under way, the activity is bound to its thread, as a logging context is. The
 * static methods let the code that the work calls add what only that code knows. On any other
 * thread they do nothing, so a store may call them whoever is using it.
 */
public final class Activity {
  private static final ThreadLocal<Activity> CURRENT = new ThreadLocal<>();

  private final Clock clock;
  private volatile @Nullable Step step;

  /** The work since the last progress. The working thread writes its notes. */
  static final class Step {
    final Thread thread = Thread.currentThread();
    final long startNanos;
    final Supplier<String> subject;

    /** Whether the step has ended in progress. It is set before the step is replaced. */
    volatile boolean completed;

    volatile @Nullable String table;
    volatile @Nullable String outage;
    volatile @Nullable WaitReason knownReason;

    private Step(long startNanos, Supplier<String> subject) {
      this.startNanos = startNanos;
      this.subject = subject;
    }
  }

  public Activity(Clock clock) {
    this.clock = clock;
  }

  /** Notes that the calling thread's next statements are about this table. */
  public static void noteTable(String table) {
    note(step -> step.table = table);
  }

  /** Notes that the calling thread's next statements are about no single table. */
  public static void noteNoTable() {
    note(step -> step.table = null);
  }

  /** Notes that a try of the calling thread has failed, and will be repeated. */
  public static void noteOutage(@Nullable String problem) {
    note(step -> step.outage = problem);
  }

  /**
   * Begins the work, unless it is under way.
   *
   * @param subject names what the work waits for while no table is noted. Another thread calls it,
   *     and only for a report
   */
  public void begin(Supplier<String> subject) {
    if (step == null) {
      step = new Step(clock.nanoTime(), subject);
      CURRENT.set(this);
    }
  }

  /**
   * Begins a wait in which no thread works, or gives it another reason. The activity is bound to no
   * thread, so any thread may end it.
   */
  public void waitFor(String subject, WaitReason reason) {
    Step current = step;
    Step wait = current == null ? new Step(clock.nanoTime(), () -> subject) : current;
    wait.knownReason = reason;
    step = wait;
  }

  /** Some of the work is done, so the wait starts anew and the notes are dropped. */
  public void progressed() {
    Step done = step;
    if (done != null) {
      done.completed = true;
      step = new Step(clock.nanoTime(), done.subject);
    }
  }

  /** States why the work waits, so that no store is asked. Null takes the statement back. */
  public void waitsBecause(@Nullable WaitReason reason) {
    Step current = step;
    if (current != null) {
      current.knownReason = reason;
    }
  }

  /** All of the work is done. */
  public void finish() {
    Step done = step;
    if (done != null) {
      done.completed = true;
    }
    abandon();
  }

  /** The work ends without having been done, as after a failure or in a rebalance. */
  public void abandon() {
    step = null;
    if (equals(CURRENT.get())) {
      CURRENT.remove();
    }
  }

  /** Null while there is no work. */
  @Nullable Step step() {
    return step;
  }

  private static void note(Consumer<Step> note) {
    Activity activity = CURRENT.get();
    Step current = activity == null ? null : activity.step;
    if (current != null) {
      note.accept(current);
    }
  }
}
