package io.tenon.connect.core.stage;

import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a task's stages in order. Only {@link #abort} may be called from another thread. */
public final class StageChain<R extends ConnectRecord<R>> implements AutoCloseable {
  /** The maximum size of a stage's batch. A larger batch would save no more round trips. */
  public static final int BATCH = 2000;

  private static final Logger LOG = LoggerFactory.getLogger(StageChain.class);

  private final List<ChainedStage<R>> stages = new ArrayList<>();

  private final ChainContext context;

  /** Creates the chain of a source, whose results go to a topic. */
  public StageChain(Map<String, String> connector, MetricGroup metrics) {
    this(StageOptions.of(connector), ChainOptions.context(connector, Destination.UNKNOWN), metrics);
  }

  /** Adds each stage's metrics to {@code metrics}, under the stage's alias. */
  public StageChain(List<StageOptions> options, ChainContext context, MetricGroup metrics) {
    this.context = context.forStages();
    try {
      options.forEach(
          stage ->
              stages.add(
                  new ChainedStage<>(stage, metrics.subgroup("stage", stage.transform().alias()))));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    postponeUnwrapping();
  }

  public boolean isEmpty() {
    return stages.isEmpty();
  }

  /** Runs the records through every stage. The last call on {@code results} is a flush. */
  public void applyAll(List<R> records, StageOutput<R> results) {
    StageOutput<R> first =
        context.destination() == Destination.UNKNOWN ? new OriginHeaderRemover<>(results) : results;
    for (int i = stages.size() - 1; i >= 0; i--) {
      first = new StageBatcher<>(stages.get(i), first);
    }
    context.bind();
    try {
      for (int i = 0; i < records.size(); i++) {
        first.add(i, records.get(i));
      }
      first.flush();
    } finally {
      ChainContext.unbind();
    }
  }

  /** Ends the waits of the thread that runs the chain. Interrupt that thread first. */
  public void abort(Thread caller) {
    stages.forEach(stage -> stage.abort(caller));
  }

  @Override
  public void close() {
    for (ChainedStage<R> stage : stages) {
      try {
        stage.close();
      } catch (RuntimeException e) {
        LOG.warn("A stage did not close", e);
      }
    }
  }

  /**
   * Moves each unwrapping to just after the last stage that needs before images. The search for
   * that stage ends at the first stage that cannot read change events.
   */
  private void postponeUnwrapping() {
    for (int i = 0; i < stages.size(); i++) {
      int last = i;
      for (int next = i + 1; next < stages.size() && stages.get(next).readsChangeEvents(); next++) {
        last = stages.get(next).needsBeforeImage() ? next : last;
      }
      ChainedStage<R> unwrapping = last == i ? null : stages.get(i).postponeUnwrapping();
      if (unwrapping != null) {
        stages.add(last + 1, unwrapping);
      }
    }
  }

  /** Removes the header of {@link RowOrigin}, which must not reach a topic. */
  private record OriginHeaderRemover<R extends ConnectRecord<R>>(StageOutput<R> next)
      implements StageOutput<R> {
    @Override
    public void add(int index, R result) {
      next.add(index, RowOrigin.unmark(result));
    }

    @Override
    public void reject(int index, BadRecordException cause) {
      next.reject(index, cause);
    }

    @Override
    public void flush() {
      next.flush();
    }
  }
}
