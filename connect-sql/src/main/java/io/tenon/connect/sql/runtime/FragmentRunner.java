package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.state.HeapBudget.HeapShare;
import java.util.List;

/**
 * Runs one fragment on one partition, within its share of the heap. The engine must call {@link
 * #flush} before each commit, and must discard the runner if a transaction is aborted.
 */
public final class FragmentRunner implements AutoCloseable {
  private final HeapShare heap;
  private final FragmentInput input;
  private final List<GroupCombiner> combiners;

  public FragmentRunner(Fragment fragment, TaskEnvironment task, FragmentContext context) {
    heap = task.heap().newShare();
    try {
      OperatorFactory operators = new OperatorFactory(task, context, heap);
      input = operators.build(fragment);
      combiners = operators.combiners;
    } catch (RuntimeException e) {
      heap.close();
      throw e;
    }
  }

  public void process(TopicRecord record) {
    input.process(record);
    stayWithinShare();
  }

  /** Passes on and stores everything that is held in memory alone. */
  public void flush() {
    input.flush();
    combiners.forEach(GroupCombiner::flush);
  }

  /**
   * Does the work that needs no record: it expires keys, and gives up heap that others now share.
   */
  public void tick() {
    input.flush();
    input.expire();
    stayWithinShare();
  }

  @Override
  public void close() {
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
