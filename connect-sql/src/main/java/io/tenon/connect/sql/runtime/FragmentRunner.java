package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.execution.BadRecordPolicy;
import io.tenon.connect.sql.execution.EffectLog;
import io.tenon.connect.sql.execution.FragmentContext;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.execution.FragmentInput;
import io.tenon.connect.sql.execution.TaskEnvironment;
import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;

/**
 * Runs one fragment on one partition, within its share of the heap. The engine must call {@link
 * #flush} before each commit, and must discard the runner if a transaction is aborted.
 */
public final class FragmentRunner implements AutoCloseable {
  private final HeapShare heap;
  private final FragmentInput input;
  private final FragmentContext context;
  private final ShuffleOutputs outputs;

  public FragmentRunner(Fragment fragment, TaskEnvironment task, FragmentContext context) {
    this.context = context;
    heap = task.heap().newShare();
    try {
      FragmentEnvironment environment =
          new FragmentEnvironment(
              task, context, new EffectLog(), heap, new BadRecordPolicy(task, context));
      outputs = new ShuffleOutputs(fragment, environment);
      input = new OperatorFactory(environment, outputs).build(fragment);
    } catch (RuntimeException e) {
      heap.close();
      throw e;
    }
  }

  public void process(TopicRecord record) {
    input.process(record);
    stayWithinShare();
    work();
  }

  /** Returns whether {@link #work} has something to do. The engine must then call it soon. */
  public boolean hasWork() {
    return input.hasWork();
  }

  /** Returns whether it may soon have work, without being given a record. */
  public boolean isWaiting() {
    return input.isWaiting();
  }

  /** Works until nothing is left, or the next commit is due. What is left survives a commit. */
  public void work() {
    while (input.hasWork() && context.mayWork()) {
      input.work();
      stayWithinShare();
    }
  }

  /** Passes on and stores everything that is held in memory alone. */
  public void flush() {
    input.flush();
    outputs.flush();
  }

  /** Does what the clock decides, and gives up heap that others now share. */
  public void tick() {
    input.flush();
    input.tick();
    stayWithinShare();
  }

  @Override
  public void close() {
    input.close();
    heap.close();
  }

  private void stayWithinShare() {
    if (heap.exceeds(1)) {
      flush();
      // The caches are kept only if they leave the combiners room to be useful.
      if (heap.exceeds(0.5)) {
        input.evict();
      }
    }
  }
}
