package io.tenon.connect.core.stage;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Collects the output of the previous stage into batches for one stage, and passes that stage's
 * results on.
 *
 * <p>Three kinds of item skip the stage: rejections from earlier stages, records that the stage's
 * predicate excludes, and retractions that {@link RouterRetractor} adds. They wait in the same list
 * as the batched records, so that everything leaves in its original order.
 */
final class StageBatcher<R extends ConnectRecord<R>> implements StageOutput<R> {
  private final ChainedStage<R> stage;
  private final StageOutput<R> next;
  private final List<Item<R>> items = new ArrayList<>();
  private final List<R> batch = new ArrayList<>();

  /** For each record of {@link #batch}, its position in {@link #items}. */
  private final List<Integer> positions = new ArrayList<>();

  /**
   * An item with neither a record nor a rejection holds the position of a batched record.
   *
   * @param index the index of the chain's input record that the item derives from
   */
  private record Item<R>(int index, @Nullable R record, @Nullable BadRecordException rejection) {}

  StageBatcher(ChainedStage<R> stage, StageOutput<R> next) {
    this.stage = stage;
    this.next = next;
  }

  @Override
  public void add(int index, R record) {
    boolean applies;
    R retraction;
    try {
      applies = stage.appliesTo(record);
      retraction = stage.retraction(record, applies);
    } catch (RuntimeException e) {
      reject(index, Stage.classify(record, e));
      return;
    }
    if (retraction != null) {
      enqueue(new Item<>(index, retraction, null));
    }
    if (applies) {
      batch.add(record);
      positions.add(items.size());
    }
    enqueue(new Item<>(index, applies ? null : record, null));
  }

  @Override
  public void reject(int index, BadRecordException cause) {
    enqueue(new Item<>(index, null, cause));
  }

  @Override
  public void flush() {
    OrderedOutput output = new OrderedOutput();
    stage.applyAll(batch, output);
    output.emitSkippedBefore(items.size());
    items.clear();
    batch.clear();
    positions.clear();
    next.flush();
  }

  private void enqueue(Item<R> item) {
    items.add(item);
    if (items.size() >= StageChain.BATCH) {
      flush();
    }
  }

  /** Merges the stage's results with the items that skipped the stage. */
  private final class OrderedOutput implements StageOutput<R> {
    private int emitted;

    @Override
    public void add(int index, R result) {
      next.add(advanceTo(index), result);
    }

    @Override
    public void reject(int index, BadRecordException cause) {
      next.reject(advanceTo(index), cause);
    }

    @Override
    public void flush() {
      next.flush();
    }

    /**
     * Emits the items ahead of a batched record, and returns that record's index in the chain's
     * input.
     */
    private int advanceTo(int indexInBatch) {
      int position = positions.get(indexInBatch);
      emitSkippedBefore(position);
      return items.get(position).index;
    }

    void emitSkippedBefore(int position) {
      for (; emitted < position; emitted++) {
        Item<R> item = items.get(emitted);
        if (item.rejection != null) {
          next.reject(item.index, item.rejection);
        } else if (item.record != null) {
          next.add(item.index, item.record);
        }
      }
    }
  }
}
